#include "table/metadata_table.h"

#include "base/log.h"
#include "table/config_file.h"

#define METADATA_DIR ".hoodie/metadata"
#define FILES_INDEX "files"
#define ADVICE                                                                                                      \
    "Hoodlet keeps none of these indexes, so they would go stale. --drop-metadata-indexes removes them; Java Hudi " \
    "builds them again on its next write"

static const char *const announcing_keys[] = {"hoodie.table.metadata.partitions",
                                              "hoodie.table.metadata.partitions.inflight"};

/* The caller owns the result. */
static char *name_folders(const hl_entries *entries)
{
    hl_names indexes = {0};
    for (size_t i = 0; i < entries->count; i++)
        if (entries->items[i].is_dir && entries->items[i].name[0] != '.')
            hl_names_add(&indexes, entries->items[i].name);
    char *joined = hl_names_join(&indexes, ",");
    hl_names_free(&indexes);
    return joined;
}

/* Older releases go by the folder alone. */
static hl_status check_folder(hl_storage *storage, hl_error *err)
{
    hl_entries files = {0};
    hl_entries indexes = {0};
    hl_status status = storage->ops->list(storage, METADATA_DIR "/" FILES_INDEX, &files, err);
    if (status == HL_OK && files.count)
        status = storage->ops->list(storage, METADATA_DIR, &indexes, err);
    if (status == HL_OK && files.count) {
        char *names = name_folders(&indexes);
        status = hl_fail(err, HL_UNSUPPORTED, "it has a metadata table in " METADATA_DIR " (%s). " ADVICE, names);
        free(names);
    }
    hl_entries_free(&indexes);
    hl_entries_free(&files);
    return status;
}

hl_status hl_metadata_table_check_absent(hl_table *table, hl_error *err)
{
    hl_buf announced = {0};
    for (size_t i = 0; i < HL_COUNT(announcing_keys); i++) {
        const char *indexes = hl_config_text(&table->config, announcing_keys[i]);
        if (indexes)
            hl_buf_printf(&announced, "%s%s=%s", announced.size ? ", " : "", announcing_keys[i], indexes);
    }
    hl_status status =
        announced.size ? hl_fail(err, HL_UNSUPPORTED, "it has a metadata table (%s). " ADVICE, hl_buf_text(&announced))
                       : check_folder(table->storage, err);
    hl_buf_free(&announced);
    return status;
}

static hl_status stop_announcing(hl_table *table, hl_error *err)
{
    hl_properties changes = {0};
    for (size_t i = 0; i < HL_COUNT(announcing_keys); i++)
        if (hl_config_text(&table->config, announcing_keys[i]))
            hl_properties_set(&changes, announcing_keys[i], "");
    hl_status status = changes.count ? hl_table_update(table, &changes, err) : HL_OK;
    hl_properties_free(&changes);
    return status;
}

/* Without its own properties it is no table, so not even an old reader uses a part of it. The index of files goes last,
 * because it is how the next run knows that something is left. */
static hl_status remove_folder(hl_storage *storage, const hl_entries *entries, hl_error *err)
{
    hl_status status = storage->ops->remove(storage, METADATA_DIR "/" HL_PROPERTIES_PATH, err);
    for (size_t i = 0; status == HL_OK && i < entries->count; i++) {
        const hl_entry *entry = &entries->items[i];
        char *dir = hl_path_join(METADATA_DIR, entry->name);
        if (entry->is_dir && strcmp(entry->name, FILES_INDEX) != 0)
            status = storage->ops->remove_tree(storage, dir, err);
        free(dir);
    }
    return status == HL_OK ? storage->ops->remove_tree(storage, METADATA_DIR, err) : status;
}

hl_status hl_metadata_table_drop(hl_table *table, const hl_timeline *timeline, hl_error *err)
{
    hl_storage *storage = table->storage;
    hl_entries entries = {0};
    hl_status status = storage->ops->list(storage, METADATA_DIR, &entries, err);
    const hl_instant *indexing = hl_timeline_oldest_pending(timeline, HL_ACTION_INDEXING);
    if (status == HL_OK && indexing && entries.count)
        status = hl_fail(err, HL_CONFLICT,
                         "Hudi's indexer has not finished the instant %s; let it finish, or drop "
                         "that index with it",
                         indexing->time.text);
    if (status == HL_OK)
        status = stop_announcing(table, err);
    if (status == HL_OK && entries.count)
        status = remove_folder(storage, &entries, err);
    if (status != HL_OK) {
        hl_error_add_context(err, "dropping the metadata table of %s", storage->location);
    } else if (entries.count) {
        char *names = name_folders(&entries);
        hl_log(HL_LOG_INFO, "dropped the metadata table (%s)", names);
        free(names);
    }
    hl_entries_free(&entries);
    return status;
}
