#include "base/log.h"
#include "stream/load/run.h"

typedef struct survey {
    hl_load *load;
    const hl_field *known;
    hl_inference *whole;
    hl_inference **lanes;
} survey;

/* A tombstone among dead letters has no fields to show. */
static hl_status reject(void *context, size_t record, const char *reason, hl_error *err)
{
    const hl_file_chunk *chunk = context;
    bool is_tombstone = chunk->origins.count && !chunk->messages.items[record].data;
    return is_tombstone ? HL_OK : hl_file_chunk_blame(chunk, record, reason, err);
}

/* It becomes a dead letter in the next pass. */
static hl_status pass_over(void *context, size_t record, const char *reason, hl_error *err)
{
    (void)context, (void)record, (void)reason, (void)err;
    return HL_OK;
}

static hl_status look_at_chunk(void *context, size_t lane, const hl_file_chunk *chunk, hl_error *err)
{
    survey *self = context;
    hl_inference_free(self->lanes[lane]);
    self->lanes[lane] = hl_inference_new(&self->load->rules, self->known);
    hl_bad_message_handler handler = {self->load->pipeline.outlasts_bad_messages ? pass_over : reject, (void *)chunk};
    return hl_inference_add_records(self->lanes[lane], &chunk->records, &handler, err);
}

static hl_status merge_chunk(void *context, size_t lane, const hl_file_chunk *chunk, double fraction_done,
                             hl_error *err)
{
    (void)err;
    survey *self = context;
    hl_inference_merge(self->whole, self->lanes[lane]);
    self->load->progress.records += chunk->records.count;
    self->load->progress.fraction_done = fraction_done;
    hl_load_report(self->load);
    return HL_OK;
}

static hl_status survey_text_files(hl_load *load, hl_error *err)
{
    size_t lane_count = hl_pass_lanes(&load->runtime);
    survey self = {.load = load, .known = load->schema.name ? &load->schema : NULL};
    self.whole = hl_inference_new(&load->rules, self.known);
    self.lanes = (hl_inference **)hl_alloc(lane_count, sizeof(hl_inference *));
    hl_pass pass = {load->files.items, load->files.count,     &load->settings,      .skips_typed_files = true,
                    .context = &self,  .work = look_at_chunk, .finish = merge_chunk};
    hl_field inferred = {0};
    hl_status status = hl_pass_run(&pass, err);
    if (status == HL_OK)
        status = hl_inference_schema(self.whole, &inferred, err);
    for (size_t i = 0; i < lane_count; i++)
        hl_inference_free(self.lanes[i]);
    free((void *)self.lanes);
    hl_inference_free(self.whole);
    hl_field_free(&load->schema);
    load->schema = inferred;
    return status;
}

static hl_status survey_file(hl_load *load, hl_load_file *file, hl_error *err)
{
    hl_file_source *source = NULL;
    hl_status status = hl_load_file_keep(file, err);
    if (status == HL_OK && hl_load_file_is_typed(file)) {
        status = hl_typed_source_open(file, &source, err);
        source->free(source);
        if (status == HL_OK)
            hl_input_schema_merge(&load->rules, &file->schema, &load->schema);
    }
    if (status != HL_OK)
        hl_load_file_blame(file, err);
    return status;
}

static void add_names(const hl_names *names, hl_names *out)
{
    for (size_t i = 0; i < names->count; i++)
        hl_names_add(out, names->items[i]);
}

/* Tells the sources what is known of the columns so far. */
static void share_schema(hl_load *load)
{
    hl_source_settings *settings = &load->settings;
    hl_names_free(&settings->columns);
    settings->has_schema = load->schema.name;
    for (size_t i = 0; i < load->schema.child_count; i++)
        hl_names_add(&settings->columns, load->schema.children[i].name);
    if (!settings->has_schema) {
        add_names(&load->rules.key_paths, &settings->columns);
        add_names(&load->rules.ordering_paths, &settings->columns);
        add_names(&load->rules.partition_paths, &settings->columns);
    }
    /* Even `{}` takes room in every column. */
    settings->most_records = HL_MIN(HL_BATCH_ROWS, HL_MIB / (sizeof(int64_t) * (load->schema.child_count + 1)) + 1);
}

static void log_inferred(const hl_field *schema)
{
    hl_buf text = {0};
    hl_schema_print(schema, &text);
    hl_log(HL_LOG_INFO, "inferred the schema %s", hl_buf_text(&text));
    hl_buf_free(&text);
}

hl_status hl_load_find_schema(hl_load *load, hl_error *err)
{
    hl_status status = hl_input_known_schema(hl_writer_options(load->writer), &load->rules,
                                             hl_pipeline_table_schema(&load->pipeline), &load->schema, err);
    bool is_known = load->schema.name;
    if (status == HL_OK && (!is_known || load->rules.evolves)) {
        load->progress = (hl_write_progress){.stage = HL_WRITE_INFERRING};
        for (size_t i = 0; status == HL_OK && i < load->files.count; i++)
            status = survey_file(load, &load->files.items[i], err);
        share_schema(load);
        if (status == HL_OK)
            status = survey_text_files(load, err);
    }
    if (status == HL_OK && !load->schema.child_count)
        return hl_fail(err, HL_BAD_INPUT, "%s holds no records to infer a schema from; give --schema",
                       load->files.count == 1 ? load->files.items[0].name : "the input");
    if (status == HL_OK && !is_known)
        log_inferred(&load->schema);
    share_schema(load);
    return status;
}
