#include "columns/convert.h"
#include "stream/load/run.h"

typedef struct lane_state {
    hl_decoder *decoder;
    hl_batch rows;
    hl_row_keys *keys;
    hl_transform_stage *stage; /* NULL without `--sql`. */
    HL_VEC(uint32_t) origins;
    size_t nulled;
} lane_state;

typedef struct loading {
    hl_load *load;
    bool is_table_wider; /* Than the input's schema. */
    lane_state *lanes;
} loading;

/* The first bad record stops the load, so rows and records have the same numbers. */
static hl_status reject(void *chunk, size_t record, const char *reason, hl_error *err)
{
    return hl_chunk_blame(chunk, record, reason, err);
}

static hl_status decode_chunk(void *context, size_t lane_index, const hl_chunk *chunk, hl_error *err)
{
    const loading *self = context;
    const hl_load *load = self->load;
    lane_state *lane = &self->lanes[lane_index];
    if (self->is_table_wider || !lane->rows.children || hl_column_bytes(&lane->rows) > HL_BATCH_BYTES) {
        hl_column_free(&lane->rows);
        lane->rows = hl_column_make(&load->schema);
    }
    hl_column_truncate(&lane->rows, 0);
    hl_vec_reserve(&lane->origins, chunk->records.count);

    hl_decode_result result;
    hl_status status =
        hl_decode_records(lane->decoder, &chunk->records, &(hl_bad_message_handler){reject, (void *)chunk}, &lane->rows,
                          lane->origins.items, &result, err);
    lane->nulled = result.nulled;
    if (status == HL_OK && result.consumed < chunk->records.count)
        status = hl_chunk_blame(chunk, result.consumed,
                                "a value needs a wider type than the file declares, or the file has changed", err);
    if (status == HL_OK && lane->stage)
        return hl_transform_stage_prepare(lane->stage,
                                          &(hl_transform_input){&lane->rows, reject, .context = (void *)chunk}, err);
    if (status == HL_OK && self->is_table_wider)
        status = hl_column_convert(&lane->rows, &load->schema, hl_writer_schema(load->writer), err);
    if (status == HL_OK)
        status =
            hl_writer_prepare(load->writer, &lane->rows, &(hl_reject_handler){reject, (void *)chunk}, lane->keys, err);
    return status;
}

static hl_status add_chunk(void *context, size_t lane_index, const hl_chunk *chunk, double fraction_done, hl_error *err)
{
    const loading *self = context;
    hl_load *load = self->load;
    lane_state *lane = &self->lanes[lane_index];
    load->progress.records += chunk->records.count;
    load->progress.nulled += lane->nulled;
    load->progress.fraction_done = fraction_done;
    hl_load_report(load);
    if (lane->stage) {
        hl_transform_counts counts;
        hl_status status = hl_transform_stage_add(lane->stage, &counts, err);
        load->progress.filtered += counts.filtered;
        return status;
    }
    return hl_writer_add(load->writer, &lane->rows, lane->keys, &(hl_reject_handler){reject, (void *)chunk}, err);
}

hl_status hl_load_add_rows(hl_load *load, hl_error *err)
{
    hl_decoder *first;
    hl_status status = hl_decoder_new(hl_writer_options(load->writer), &load->schema, &first, err);
    if (status != HL_OK)
        return status;
    size_t lane_count = hl_pass_lanes(&load->runtime);
    loading self = {load, !load->transform && !hl_field_same_type(&load->schema, hl_writer_schema(load->writer)),
                    hl_alloc(lane_count, sizeof(lane_state))};
    for (size_t i = 0; i < lane_count; i++)
        self.lanes[i] =
            (lane_state){.decoder = hl_decoder_clone(first),
                         .keys = hl_row_keys_new(),
                         .stage = load->transform ? hl_transform_stage_new(load->transform, load->writer) : NULL};

    load->progress = (hl_write_progress){.stage = HL_WRITE_LOADING};
    hl_pass pass = {load->files.items, load->files.count,    &load->settings,
                    .context = &self,  .work = decode_chunk, .finish = add_chunk};
    status = hl_pass_run(&pass, err);

    for (size_t i = 0; i < lane_count; i++) {
        hl_decoder_free(self.lanes[i].decoder);
        hl_column_free(&self.lanes[i].rows);
        hl_row_keys_free(self.lanes[i].keys);
        hl_transform_stage_free(self.lanes[i].stage);
        hl_vec_free(&self.lanes[i].origins);
    }
    free(self.lanes);
    hl_decoder_free(first);
    return status;
}
