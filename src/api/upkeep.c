#include "hoodlet/upkeep.h"

#include "base/options.h"
#include "services/by_hand.h"
#include "services/going_back.h"
#include "services/savepoint.h"

enum {
    MOST_LOST_FILES = 3
};

static const hl_service *const services[] = {
    [HL_UPKEEP_COMPACT] = &hl_compaction_service,
    [HL_UPKEEP_CLEAN] = &hl_cleaning_service,
    [HL_UPKEEP_ARCHIVE] = &hl_archiving_service,
    [HL_UPKEEP_CLUSTER] = &hl_clustering_service,
};

/* A table that is open for upkeep. Close it on failure too. */
typedef struct visit {
    hl_runtime runtime;
    hl_storage *storage;
    hl_writer *writer;
    hl_time time;
} visit;

static hl_status open_visit(const char *location, const hl_options *options, unsigned manner, visit *out, hl_error *err)
{
    *out = (visit){0};
    hl_runtime_init(&out->runtime, options);
    hl_status status = hl_storage_open(location, options, &out->storage, err);
    return status == HL_OK ? hl_writer_open_for_upkeep(out->storage, options, &out->runtime, manner, &out->writer, err)
                           : status;
}

static void close_visit(visit *self)
{
    hl_writer_free(self->writer);
    hl_storage_free(self->storage);
    hl_runtime_free(&self->runtime);
}

/* For what has no dry run, and needs the table to hold still. `instant` may be NULL. */
static hl_status open_visit_at(const char *location, const hl_options *options, const char *instant, unsigned manner,
                               visit *out, hl_error *err)
{
    hl_time time = {0};
    *out = (visit){0};
    if (instant && !hl_time_parse(hl_view_of(instant), &time))
        return hl_fail(err, HL_BAD_OPTION, "'%.100s' is not an instant; hoodlet timeline lists them", instant);
    if (hl_options_boolean(options, "dry-run"))
        return hl_fail(err, HL_BAD_OPTION, "savepoint, rollback and restore have no dry run");
    hl_status status;
    do {
        close_visit(out);
        status = open_visit(location, options, manner, out, err);
        if (status == HL_OK)
            status = hl_writer_hold_still(out->writer, err);
    } while (hl_writer_should_retry(out->writer, status, err));
    out->time = time;
    return status;
}

hl_status hl_upkeep_run(const char *location, const hl_options *options, hl_upkeep_service service,
                        const hl_upkeep_observer *observer, hl_error *err)
{
    if ((size_t)service >= HL_COUNT(services))
        return hl_fail(err, HL_BAD_OPTION, "there is no table service with the number %d", (int)service);
    visit table = {0};
    /* Beside a busy stream, a file that is really lost would look each time as if it had just been archived. */
    int lost_files = 0;
    hl_status status;
    do {
        close_visit(&table);
        status = open_visit(location, options, 0, &table, err);
        if (status == HL_OK)
            status = hl_service_run_by_hand(table.writer, services[service], observer, err);
    } while ((status == HL_CONFLICT || ++lost_files < MOST_LOST_FILES) &&
             hl_writer_should_retry(table.writer, status, err));
    close_visit(&table);
    return status;
}

hl_status hl_savepoint_create(const char *location, const hl_options *options, const char *instant,
                              char saved[HL_INSTANT_SIZE], hl_error *err)
{
    visit table;
    hl_status status = open_visit_at(location, options, instant, 0, &table, err);
    if (status == HL_OK)
        status = hl_savepoint_add(&table.writer->journal, &table.time, hl_options_get(options, "comment"), err);
    _Static_assert(sizeof table.time.text == HL_INSTANT_SIZE, "an instant must fit");
    memcpy(saved, table.time.text, HL_INSTANT_SIZE);
    close_visit(&table);
    return status;
}

hl_status hl_savepoint_delete(const char *location, const hl_options *options, const char *instant, hl_error *err)
{
    visit table;
    hl_status status = open_visit_at(location, options, instant, 0, &table, err);
    if (status == HL_OK)
        status = hl_savepoint_remove(&table.writer->journal, &table.time, err);
    close_visit(&table);
    return status;
}

hl_status hl_savepoint_list(const char *location, const hl_options *options, struct ArrowArrayStream *out,
                            hl_error *err)
{
    hl_storage *storage = NULL;
    hl_table *table = NULL;
    hl_timeline timeline = {0};
    hl_result rows = {0};
    out->release = NULL;
    hl_status status = hl_storage_open(location, options, &storage, err);
    if (status == HL_OK)
        status = hl_table_load(storage, &table, err);
    if (status == HL_OK)
        status = hl_timeline_load(table, &timeline, err);
    if (status == HL_OK)
        status = hl_savepoints_report(table, &timeline, &rows, err);
    if (status == HL_OK)
        hl_result_export(&rows, out);
    hl_result_free(&rows);
    hl_vec_free(&timeline);
    hl_table_free(table);
    hl_storage_free(storage);
    return status;
}

static hl_status go_back(hl_status (*how)(hl_journal *, const hl_time *, size_t *, hl_error *), const char *location,
                         const hl_options *options, const char *instant, uint64_t *undone, hl_error *err)
{
    visit table;
    size_t count = 0;
    hl_status status = open_visit_at(location, options, instant, HL_WRITER_EXCLUSIVE, &table, err);
    if (status == HL_OK)
        status = how(&table.writer->journal, &table.time, &count, err);
    *undone = status == HL_OK ? count : 0;
    close_visit(&table);
    return status;
}

hl_status hl_rollback_commit(const char *location, const hl_options *options, const char *instant, uint64_t *undone,
                             hl_error *err)
{
    return go_back(hl_go_back_before, location, options, instant, undone, err);
}

hl_status hl_restore(const char *location, const hl_options *options, const char *instant, uint64_t *undone,
                     hl_error *err)
{
    return go_back(hl_go_back_to, location, options, instant, undone, err);
}
