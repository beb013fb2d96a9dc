/* Building a metadata table from the table's files. */

#include "base/log.h"
#include "base/options.h"
#include "metadata/upkeep.h"
#include "storage/overlap.h"
#include "table/file_name.h"
#include "write/instant_files.h"
#include "write/metadata/keeping.h"
#include "write/metadata/options.h"

enum {
    PARTITIONS_AT_ONCE = 32,
    COLUMN_STATS_GROUPS = 2, /* Java's default. */
};

/* Of base files. Their keys then make a file group of some hundred MiB. */
#define TABLE_BYTES_PER_RECORD_GROUP (1024 * HL_MIB)

/* The time of a table without commits, which in the newer layout is that of every build. */
#define FIRST_TIME "00000000000000"

static bool is_written_by_commit(const hl_keeper *keeper, const hl_file_name *file)
{
    const hl_instant *instant = hl_timeline_find(hl_keeper_timeline(keeper), &file->time);
    bool is_named_for_plan = file->is_log && !hl_keeper_table(keeper)->dialect.has_completion_times && instant &&
                             instant->action == HL_ACTION_COMPACTION;
    return is_named_for_plan || hl_timeline_is_committed(hl_keeper_timeline(keeper), &file->time);
}

hl_status hl_keeper_list_files(const hl_keeper *keeper, const char *partition, const hl_intern *unfinished,
                               hl_written_files *out, hl_error *err)
{
    hl_storage *storage = keeper->writer->storage;
    hl_entries entries = {0};
    hl_status status = storage->ops->list(storage, partition, &entries, err);
    for (size_t i = 0; status == HL_OK && i < entries.count; i++) {
        const hl_entry *entry = &entries.items[i];
        hl_file_name file;
        char *path = hl_path_join(partition, entry->name);
        if (!entry->is_dir && entry->size && hl_file_name_parse(entry->name, &file) &&
            is_written_by_commit(keeper, &file) && hl_intern_find(unfinished, hl_view_of(path)) < 0)
            hl_vec_push(out, (hl_written_file){hl_text_copy(partition), hl_text_copy(entry->name), entry->size});
        free(path);
    }
    hl_entries_free(&entries);
    return status;
}

typedef struct build {
    hl_keeper *keeper;
    hl_index_set indexes;
    hl_names partitions;
    hl_intern unfinished;
    size_t first_listed;
    hl_written_files listed[PARTITIONS_AT_ONCE];
    hl_spool *spool;
} build;

/* In the older layout, a pending write's logs are named for a commit that has completed. */
static hl_status find_unfinished_logs(build *self, hl_error *err)
{
    hl_table *table = hl_keeper_table(self->keeper);
    const hl_timeline *timeline = hl_keeper_timeline(self->keeper);
    hl_instant_files files = {0};
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && !table->dialect.has_completion_times && i < timeline->count; i++)
        if (timeline->items[i].action == HL_ACTION_DELTACOMMIT && timeline->items[i].state == HL_STATE_INFLIGHT)
            status = hl_instant_files_find(table, &timeline->items[i], &files, err);
    for (size_t i = 0; i < files.count; i++) {
        char *path = hl_path_join(files.items[i].partition, files.items[i].name);
        if (!files.items[i].cancelling_version)
            hl_intern_add(&self->unfinished, hl_view_of(path));
        free(path);
    }
    hl_instant_files_free(&files);
    return status;
}

static hl_status list_one(void *context, size_t number, hl_error *err)
{
    build *self = context;
    return hl_keeper_list_files(self->keeper, self->partitions.items[self->first_listed + number], &self->unfinished,
                                &self->listed[number], err);
}

/* `filled` takes the partitions that have files. */
static hl_status add_files(build *self, hl_names *filled, hl_error *err)
{
    hl_status status = HL_OK;
    for (size_t count; status == HL_OK && self->first_listed < self->partitions.count; self->first_listed += count) {
        count = HL_MIN(self->partitions.count - self->first_listed, PARTITIONS_AT_ONCE);
        status = hl_storage_each(self->keeper->writer->storage, count, list_one, self, err);
        for (hl_written_files *files = self->listed; files != self->listed + count; files++) {
            if (status == HL_OK && files->count) {
                hl_names_add(filled, files->items[0].partition);
                status = hl_keeper_add_files(self->keeper, &(hl_file_additions){self->indexes, files, .are_all = true},
                                             self->spool, err);
            }
            hl_written_files_free(files);
        }
    }
    return status;
}

static hl_status count_record_groups(const build *self, hl_file_view *view, size_t *out, hl_error *err)
{
    uint64_t bytes = 0;
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < self->partitions.count; i++) {
        hl_file_slices slices = {0};
        status = hl_file_view_latest(view, self->partitions.items[i], &slices, err);
        for (size_t j = 0; j < slices.count; j++)
            bytes += slices.items[j].base.size;
        hl_file_slices_free(&slices);
    }
    *out = HL_MAX((size_t)hl_options_number(self->keeper->writer->options, HL_OPTION_RECORD_INDEX_GROUPS),
                  bytes / TABLE_BYTES_PER_RECORD_GROUP);
    return status;
}

static hl_status gather(build *self, size_t group_counts[HL_INDEX_COUNT], hl_error *err)
{
    hl_keeper *keeper = self->keeper;
    hl_table *table = hl_keeper_table(keeper);
    hl_file_view *view = NULL;
    hl_names filled = {0};
    for (hl_metadata_index index = 0; index < HL_INDEX_COUNT; index++)
        if (hl_index_set_has(self->indexes, index))
            group_counts[index] = index == HL_INDEX_COLUMN_STATS ? COLUMN_STATS_GROUPS : 1;
    hl_status status = hl_table_list_partitions(table, &self->partitions, err);
    if (status == HL_OK && group_counts[HL_INDEX_RECORDS])
        status = hl_file_view_open(table, hl_keeper_timeline(keeper), NULL, &view, err);
    if (status == HL_OK && view)
        status = count_record_groups(self, view, &group_counts[HL_INDEX_RECORDS], err);
    self->spool = hl_spool_new(&table->dialect, group_counts, hl_keeper_memory(keeper));
    if (status == HL_OK)
        status = find_unfinished_logs(self, err);
    if (status == HL_OK)
        status = add_files(self, &filled, err);
    if (status == HL_OK)
        status = hl_keeper_add_partitions(self->spool, &filled, err);
    for (size_t i = 0; status == HL_OK && view && i < filled.count; i++)
        status = hl_keeper_add_keys_of_partition(keeper, view, filled.items[i], self->spool, err);
    hl_names_free(&filled);
    hl_file_view_free(view);
    return status;
}

static const hl_instant *newest_completed(const hl_timeline *timeline)
{
    for (size_t i = timeline->count; i-- > 0;)
        if (timeline->items[i].state == HL_STATE_COMPLETED)
            return &timeline->items[i];
    return NULL;
}

static hl_time time_of_build(const hl_keeper *keeper)
{
    const hl_dialect *dialect = &hl_keeper_table(keeper)->dialect;
    const hl_instant *newest = newest_completed(hl_keeper_timeline(keeper));
    if (dialect->has_completion_times)
        return (hl_time){FIRST_TIME "000"};
    if (newest)
        return hl_time_with_suffix(&newest->time, "010");
    return dialect->has_record_index ? (hl_time){FIRST_TIME "010"} : (hl_time){FIRST_TIME};
}

/* Nobody uses it before it is announced, which comes last. */
static hl_status build_afresh(hl_keeper *keeper, hl_index_set indexes, hl_error *err)
{
    const hl_journal *journal = &keeper->writer->journal;
    const hl_time time = time_of_build(keeper);
    size_t group_counts[HL_INDEX_COUNT] = {0};
    build self = {keeper, indexes};
    hl_status status = gather(&self, group_counts, err);
    if (status == HL_OK)
        status = keeper->announced.kept ? hl_keeper_discard(keeper, err) : hl_metadata_remove(journal->table, err);
    if (status == HL_OK)
        status = hl_metadata_editor_create(journal->table, &journal->timeline, journal->clock, group_counts,
                                           &keeper->editor, err);
    if (status == HL_OK)
        status = hl_spool_commit(self.spool, keeper->editor, &time, false, err);
    if (status == HL_OK)
        status = hl_keeper_define(keeper, indexes, err);
    if (status == HL_OK) {
        keeper->announced.kept = indexes;
        keeper->announced.owed = 0;
        status = hl_keeper_announce(keeper, err);
    }
    hl_spool_free(self.spool);
    hl_intern_free(&self.unfinished);
    hl_names_free(&self.partitions);
    return status;
}

/* A live Java writer would not learn of it. In the older layout, Java cannot roll back what is older than the build. */
static bool must_wait(const hl_keeper *keeper, const hl_instant *own)
{
    const hl_timeline *timeline = hl_keeper_timeline(keeper);
    const hl_instant *newest = newest_completed(timeline);
    bool is_older_layout = !hl_keeper_table(keeper)->dialect.has_completion_times;
    for (size_t i = 0; is_older_layout && newest && &timeline->items[i] != newest; i++)
        if (timeline->items[i].state != HL_STATE_COMPLETED && timeline->items[i].action <= HL_ACTION_CLEAN)
            return true;
    return hl_keeper_meets_java(keeper) ||
           (hl_timeline_oldest_pending(timeline, HL_ACTION_RESTORE) && (!own || own->action != HL_ACTION_RESTORE));
}

hl_status hl_keeper_build_if_due(hl_keeper *keeper, const hl_instant *own, hl_error *err)
{
    const hl_index_set wanted = hl_keeper_wanted(keeper);
    if ((wanted == keeper->announced.kept && !hl_keeper_lacks_columns(keeper)) || must_wait(keeper, own))
        return HL_OK;
    /* After a restore, the table's schema may no longer be the writer's. */
    hl_table_schema schema = {0};
    bool has_gone_back = own && own->action > HL_ACTION_CLEAN;
    hl_status status =
        has_gone_back ? hl_table_schema_load(hl_keeper_table(keeper), hl_keeper_timeline(keeper), NULL, &schema, err)
                      : HL_OK;
    if (has_gone_back)
        hl_keeper_choose_columns(keeper, &schema);
    char *names = hl_index_set_print(wanted);
    if (status == HL_OK && newest_completed(hl_keeper_timeline(keeper)))
        hl_log(HL_LOG_INFO, "building the metadata table (%s)", names);
    if (status == HL_OK)
        status = build_afresh(keeper, wanted, err);
    if (status != HL_OK) {
        hl_error_add_context(err, "building the metadata table (%s)", names);
        hl_keeper_close(keeper);
        keeper->is_in_doubt = true;
    }
    free(names);
    hl_table_schema_free(&schema);
    return status;
}
