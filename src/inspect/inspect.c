#include "inspect/inspect.h"

#include "read/slices.h"
#include "table/retention.h"

hl_status hl_report_run(hl_report *report, const char *location, const hl_options *options, const char *name,
                        struct ArrowArrayStream *out, hl_error *err)
{
    *out = (struct ArrowArrayStream){0};
    hl_storage *storage = NULL;
    hl_table *table = NULL;
    hl_timeline timeline = {0};
    hl_result result = {0};
    hl_runtime runtime;
    hl_runtime_init(&runtime, options);

    hl_status status = hl_storage_open(location, options, &storage, err);
    if (status == HL_OK)
        status = hl_table_load(storage, &table, err);
    if (status == HL_OK)
        status = hl_timeline_load(table, &timeline, err);
    if (status == HL_OK)
        status = report(&(hl_subject){table, &timeline, options, &runtime, name}, &result, err);
    if (status == HL_OK)
        hl_result_export(&result, out);

    hl_result_free(&result);
    hl_vec_free(&timeline);
    hl_table_free(table);
    hl_storage_free(storage);
    hl_runtime_free(&runtime);
    return status;
}

/* The files of a table can be listed even if its schema or merge rule keeps its rows from being read. */
hl_status hl_subject_list_slices(const hl_subject *subject, hl_file_slices *out, hl_error *err)
{
    hl_snapshot files = {.runtime = subject->runtime, .table = subject->table};
    const char *as_of = hl_options_get(subject->options, "as-of");
    hl_status status = as_of ? hl_time_parse_query(as_of, &files.as_of, err) : HL_OK;
    if (status == HL_OK && as_of)
        status = hl_timeline_check_retained(subject->table, subject->timeline, &files.as_of, err);
    if (status == HL_OK)
        status = hl_file_view_open(subject->table, subject->timeline, hl_snapshot_as_of(&files), &files.view, err);
    if (status == HL_OK)
        status = hl_snapshot_list_slices(&files, NULL, 0, out, err);
    hl_file_view_free(files.view);
    return status;
}
