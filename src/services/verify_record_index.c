/* The record index must name each live key's file group, and no other key. One pass over it gives each group a digest,
 * which is held against that of the group's rows. */

#include <inttypes.h>

#include "base/key_hash.h"
#include "metadata/reader.h"
#include "read/merge.h"
#include "services/verify_metadata.h"
#include "table/schema.h"

typedef struct census {
    hl_intern groups; /* Numbered as the checkup's slices are. */
    hl_key_digest *digests;
    uint64_t homeless; /* Keys in groups that are not live. */
} census;

void hl_key_digest_add(hl_key_digest *digest, hl_view key)
{
    digest->count++;
    digest->sum += hl_key_hash_of(key).low;
}

static hl_status count_group(census *self, const hl_record_index *index, size_t number, hl_error *err)
{
    hl_metadata_reader *reader = NULL;
    const hl_metadata_record *record = NULL;
    hl_buf name = {0};
    hl_status status = hl_metadata_reader_open(index->store, &index->slices.items[number], &reader, err);
    while (status == HL_OK && (status = hl_metadata_reader_next(reader, &record, err)) == HL_OK && record) {
        /* No look-up would find it. */
        if (hl_metadata_group_of(record->key, index->slices.count) != number)
            continue;
        name.size = 0;
        hl_buf_append_view(&name, record->location.partition);
        hl_buf_append_byte(&name, '/');
        hl_record_location_append_file_id(&record->location, &name);
        const ptrdiff_t group = hl_intern_find(&self->groups, hl_buf_view(&name));
        if (group < 0)
            self->homeless++;
        else
            hl_key_digest_add(&self->digests[group], record->key);
    }
    hl_buf_free(&name);
    hl_metadata_reader_free(reader);
    return status;
}

/* Empties `keys`. */
static hl_status look_for(const hl_record_index *index, const hl_file_slice *slice, hl_column *keys, bool *has_all,
                          hl_error *err)
{
    hl_group_names groups = {0};
    hl_status status = hl_record_index_find(index, keys, &groups, err);
    size_t found = 0;
    for (size_t i = 0; i < groups.count; i++)
        found += strcmp(groups.items[i].file_id, slice->file_id) == 0 ? groups.items[i].key_count : 0;
    *has_all = found == keys->length;
    hl_group_names_free(&groups);
    hl_column_truncate(keys, 0);
    return status;
}

/* Digests that differ do not say whether a key is missing among too many. */
static hl_status has_all_keys(const hl_checkup *checkup, const hl_record_index *index, const hl_file_slice *slice,
                              bool *out, hl_error *err)
{
    const size_t memory = hl_runtime_share(checkup->runtime, HL_SHARE_MERGE);
    hl_table_schema schema = {0};
    hl_status status = hl_table_schema_load(checkup->table, &checkup->timeline, NULL, &schema, err);
    hl_field stored = hl_schema_with_meta(&schema.fields);
    hl_field wanted = hl_schema_make();
    hl_field_add(&wanted, hl_field_copy(&stored.children[HL_META_RECORD_KEY]));
    const hl_merge_request request = {checkup->table, &checkup->timeline,    NULL, slice, &stored,
                                      &wanted,        .memory_bytes = memory};
    hl_merge *merge = NULL;
    hl_batch rows = {0};
    hl_column keys = hl_column_of(HL_TYPE_STRING);
    *out = true;
    if (status == HL_OK)
        status = hl_merge_open(&request, &merge, err);
    for (bool has_more = true; status == HL_OK && has_more && *out;) {
        status = hl_merge_next(merge, &rows, err);
        has_more = status == HL_OK && rows.length;
        if (has_more)
            hl_column_append_range(&keys, rows.children, 0, rows.length);
        if (status == HL_OK && (!has_more || hl_column_bytes(&keys) > HL_MIN(memory, 256 * HL_MIB) / 2))
            status = look_for(index, slice, &keys, out, err);
    }
    hl_column_free(&keys);
    hl_column_free(&rows);
    hl_merge_free(merge);
    hl_field_free(&wanted);
    hl_field_free(&stored);
    hl_table_schema_free(&schema);
    return status;
}

static hl_status compare_group(hl_metadata_audit *audit, const hl_record_index *index, size_t number,
                               hl_key_digest indexed, hl_error *err)
{
    const hl_file_slice *slice = &audit->checkup->slices.items[number];
    const hl_key_digest live = audit->facts[number].keys;
    if (!audit->facts[number].is_whole || (live.count == indexed.count && live.sum == indexed.sum))
        return HL_OK;
    bool has_all = false;
    hl_status status = indexed.count > live.count ? has_all_keys(audit->checkup, index, slice, &has_all, err) : HL_OK;
    if (status == HL_OK && has_all)
        hl_metadata_audit_add(audit->checkup, HL_WARNING, slice->partition,
                              hl_format("the record index has %" PRIu64 " keys that the file group %s no longer holds",
                                        indexed.count - live.count, slice->file_id));
    else if (status == HL_OK)
        hl_metadata_audit_add(
            audit->checkup, HL_DAMAGE, slice->partition,
            hl_format("the record index does not lead to every row of the file group %s", slice->file_id));
    return status;
}

hl_status hl_verify_record_index(hl_metadata_audit *audit, hl_error *err)
{
    hl_checkup *checkup = audit->checkup;
    if (!checkup->table->config.has_meta_values)
        return hl_fail(err, HL_UNSUPPORTED, "rows do not store the keys of the record index");
    census self = {.digests = hl_alloc(checkup->slices.count, sizeof *self.digests)};
    for (size_t i = 0; i < checkup->slices.count; i++) {
        char *name = hl_format("%s/%s", checkup->slices.items[i].partition, checkup->slices.items[i].file_id);
        hl_intern_add(&self.groups, hl_view_of(name));
        free(name);
    }
    hl_record_index index;
    hl_status status = hl_record_index_open(audit->store, &index, err);
    for (size_t i = 0; status == HL_OK && i < index.slices.count; i++)
        status = count_group(&self, &index, i, err);
    for (size_t i = 0; status == HL_OK && i < checkup->slices.count; i++)
        status = compare_group(audit, &index, i, self.digests[i], err);
    if (status == HL_OK && self.homeless)
        hl_metadata_audit_add(
            checkup, HL_WARNING, NULL,
            hl_format("the record index has %" PRIu64 " keys in file groups that are gone", self.homeless));
    hl_record_index_free(&index);
    hl_intern_free(&self.groups);
    free(self.digests);
    return status;
}
