#include "stream/track.h"

#include "base/intern.h"
#include "columns/convert.h"
#include "stream/rejects.h"
#include "stream/transform_stage.h"

struct hl_track {
    hl_pipeline *pipeline;
    hl_parcel parcel;
    size_t consumed;
    size_t nulled;
    hl_rejects rejects;

    /* Filled only for a parcel that has tombstones. */
    HL_VEC(hl_view) values;
    hl_row_numbers value_records;
    hl_row_numbers tombstone_records;
    HL_VEC(hl_view) tombstone_keys;

    hl_decoder *decoder; /* NULL while the pipeline has no schema. */
    bool is_table_wider; /* Than the decoded rows. */
    hl_batch rows;
    hl_row_numbers row_records;
    const uint8_t *effects; /* Of `rows`, borrowed from the decoder; NULL if their columns say all. */
    hl_row_keys *keys;
    hl_transform_stage *stage; /* With `--sql`, it has the rows for the writer. */

    hl_tombstones *tombstones;
    hl_batch deletes; /* With `--sql`, which they bypass; otherwise they join `rows`. */
    hl_row_numbers delete_records;
};

hl_track *hl_track_new(hl_pipeline *pipeline)
{
    const hl_field *table_schema = hl_pipeline_table_schema(pipeline);
    hl_track *track = hl_new(hl_track);
    track->pipeline = pipeline;
    track->keys = hl_row_keys_new();
    if (pipeline->decoder) {
        track->decoder = hl_decoder_clone(pipeline->decoder);
        track->is_table_wider = table_schema && !hl_field_same_type(&pipeline->schema, table_schema);
    }
    if (pipeline->decoder && pipeline->transform && hl_pipeline_is_direct(pipeline))
        track->stage = hl_transform_stage_new(pipeline->transform, pipeline->writer);
    if (pipeline->tombstones) {
        track->tombstones = hl_tombstones_clone(pipeline->tombstones);
        track->deletes = hl_column_make(hl_writer_schema(pipeline->writer));
    }
    return track;
}

void hl_track_free(hl_track *track)
{
    if (!track)
        return;
    hl_rejects_free(&track->rejects);
    hl_vec_free(&track->values);
    hl_vec_free(&track->value_records);
    hl_vec_free(&track->tombstone_records);
    hl_vec_free(&track->tombstone_keys);
    hl_decoder_free(track->decoder);
    hl_column_free(&track->rows);
    hl_vec_free(&track->row_records);
    hl_row_keys_free(track->keys);
    hl_transform_stage_free(track->stage);
    hl_tombstones_free(track->tombstones);
    hl_column_free(&track->deletes);
    hl_vec_free(&track->delete_records);
    free(track);
}

/* With `--sql`, a parcel's deletes follow all its rows, so it must end before a value that may bring a key back. */
size_t hl_track_fit(const hl_pipeline *pipeline, const hl_parcel *parcel)
{
    const hl_records *records = &parcel->records;
    if (!pipeline->transform || !pipeline->tombstones || records->rows)
        return records->count;
    hl_intern deleted = {0};
    size_t count = 0;
    for (; count < records->count; count++) {
        bool is_tombstone = !records->messages[count].data;
        if (!is_tombstone && !deleted.ends.count)
            continue;
        hl_view key = parcel->origin(parcel->context, count).key;
        if (is_tombstone && key.data)
            hl_intern_add(&deleted, key);
        else if (!is_tombstone && (!key.data || hl_intern_find(&deleted, key) >= 0))
            break;
    }
    hl_intern_free(&deleted);
    return count;
}

static hl_status reject_record(void *context, size_t record, const char *reason, hl_error *err)
{
    hl_track *track = context;
    hl_rejects_add(&track->rejects, record, reason);
    return track->pipeline->outlasts_bad_messages ? HL_OK : hl_rejects_blame(&track->rejects, &track->parcel, err);
}

static size_t record_of_value(const hl_track *track, size_t value)
{
    return track->tombstone_records.count ? track->value_records.items[value] : value;
}

/* It goes on even without dead letters, since a later step may find fault with an earlier record. */
static hl_status reject_value(void *context, size_t value, const char *reason, hl_error *err)
{
    (void)err;
    hl_track *track = context;
    hl_rejects_add(&track->rejects, record_of_value(track, value), reason);
    return HL_OK;
}

static hl_status reject_row(void *context, size_t row, const char *reason, hl_error *err)
{
    const hl_track *track = context;
    return reject_record(context, track->row_records.items[row], reason, err);
}

static hl_status reject_delete(void *context, size_t row, const char *reason, hl_error *err)
{
    const hl_track *track = context;
    return reject_record(context, track->delete_records.items[row], reason, err);
}

static hl_kafka_columns describe_row(void *context, size_t row)
{
    const hl_track *track = context;
    hl_origin origin = track->parcel.origin(track->parcel.context, track->row_records.items[row]);
    return (hl_kafka_columns){origin.key, origin.topic, origin.partition, origin.offset, origin.timestamp_ms};
}

static hl_transform_input transform_input(hl_track *track)
{
    return (hl_transform_input){&track->rows, reject_row, track->parcel.has_kafka_columns ? describe_row : NULL, track};
}

/* Returns the records that are to be decoded. */
static hl_records set_tombstones_aside(hl_track *track)
{
    const hl_records *records = &track->parcel.records;
    track->tombstone_records.count = track->values.count = track->value_records.count = 0;
    for (uint32_t i = 0; !records->rows && i < records->count; i++)
        if (!records->messages[i].data)
            hl_vec_push(&track->tombstone_records, i);
    if (!track->tombstone_records.count)
        return *records;
    for (uint32_t i = 0; i < records->count; i++) {
        if (records->messages[i].data) {
            hl_vec_push(&track->values, records->messages[i]);
            hl_vec_push(&track->value_records, i);
        }
    }
    return (hl_records){
        .count = track->values.count, .messages = track->values.items, .have_margins = records->have_margins};
}

/* Before there is a schema, the only values that can be dealt with are those from which none could be inferred. */
static hl_status reject_shapeless(hl_track *track, const hl_records *values, size_t *count, hl_error *err)
{
    for (*count = 0; track->pipeline->outlasts_bad_messages && *count < values->count; ++*count) {
        hl_field schema;
        hl_status status = hl_input_schema(track->pipeline->options, NULL, &values->messages[*count], 1, &schema, err);
        hl_field_free(&schema);
        if (status != HL_BAD_INPUT)
            return status;
        hl_rejects_add(&track->rejects, record_of_value(track, *count), err->message);
    }
    return HL_OK;
}

static hl_status decode(hl_track *track, hl_error *err)
{
    hl_records values = set_tombstones_aside(track);
    hl_decode_result result = {0};
    hl_status status;
    if (track->decoder) {
        if (track->is_table_wider || !track->rows.children || hl_column_bytes(&track->rows) > HL_BATCH_BYTES) {
            hl_column_free(&track->rows);
            track->rows = hl_column_make(&track->pipeline->schema);
        }
        hl_column_truncate(&track->rows, 0);
        hl_vec_reserve(&track->row_records, values.count);
        status = hl_decode_records(track->decoder, &values, &(hl_bad_message_handler){reject_value, track},
                                   &track->rows, track->row_records.items, &result, err);
    } else {
        status = reject_shapeless(track, &values, &result.consumed, err);
    }
    track->nulled = result.nulled;
    _Static_assert(HL_EFFECT_AS_FLAGGED == 0 && HL_EFFECT_DELETE == 1, "as the decoder marks deletes");
    track->effects = result.deletes;
    track->consumed =
        result.consumed < values.count ? record_of_value(track, result.consumed) : track->parcel.records.count;
    track->row_records.count = track->rows.length;

    hl_row_numbers *tombstones = &track->tombstone_records;
    for (size_t row = 0; tombstones->count && row < track->rows.length; row++)
        track->row_records.items[row] = track->value_records.items[track->row_records.items[row]];
    while (tombstones->count && tombstones->items[tombstones->count - 1] >= track->consumed)
        tombstones->count--;
    return status;
}

static hl_status prepare_with_deletes(hl_track *track, hl_batch *rows, hl_row_numbers *records, hl_error *err)
{
    const hl_row_numbers *tombstones = &track->tombstone_records;
    track->tombstone_keys.count = 0;
    for (size_t i = 0; i < tombstones->count; i++)
        hl_vec_push(&track->tombstone_keys, track->parcel.origin(track->parcel.context, tombstones->items[i]).key);
    return hl_tombstones_prepare(track->tombstones, track->pipeline->writer, track->tombstone_keys.items,
                                 tombstones->items, tombstones->count, rows, records, track->effects,
                                 &(hl_bad_message_handler){reject_record, track}, track->keys, err);
}

static hl_status prepare_for_writer(hl_track *track, hl_error *err)
{
    const hl_pipeline *pipeline = track->pipeline;
    bool has_deletes = track->tombstones && track->tombstone_records.count;
    hl_status status = HL_OK;
    if (track->decoder && !track->stage) {
        if (track->is_table_wider)
            status = hl_column_convert(&track->rows, &pipeline->schema, hl_writer_schema(pipeline->writer), err);
        if (status == HL_OK && has_deletes)
            return prepare_with_deletes(track, &track->rows, &track->row_records, err);
        if (status != HL_OK || !track->rows.length)
            return status;
        return hl_writer_prepare_changes(pipeline->writer, &track->rows, track->effects,
                                         &(hl_reject_handler){reject_row, track}, track->keys, err);
    }
    hl_transform_input input = transform_input(track);
    if (track->stage)
        status = hl_transform_stage_prepare(track->stage, &input, err);
    if (track->tombstones)
        hl_column_truncate(&track->deletes, 0);
    track->delete_records.count = 0;
    return status == HL_OK && has_deletes ? prepare_with_deletes(track, &track->deletes, &track->delete_records, err)
                                          : status;
}

hl_status hl_track_prepare(hl_track *track, const hl_parcel *parcel, hl_error *err)
{
    track->parcel = *parcel;
    track->rejects.list.count = 0;
    hl_status status = decode(track, err);
    if (status == HL_OK && hl_pipeline_is_direct(track->pipeline))
        status = prepare_for_writer(track, err);
    if (status == HL_OK && !track->pipeline->outlasts_bad_messages)
        status = hl_rejects_blame(&track->rejects, parcel, err);
    return status;
}

static hl_status deliver_to_writer(hl_track *track, hl_transform_counts *counts, hl_error *err)
{
    hl_writer *writer = track->pipeline->writer;
    hl_status status =
        track->stage ? hl_transform_stage_add(track->stage, counts, err)
                     : hl_writer_add(writer, &track->rows, track->keys, &(hl_reject_handler){reject_row, track}, err);
    return status == HL_OK
               ? hl_writer_add(writer, &track->deletes, track->keys, &(hl_reject_handler){reject_delete, track}, err)
               : status;
}

static hl_status hand_over(const hl_pipeline *pipeline, const hl_batch *rows, hl_error *err)
{
    if (!pipeline->function)
        return hl_console_add(pipeline->console, rows, err);
    hl_function_stage_add(pipeline->function, rows);
    return HL_OK;
}

static hl_status deliver_elsewhere(hl_track *track, hl_transform_counts *counts, hl_error *err)
{
    const hl_pipeline *pipeline = track->pipeline;
    if (!pipeline->transform)
        return hand_over(pipeline, &track->rows, err);
    hl_transform_input input = transform_input(track);
    hl_transformed result = {0};
    hl_status status = HL_OK;
    while (status == HL_OK && result.end < track->rows.length) {
        status = hl_transform_apply(pipeline->transform, &input, result.end, &result, err);
        if (status != HL_OK)
            break;
        counts->filtered += result.filtered;
        for (size_t row = 1; row < result.rows.length; row++)
            counts->extra_rows += result.origins.items[row] == result.origins.items[row - 1];
        status = hand_over(pipeline, &result.rows, err);
    }
    hl_transformed_free(&result);
    return status;
}

hl_status hl_track_deliver(hl_track *track, size_t *consumed, hl_error *err)
{
    hl_pipeline *pipeline = track->pipeline;
    hl_transform_counts counts = {0};
    hl_status status = hl_pipeline_is_direct(pipeline) ? deliver_to_writer(track, &counts, err)
                                                       : deliver_elsewhere(track, &counts, err);
    if (status == HL_OK)
        status = hl_rejects_post(&track->rejects, &track->parcel, pipeline, err);
    *consumed = track->consumed;
    pipeline->pending.read += track->consumed;
    pipeline->pending.filtered += counts.filtered;
    pipeline->pending.tombstones += track->tombstones ? 0 : track->tombstone_records.count;
    pipeline->pending.extra_rows += counts.extra_rows;
    pipeline->pending.nulled += track->nulled;
    pipeline->dead_limit.messages += track->consumed;
    return status == HL_OK ? hl_dead_limit_check(&pipeline->dead_limit, false, err) : status;
}
