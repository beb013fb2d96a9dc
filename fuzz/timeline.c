/* A table's properties, instants, archive and the names of its data files, as packed_storage.h spells them. */

#include "packed_storage.h"
#include "stream/checkpoint.h"
#include "table/archive.h"
#include "table/clean_plan.h"
#include "table/clustering_plan.h"
#include "table/schema.h"
#include "targets.h"

/* As every kind of record, since damage can make any of them look like another. */
static hl_status use_content(void *context, const hl_instant *instant, const json_t *content, hl_error *err)
{
    (void)context;
    (void)instant;
    hl_written_files files = {0};
    hl_file_slices slices = {0};
    hl_commit_list_files(content, &files);
    hl_clean_plan_list_files(content, &files);
    (void)hl_clean_recorded_boundary(content);
    fuzz_touch(hl_view_of(hl_commit_operation(content)));
    hl_status status = hl_compaction_plan_decode(content, &slices, err);
    hl_file_slices_free(&slices);
    hl_written_files_free(&files);
    return status == HL_CORRUPT ? HL_OK : status;
}

static void read_instant(hl_table *table, const hl_instant *instant)
{
    (void)hl_time_to_ms(table, &instant->time);
    for (hl_state state = HL_STATE_REQUESTED; state <= instant->state; state++) {
        json_t *content = NULL;
        if (hl_instant_read(table, instant, state, &content, &fuzz_err) == HL_OK)
            (void)use_content(NULL, instant, content, &fuzz_err);
        json_decref(content);
    }
    hl_clustering_plan plan = {0};
    if (instant->action == HL_ACTION_CLUSTERING)
        (void)!hl_clustering_plan_read(table, instant, &plan, &fuzz_err);
    hl_clustering_plan_free(&plan);
}

static void list_slices(hl_table *table, const hl_timeline *timeline)
{
    hl_file_view *view = NULL;
    hl_names partitions = {0};
    hl_names problems = {0};
    hl_file_slices slices = {0};
    hl_status status = hl_file_view_open(table, timeline, NULL, &view, &fuzz_err);
    if (status == HL_OK)
        status = hl_file_view_partitions(view, &partitions, &fuzz_err);
    for (size_t i = 0; status == HL_OK && i < partitions.count; i++)
        status = hl_file_view_survey(view, partitions.items[i], &slices, &problems, &fuzz_err);
    hl_file_slices_free(&slices);
    hl_names_free(&problems);
    hl_names_free(&partitions);
    hl_file_view_free(view);
}

static void read_timeline(hl_table *table, const hl_timeline *timeline)
{
    for (size_t i = 0; i < timeline->count; i++)
        read_instant(table, &timeline->items[i]);
    list_slices(table, timeline);
    hl_table_schema schema = {0};
    hl_checkpoint checkpoint = {0};
    hl_time next;
    (void)!hl_table_schema_load(table, timeline, NULL, &schema, &fuzz_err);
    (void)!hl_checkpoint_load(table, timeline, false, &checkpoint, &fuzz_err);
    (void)!hl_timeline_next_time(table, timeline, hl_system_clock(), &next, &fuzz_err);
    (void)!hl_archive_visit(table, &(hl_archive_visitor){use_content, .wants_content = true}, &fuzz_err);
    (void)!hl_table_check_writable(table, &fuzz_err);
    hl_checkpoint_free(&checkpoint);
    hl_table_schema_free(&schema);
}

void fuzz_timeline(hl_view input)
{
    hl_storage *storage = packed_storage_open(input);
    hl_table *table = NULL;
    hl_timeline timeline = {0};
    if (hl_table_load(storage, &table, &fuzz_err) == HL_OK && hl_timeline_load(table, &timeline, &fuzz_err) == HL_OK)
        read_timeline(table, &timeline);
    hl_vec_free(&timeline);
    hl_table_free(table);
    hl_storage_free(storage);
}
