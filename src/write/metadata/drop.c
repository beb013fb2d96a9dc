/* Refusing or removing the indexes that are not to be kept, before a writer's first change. */

#include "base/log.h"
#include "base/options.h"
#include "write/metadata/keeping.h"
#include "write/metadata/options.h"

#define DROP_OPTION "drop-metadata-indexes"

hl_status hl_keeper_check(const hl_keeper *keeper, hl_error *err)
{
    const hl_writer *writer = keeper->writer;
    if (hl_options_is(writer->options, "index", "record") && !writer->dialect.has_record_index)
        return hl_fail(err, HL_BAD_OPTION,
                       "the record index needs table version 6 or later; --index global_simple keeps keys unique "
                       "across partitions without it");
    if (hl_options_is(writer->options, "index", "record") &&
        hl_index_set_has(hl_indexes_switched_off(writer->options), HL_INDEX_RECORDS))
        return hl_fail(err, HL_BAD_OPTION,
                       "--index record needs the record index, which " HL_OPTION_METADATA
                       "=false or " HL_OPTION_RECORD_INDEX "=false switches off");
    hl_table *table = hl_keeper_table(keeper);
    return !table || hl_options_boolean(writer->options, DROP_OPTION) ? HL_OK : hl_metadata_check_keepable(table, err);
}

static bool has_something_to_drop(const hl_announcement *announced, const hl_options *options)
{
    return hl_options_boolean(options, DROP_OPTION) &&
           (announced->foreign.count || (announced->kept | announced->owed) & hl_indexes_switched_off(options));
}

bool hl_keeper_would_drop(hl_table *table, const hl_options *options)
{
    hl_announcement announced = {0};
    hl_error ignored;
    bool would =
        hl_announcement_read(table, &announced, &ignored) == HL_OK && has_something_to_drop(&announced, options);
    hl_announcement_free(&announced);
    return would;
}

static hl_status withdraw(hl_keeper *keeper, hl_error *err)
{
    hl_announcement *announced = &keeper->announced;
    const hl_instant *indexing = hl_timeline_oldest_pending(hl_keeper_timeline(keeper), HL_ACTION_INDEXING);
    if (indexing)
        return hl_fail(err, HL_CONFLICT,
                       "Hudi's indexer has not finished the instant %s; let it finish, or drop that index with it",
                       indexing->time.text);
    hl_status status = hl_turn_check_no_java(keeper->writer, err);
    if (status != HL_OK)
        return status;
    const hl_index_set off = hl_indexes_switched_off(keeper->writer->options);
    announced->kept &= ~off;
    announced->owed &= ~off;
    hl_names_free(&announced->foreign);
    return hl_keeper_announce(keeper, err);
}

static bool is_kept(hl_index_set kept, const char *name)
{
    for (hl_metadata_index index = 0; index < HL_INDEX_COUNT; index++)
        if (hl_index_set_has(kept, index) && strcmp(name, hl_metadata_index_names[index]) == 0)
            return true;
    return false;
}

/* Also what an interrupted call left. Hudi 0.12 trusts a folder that is not announced. */
static hl_status remove_unannounced(hl_keeper *keeper, hl_error *err)
{
    hl_table *table = hl_keeper_table(keeper);
    hl_storage *storage = table->storage;
    const hl_index_set kept = keeper->announced.kept;
    hl_entries entries = {0};
    hl_names removed = {0};
    hl_status status = storage->ops->list(storage, HL_METADATA_DIR, &entries, err);
    for (size_t i = 0; i < entries.count; i++)
        if (entries.items[i].is_dir && entries.items[i].name[0] != '.' && !is_kept(kept, entries.items[i].name))
            hl_names_add(&removed, entries.items[i].name);
    if (status == HL_OK && removed.count)
        status = hl_keeper_define(keeper, kept | keeper->announced.owed, err);
    if (status == HL_OK && !kept && entries.count)
        status = hl_metadata_remove(table, err);
    for (size_t i = 0; status == HL_OK && kept && i < removed.count; i++) {
        char *dir = hl_path_join(HL_METADATA_DIR, removed.items[i]);
        status = hl_storage_erase_tree(storage, dir, err);
        free(dir);
    }
    char *names = hl_names_join(&removed, ",");
    if (status == HL_OK && removed.count)
        hl_log(HL_LOG_INFO, kept ? "dropped from the metadata table: %s" : "dropped the metadata table (%s)", names);
    free(names);
    hl_names_free(&removed);
    hl_entries_free(&entries);
    return status;
}

hl_status hl_keeper_begin(hl_keeper *keeper, hl_error *err)
{
    const hl_options *options = keeper->writer->options;
    keeper->is_opening = true;
    keeper->is_in_doubt = false;
    hl_status status = hl_announcement_read(hl_keeper_table(keeper), &keeper->announced, err);
    if (status == HL_OK && has_something_to_drop(&keeper->announced, options))
        status = withdraw(keeper, err);
    if (status == HL_OK && !hl_keeper_meets_java(keeper) &&
        (!keeper->announced.kept || hl_options_boolean(options, DROP_OPTION)))
        status = remove_unannounced(keeper, err);
    char *unwanted = hl_index_set_print(keeper->announced.kept & hl_indexes_switched_off(options));
    if (status == HL_OK && *unwanted)
        hl_log(HL_LOG_WARNING,
               "the options switch off indexes that the metadata table has (%s); they are kept all the same, unless "
               "--" DROP_OPTION " is given too",
               unwanted);
    free(unwanted);
    return status;
}
