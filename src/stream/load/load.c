#include "base/options.h"
#include "services/services.h"
#include "stream/load/run.h"

static hl_status commit(hl_load *load, hl_error *err)
{
    load->progress.stage = HL_WRITE_COMMITTING;
    hl_load_report(load);
    hl_commit_summary summary;
    hl_properties extra = {0};
    hl_status status = hl_pipeline_seal(&load->pipeline, &extra, err);
    hl_properties_free(&extra);
    if (status == HL_OK)
        status = hl_pipeline_complete(&load->pipeline, &summary, err);
    if (status != HL_OK)
        return status;
    load->progress.stage = HL_WRITE_COMMITTED;
    load->progress.instant = summary.instant.text;
    load->progress.stale = summary.stale;
    hl_load_report(load);
    load->progress.instant = NULL;

    hl_services *services = hl_services_new(load->writer);
    status = hl_services_finish(services, err);
    hl_services_free(services);
    if (status != HL_OK)
        hl_error_add_context(err, "the rows are committed as %s, but the upkeep after it failed", summary.instant.text);
    return status;
}

static bool has_pipe(const hl_load *load)
{
    for (size_t i = 0; i < load->files.count; i++)
        if (load->files.items[i].is_pipe)
            return true;
    return false;
}

static hl_status try_load(hl_load *load, hl_storage *storage, bool *is_retried, hl_error *err)
{
    load->settings = (hl_source_settings){.options = load->options, .runtime = &load->runtime};
    load->progress = (hl_write_progress){0};
    hl_status status = hl_pipeline_open(load->options, &load->runtime, storage->location, &load->pipeline, err);
    if (status == HL_OK)
        status = hl_writer_open_in_manner(storage, load->options, &load->runtime, *is_retried ? HL_WRITER_RETRY : 0,
                                          &load->writer, err);
    if (status == HL_OK)
        status = hl_pipeline_attach(&load->pipeline, load->writer, err);
    if (status == HL_OK)
        status = hl_input_rules_init(hl_writer_options(load->writer), &load->rules, err);
    if (status == HL_OK)
        status = hl_load_find_schema(load, err);
    if (status == HL_OK)
        status = hl_pipeline_set_schema(&load->pipeline, &load->schema, false, err);
    if (status == HL_OK)
        status = hl_pipeline_start(&load->pipeline, err);
    bool can_read_again = !has_pipe(load);
    if (status == HL_OK && !can_read_again)
        hl_writer_reserve(load->writer, true);
    if (status == HL_OK)
        status = hl_load_add_rows(load, err);

    /* Before the commit, which wants the memory. */
    hl_engine_free(load->settings.engine);
    hl_names_free(&load->settings.columns);
    for (size_t i = 0; i < load->files.count; i++) {
        hl_field_free(&load->files.items[i].schema);
        load->files.items[i].schema = (hl_field){0};
    }
    if (status == HL_OK)
        status = commit(load, err);
    *is_retried = can_read_again && hl_writer_should_retry(load->writer, status, err);

    hl_field_free(&load->schema);
    hl_input_rules_free(&load->rules);
    hl_pipeline_free(&load->pipeline);
    hl_writer_free(load->writer);
    load->schema = (hl_field){0};
    load->rules = (hl_input_rules){0};
    load->writer = NULL;
    return status;
}

static hl_status load_into(const char *location, hl_load *load, hl_error *err)
{
    hl_storage *storage = NULL;
    hl_runtime_init(&load->runtime, load->options);
    hl_status status = hl_storage_open(location, load->options, &storage, err);
    bool is_retried = false;
    if (status == HL_OK)
        status = try_load(load, storage, &is_retried, err);
    while (is_retried)
        status = try_load(load, storage, &is_retried, err);
    hl_storage_free(storage);
    hl_runtime_free(&load->runtime);
    return status;
}

static void free_load(hl_load *load)
{
    for (size_t i = 0; i < load->files.count; i++)
        hl_load_file_free(&load->files.items[i]);
    hl_vec_free(&load->files);
    hl_names_free(&load->paths);
    hl_options_free(load->options);
}

hl_status hl_load_files(const char *location, const hl_options *options, const char *const *paths, size_t path_count,
                        const hl_write_observer *observer, hl_error *err)
{
    hl_load load = {.options = hl_options_copy(options), .observer = observer};
    hl_status status = hl_load_list_files(&load, paths, path_count, err);
    if (status == HL_OK)
        status = load_into(location, &load, err);
    free_load(&load);
    return status;
}

hl_status hl_load_stream(const char *location, const hl_options *options, struct ArrowArrayStream *rows,
                         const hl_write_observer *observer, hl_error *err)
{
    hl_stream_reader reader;
    hl_load load = {.options = hl_options_copy(options), .observer = observer};
    hl_vec_push(&load.files,
                (hl_load_file){.name = "the data", .format = HL_FILE_ROWS, .is_pipe = true, .rows = &reader});
    hl_status status = hl_stream_reader_open(rows, &reader, err);
    if (status == HL_OK && hl_options_get(options, "dead-letters"))
        status =
            hl_fail(err, HL_BAD_OPTION,
                    "--dead-letters keeps messages and lines of text, and rows are neither; leave the bad ones out "
                    "with --sql");
    if (status == HL_OK)
        status = load_into(location, &load, err);
    free_load(&load);
    hl_stream_reader_free(&reader);
    return status;
}
