#include "write/takeover.h"

#include "table/file_name.h"

typedef struct sample {
    const hl_file_slice *slice;
    hl_batch data; /* Borrows the columns of a carried batch. */
    const hl_column *keys;
    hl_buf text;
} sample;

static bool spells_key_alike(sample *rows, const hl_keying *keying, size_t row)
{
    rows->text.size = 0;
    (void)hl_record_key_append(&keying->key, &rows->data, row, &rows->text);
    return hl_column_is_null(rows->keys, row) ||
           hl_view_equal(hl_buf_view(&rows->text), hl_column_view(rows->keys, row));
}

static hl_status check_keys(sample *rows, hl_keying *keying, bool may_name_lone_field, hl_error *err)
{
    if (keying->key.fields.count == 0)
        return HL_OK;
    if (may_name_lone_field && !spells_key_alike(rows, keying, 0))
        keying->key.names_fields = !keying->key.names_fields;
    for (size_t row = 0; row < rows->data.length; row++)
        if (!spells_key_alike(rows, keying, row))
            return hl_fail(err, HL_BAD_OPTION,
                           "the table stores the record key '%.*s' for a row whose key fields give '%.*s'",
                           HL_VIEW_ARGS(hl_column_view(rows->keys, row)), HL_VIEW_ARGS(hl_buf_view(&rows->text)));
    return HL_OK;
}

/* One agreeing row is enough: a global index may leave a row where it was first put. */
static hl_status check_partition(sample *rows, const hl_keying *keying, hl_error *err)
{
    hl_error ignored;
    for (size_t row = rows->data.length; row-- > 0;) {
        rows->text.size = 0;
        if (hl_partition_append_path(&keying->partition, &rows->data, row, &rows->text, &ignored) == HL_OK &&
            strcmp(hl_buf_text(&rows->text), rows->slice->partition) == 0)
            return HL_OK;
    }
    return hl_fail(err, HL_BAD_OPTION,
                   "the table stores in the partition '%s' a row for which these settings give '%s'",
                   rows->slice->partition, hl_buf_text(&rows->text));
}

static hl_status check_buckets(sample *rows, const hl_keying *keying, hl_error *err)
{
    const char *file_id = rows->slice->file_id;
    size_t buckets = keying->settings->buckets;
    if (!buckets && hl_file_id_looks_like_bucket(file_id))
        return hl_fail(err, HL_BAD_OPTION,
                       "the file group %s shows that the table has a bucket index, whose size Hudi does not "
                       "record; give --index bucket and --buckets",
                       file_id);
    for (size_t row = 0; buckets && row < rows->data.length; row++) {
        uint32_t hash;
        if (hl_bucket_hash(&keying->bucket_fields, keying->key.names_fields, &rows->data, row, &rows->text, &hash) &&
            hash % buckets != strtoul(file_id, NULL, 10))
            return hl_fail(
                err, HL_BAD_OPTION,
                "the table stores the key '%.*s' in the file group %s, but with --buckets %zu it belongs in bucket %zu",
                HL_VIEW_ARGS(hl_column_view(rows->keys, row)), file_id, buckets, hash % buckets);
    }
    return HL_OK;
}

/* Leaves *is_checked false if the slice has no rows. */
static hl_status check_slice(const hl_file_context *files, const hl_file_slice *slice, hl_keying *keying,
                             bool *is_checked, hl_error *err)
{
    /* The base file alone is quicker, and as good. */
    hl_file_slice read = *slice;
    if (read.base.name)
        read.logs.count = 0;
    hl_merge_request request = hl_file_context_request(files, &read);
    hl_merge *merge = NULL;
    hl_batch carried = {0};
    hl_status status = hl_merge_open(&request, &merge, err);
    if (status == HL_OK)
        status = hl_merge_next(merge, &carried, err);
    *is_checked = status == HL_OK && carried.length;
    if (*is_checked) {
        sample rows = {slice, carried, &carried.children[HL_META_RECORD_KEY], {0}};
        rows.data.children += HL_CARRIED_META_COUNT;
        rows.data.child_count -= HL_CARRIED_META_COUNT;
        const hl_table_config *config = &files->table->config;
        status = check_keys(&rows, keying, config->key_fields.count == 1, err);
        if (status == HL_OK)
            status = check_partition(&rows, keying, err);
        if (status == HL_OK)
            status = check_buckets(&rows, keying, err);
        hl_buf_free(&rows.text);
    }
    hl_column_free(&carried);
    hl_merge_free(merge);
    return status;
}

hl_status hl_takeover_check(const hl_file_context *files, hl_keying *keying, hl_error *err)
{
    hl_file_view *view = NULL;
    hl_names partitions = {0};
    bool is_checked = false;
    hl_status status = hl_file_view_open(files->table, &files->timeline, NULL, &view, err);
    if (status == HL_OK)
        status = hl_file_view_partitions(view, &partitions, err);
    for (size_t i = 0; status == HL_OK && !is_checked && i < partitions.count; i++) {
        hl_file_slices slices = {0};
        status = hl_file_view_latest(view, partitions.items[i], &slices, err);
        for (size_t j = slices.count; status == HL_OK && !is_checked && j-- > 0;)
            status = check_slice(files, &slices.items[j], keying, &is_checked, err);
        hl_file_slices_free(&slices);
    }
    if (status == HL_BAD_OPTION)
        hl_error_add_context(err, "writing to %s with these settings would duplicate rows",
                             files->table->storage->location);
    hl_names_free(&partitions);
    hl_file_view_free(view);
    return status;
}
