#include "sql/matched_keys.h"

#include "base/key_hash.h"
#include "table/schema.h"

enum {
    MAX_LISTED_PARTITIONS = 64
};

static uint64_t hash_row(const hl_column *record_keys, const hl_column *partition_paths, size_t row)
{
    hl_view key = hl_column_view(record_keys, row);
    hl_view partition = hl_column_view(partition_paths, row);
    return XXH3_64bits_withSeed(key.data, key.size, XXH3_64bits(partition.data, partition.size));
}

static void note_partition(hl_names *partitions, hl_view path)
{
    char *name = hl_text_of_view(path);
    if (!hl_names_contain(partitions, name))
        hl_names_add(partitions, name);
    free(name);
}

void hl_matched_keys_add(hl_matched_keys *matched, const hl_column *record_keys, const hl_column *partition_paths)
{
    for (size_t row = 0; row < record_keys->length; row++) {
        hl_vec_push(&matched->hashes, hash_row(record_keys, partition_paths, row));
        hl_view path = hl_column_view(partition_paths, row);
        if (matched->partitions.count <= MAX_LISTED_PARTITIONS &&
            (row == 0 || !hl_view_equal(path, hl_column_view(partition_paths, row - 1))))
            note_partition(&matched->partitions, path);
    }
}

static int compare_hashes(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* The first place whose hash is not below `hash`. */
static size_t lower_bound(const hl_matched_keys *matched, uint64_t hash)
{
    size_t low = 0;
    for (size_t high = matched->hashes.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (matched->hashes.items[middle] < hash)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Each stored row with a matched key claims one match; for UPDATE, only the key's first. False if none is left. */
static bool claim(const hl_matched_keys *matched, uint64_t hash, bool only_first, uint32_t *claims)
{
    size_t first = lower_bound(matched, hash);
    if (first == matched->hashes.count || matched->hashes.items[first] != hash)
        return true;
    size_t place = first + claims[first]++;
    return place == first || (!only_first && place < matched->hashes.count && matched->hashes.items[place] == hash);
}

static void append_query(const hl_matched_keys *matched, const char *table, hl_buf *out)
{
    const char *partition_column = hl_meta_names[HL_META_PARTITION_PATH];
    hl_buf_printf(out, "SELECT %s, %s FROM memory.main.", hl_meta_names[HL_META_RECORD_KEY], partition_column);
    hl_sql_quote_name(table, out);
    if (matched->partitions.count > MAX_LISTED_PARTITIONS || hl_names_contain(&matched->partitions, ""))
        return;
    hl_buf_printf(out, " WHERE %s IN (", partition_column);
    for (size_t i = 0; i < matched->partitions.count; i++) {
        hl_sql_quote_text(matched->partitions.items[i], out);
        hl_buf_append_text(out, i + 1 < matched->partitions.count ? ", " : ")");
    }
}

static hl_status refuse(hl_view key, hl_change_kind kind, hl_error *err)
{
    return hl_fail(err, HL_BAD_INPUT, "several rows have the record key %.*s, and %s", HL_VIEW_ARGS(key),
                   kind == HL_CHANGE_UPDATE ? "UPDATE would leave one of them"
                                            : "DELETE would remove them all, though its condition leaves some");
}

hl_status hl_matched_keys_check(hl_matched_keys *matched, hl_sql *session, const hl_change *change, hl_error *err)
{
    if (!matched->hashes.count || (change->kind == HL_CHANGE_DELETE && !change->has_condition))
        return HL_OK;
    hl_vec_sort(&matched->hashes, compare_hashes);
    uint32_t *claims = hl_alloc(matched->hashes.count, sizeof *claims);
    hl_buf query = {0};
    hl_batch rows = {0};
    append_query(matched, change->table, &query);

    hl_status status = hl_session_start_query(session, hl_buf_text(&query), true, err);
    while (status == HL_OK && (status = hl_answer_next(session->answer, &rows, err)) == HL_OK && rows.length) {
        for (size_t row = 0; status == HL_OK && row < rows.length; row++) {
            uint64_t hash = hash_row(&rows.children[0], &rows.children[1], row);
            if (!claim(matched, hash, change->kind == HL_CHANGE_UPDATE, claims))
                status = refuse(hl_column_view(&rows.children[0], row), change->kind, err);
        }
    }
    hl_session_end_query(session);
    hl_column_free(&rows);
    hl_buf_free(&query);
    free(claims);
    return status;
}

void hl_matched_keys_free(hl_matched_keys *matched)
{
    hl_vec_free(&matched->hashes);
    hl_names_free(&matched->partitions);
}
