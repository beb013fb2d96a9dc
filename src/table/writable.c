#include "table/config_file.h"
#include "table/table.h"

/* Folders in which a feature keeps state that every writer must maintain. Empty ones are normal. */
static const struct {
    const char *dir;
    const char *feature;
} state_dirs[] = {
    {".hoodie/.schema", "schema on read (hoodie.schema.on.read.enable=true)"},
    {".hoodie/.bucket_index/consistent_hashing_metadata",
     "a consistent-hashing bucket index (hoodie.index.bucket.engine=CONSISTENT_HASHING)"},
    {".hoodie/.bucket_index/partition_bucket_index_meta/configs", "bucket counts that differ by partition"},
};

static hl_status check_properties(const hl_table_config *config, hl_error *err)
{
    if (!hl_version_is_writable(config->version))
        return hl_fail(err, HL_UNSUPPORTED, "hoodie.table.version=%d is only read; versions 5, 6, 8 and 9 are written",
                       config->version);
    if (hl_config_boolean(config, "hoodie.table.cdc.enabled", false))
        return hl_fail(err, HL_UNSUPPORTED, "it keeps change data capture files (hoodie.table.cdc.enabled=true)");
    if (config->merge.unsupported)
        return hl_fail(err, HL_UNSUPPORTED, "it merges records with custom Java code (%s)", config->merge.unsupported);
    return HL_OK;
}

hl_status hl_table_check_writable(hl_table *table, hl_error *err)
{
    hl_storage *storage = table->storage;
    hl_status status = check_properties(&table->config, err);
    for (size_t i = 0; status == HL_OK && i < HL_COUNT(state_dirs); i++) {
        hl_entries entries = {0};
        status = storage->ops->list(storage, state_dirs[i].dir, &entries, err);
        if (status == HL_OK && entries.count > 0)
            status = hl_fail(err, HL_UNSUPPORTED, "it has %s in %s, which would go stale", state_dirs[i].feature,
                             state_dirs[i].dir);
        hl_entries_free(&entries);
    }
    if (status != HL_OK)
        hl_error_add_context(err, "cannot write to %s", storage->location);
    return status;
}
