/* What runs away from the driver: routing rows to parts, and writing one part's files. */

#include "base/log.h"
#include "columns/batch_stream.h"
#include "decode/records.h"
#include "services/compaction.h"
#include "stream/split/messages.h"
#include "stream/split/plan.h"
#include "write/markers.h"

/* A part, and its rows as they are converted and keyed a batch at a time. */
typedef struct worker {
    hl_split_part part;
    hl_stream_reader reader;
    hl_field columns; /* The reader's, without notes. Borrowed. */
    hl_decoder *decoder;
    hl_batch given;
    hl_buf deletes; /* From the notes. */
    hl_batch rows;
    hl_row_keys *keys;
    hl_row_numbers origins;
    hl_row_numbers first_parts; /* For each of the batch's partitions. */
    size_t records;
    size_t nulled;
} worker;

static void free_worker(void *context)
{
    worker *self = context;
    hl_vec_free(&self->first_parts);
    hl_vec_free(&self->origins);
    hl_row_keys_free(self->keys);
    hl_column_free(&self->rows);
    hl_buf_free(&self->deletes);
    hl_column_free(&self->given);
    hl_decoder_free(self->decoder);
    hl_stream_reader_free(&self->reader);
    hl_split_part_close(&self->part);
    free(self);
}

/* Takes `rows`. The caller frees *out, on failure too. */
static hl_status open_worker(const char *plan, struct ArrowArrayStream *rows, worker **out, hl_error *err)
{
    worker *self = *out = hl_new(worker);
    self->keys = hl_row_keys_new();
    hl_status status = rows ? hl_stream_reader_open(rows, &self->reader, err) : HL_OK;
    if (status == HL_OK)
        status = hl_split_part_open(plan, &self->part, err);
    if (status == HL_OK && !rows != (self->part.plan.input == HL_SPLIT_NO_ROWS))
        return hl_fail(err, HL_BAD_INPUT, rows ? "a compaction takes no rows" : "this plan needs rows");
    if (status != HL_OK || !rows)
        return status;
    self->columns = self->reader.schema;
    if (self->part.plan.has_messages && !hl_schema_has_notes(&self->columns))
        return hl_fail(err, HL_BAD_INPUT, "this plan takes only rows that were decoded from its messages");
    self->columns.child_count -= self->part.plan.has_messages;
    const hl_field *schema = hl_writer_schema(self->part.writer);
    self->rows = hl_column_make(schema);
    return hl_decoder_new(self->part.writer->options, schema, &self->decoder, err);
}

/* A row's number in a part would tell the user nothing. */
static hl_status refuse_row(void *context, size_t row, const char *reason, hl_error *err)
{
    (void)context, (void)row;
    return hl_fail(err, HL_BAD_INPUT, "%s", reason);
}

static void read_notes(worker *self, hl_decode_result *result)
{
    const hl_column *notes = &self->given.children[self->columns.child_count];
    uint8_t *deletes = (uint8_t *)hl_buf_reserve(&self->deletes, notes->length);
    for (size_t row = 0; row < notes->length; row++) {
        uint32_t note = (uint32_t)hl_column_int32(notes, row);
        deletes[row] = note & HL_NOTE_DELETE;
        result->nulled += note / HL_NOTE_NULLED;
        if (deletes[row])
            result->deletes = deletes;
    }
}

/* Leaves `rows` empty at the end. */
static hl_status read_batch(worker *self, hl_error *err)
{
    hl_column_truncate(&self->rows, 0);
    hl_status status = hl_stream_reader_next(&self->reader, &self->given, err);
    if (status != HL_OK || !self->given.length)
        return status;
    hl_batch columns = self->given;
    columns.child_count = self->columns.child_count;
    const hl_records records = {.count = columns.length, .rows = &columns, .schema = &self->columns};
    hl_decode_result result = {0};
    hl_vec_reserve(&self->origins, records.count);
    status = hl_decode_records(self->decoder, &records, &(hl_bad_message_handler){refuse_row}, &self->rows,
                               self->origins.items, &result, err);
    if (status != HL_OK)
        return status;
    if (self->rows.length < records.count)
        return hl_fail(err, HL_BAD_INPUT, "a row does not fit the schema that the write was begun with");
    if (self->part.plan.has_messages)
        read_notes(self, &result);
    self->records += records.count;
    self->nulled += result.nulled;
    status = hl_writer_prepare_changes(self->part.writer, &self->rows, result.deletes, NULL, self->keys, err);
    self->first_parts.count = 0;
    for (size_t i = 0; status == HL_OK && i < self->keys->paths.count; i++)
        hl_vec_push(&self->first_parts, (uint32_t)hl_first_part_of(self->keys->paths.items[i], self->part.plan.parts));
    return status;
}

static uint32_t part_of_row(const worker *self, size_t row)
{
    return (self->first_parts.items[self->keys->partitions.items[row]] + self->keys->buckets.items[row]) %
           (uint32_t)self->part.plan.parts;
}

static hl_field routes_schema(void)
{
    hl_field schema = hl_schema_make();
    hl_field_add(&schema, hl_field_make("part", HL_TYPE_INT));
    return schema;
}

static hl_status next_routes(void *context, hl_batch *out, hl_error *err)
{
    worker *self = context;
    hl_status status = read_batch(self, err);
    if (status != HL_OK)
        return status;
    hl_field schema = routes_schema();
    *out = hl_column_make(&schema);
    for (; out->length < self->rows.length; out->length++)
        hl_column_append_int32(&out->children[0], (int32_t)part_of_row(self, out->length));
    hl_field_free(&schema);
    return HL_OK;
}

hl_status hl_split_route(const char *plan, struct ArrowArrayStream *rows, struct ArrowArrayStream *out, hl_error *err)
{
    worker *self;
    *out = (struct ArrowArrayStream){0};
    hl_status status = open_worker(plan, rows, &self, err);
    if (status == HL_OK && self->part.plan.input != HL_SPLIT_ROUTED_ROWS)
        status = hl_fail(err, HL_BAD_INPUT, "this plan routes no rows");
    if (status != HL_OK) {
        free_worker(self);
        return status;
    }
    hl_field schema = routes_schema();
    hl_stream_export(&schema, (hl_batch_source){self, next_routes, free_worker}, out);
    hl_field_free(&schema);
    return HL_OK;
}

static hl_status stage_rows(worker *self, const hl_stage *stage, hl_error *err)
{
    hl_writer *writer = self->part.writer;
    bool is_routed = self->part.plan.input == HL_SPLIT_ROUTED_ROWS;
    writer->index.part = stage->part;
    writer->index.parts = is_routed ? stage->parts : 0;
    hl_status status = HL_OK;
    while (status == HL_OK && (status = read_batch(self, err)) == HL_OK && self->rows.length) {
        for (size_t row = 0; is_routed && row < self->rows.length; row++)
            if (part_of_row(self, row) != stage->part)
                return hl_fail(err, HL_BAD_INPUT, "part %zu was given a row of part %u", stage->part,
                               part_of_row(self, row));
        status = hl_writer_add(writer, &self->rows, self->keys, NULL, err);
    }
    return status == HL_OK ? hl_writer_stage(writer, stage, err) : status;
}

static bool is_over(const hl_timeline *timeline, const hl_time *time)
{
    const hl_instant *instant = hl_timeline_find(timeline, time);
    return !instant || instant->state == HL_STATE_COMPLETED;
}

static hl_status fail_as_late(const hl_split_part *part, hl_error *err)
{
    return hl_fail(err, HL_CONFLICT, "the instant %s of %s has ended without this try", part->plan.time.text,
                   part->storage->location);
}

/* The markers go after their instant has ended. So while it is pending, they will take the stage's files along; later,
 * those are for the stage to remove. What a crash leaves even so, the next writer sweeps up. */
static hl_status settle(hl_split_part *part, const hl_stage *stage, hl_status status, hl_error *err)
{
    hl_table *table = hl_writer_table(part->writer);
    hl_timeline now = {0};
    hl_error sweep_err;
    hl_status swept = hl_timeline_load(table, &now, &sweep_err);
    if (swept == HL_OK && is_over(&now, &stage->time)) {
        status = fail_as_late(part, err);
        swept = hl_markers_remove(table, &stage->time, &sweep_err);
    } else if (status != HL_OK) {
        swept = part->storage->ops->remove_tree(part->storage, stage->folder, &sweep_err);
    }
    if (swept != HL_OK)
        hl_log(HL_LOG_WARNING, "%s", sweep_err.message);
    hl_vec_free(&now);
    return status;
}

static hl_status write_part(worker *self, size_t number, char **receipt, hl_error *err)
{
    hl_split_part *part = &self->part;
    size_t limit = part->plan.input == HL_SPLIT_ANY_ROWS ? INT32_MAX : part->plan.parts;
    if (number >= limit)
        return hl_fail(err, HL_BAD_INPUT, "there is no part %zu among %zu", number, limit);
    if (is_over(hl_writer_timeline(part->writer), &part->plan.time))
        return fail_as_late(part, err);
    hl_stage stage = {part->plan.time, number, part->plan.parts, hl_markers_new_folder(&part->plan.time), json_array()};
    hl_status status = self->decoder ? stage_rows(self, &stage, err) : hl_compaction_stage(part->writer, &stage, err);
    status = settle(part, &stage, status, err);
    if (status == HL_OK)
        *receipt = hl_receipt_print(part, &stage, self->records, self->nulled);
    json_decref(stage.files);
    free(stage.folder);
    return status;
}

hl_status hl_split_write(const char *plan, size_t part, struct ArrowArrayStream *rows, char **receipt, hl_error *err)
{
    worker *self;
    *receipt = NULL;
    hl_status status = open_worker(plan, rows, &self, err);
    if (status == HL_OK)
        status = write_part(self, part, receipt, err);
    free_worker(self);
    return status;
}
