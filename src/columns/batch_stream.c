#include "columns/batch_stream.h"

#include <errno.h>

#include "columns/arrow.h"

#define FIRST_SLICE_ROWS 64
#define SLICE_BYTES HL_MIB

typedef struct exported {
    hl_field schema;
    hl_batch_source source;
    bool has_ended;
    hl_error failure;
} exported;

static hl_status pull(exported *state, hl_batch *out)
{
    if (state->has_ended)
        return state->failure.status;
    hl_error err;
    hl_status status = state->source.next(state->source.context, out, &err);
    if (status != HL_OK) {
        state->failure = err;
        state->failure.status = status;
    }
    state->has_ended = status != HL_OK || out->length == 0;
    if (state->has_ended)
        hl_column_free(out);
    return status;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out)
{
    const exported *state = stream->private_data;
    hl_field_export(&state->schema, out);
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    hl_batch batch = {0};
    hl_status status = pull(stream->private_data, &batch);
    *out = (struct ArrowArray){0};
    if (batch.length)
        hl_column_export(&batch, out);
    return status == HL_OK ? 0 : EIO;
}

static const char *get_last_error(struct ArrowArrayStream *stream)
{
    const exported *state = stream->private_data;
    return state->failure.status == HL_OK ? NULL : state->failure.message;
}

static void release(struct ArrowArrayStream *stream)
{
    exported *state = stream->private_data;
    if (state->source.free)
        state->source.free(state->source.context);
    hl_field_free(&state->schema);
    free(state);
    stream->release = NULL;
}

void hl_stream_export(const hl_field *schema, hl_batch_source source, struct ArrowArrayStream *out)
{
    exported *state = hl_new(exported);
    state->schema = hl_field_copy(schema);
    state->source = source;
    *out = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release, state};
}

/* NULL if the stream was made elsewhere. */
static exported *own_state(const struct ArrowArrayStream *stream)
{
    return stream->get_next == get_next ? stream->private_data : NULL;
}

void hl_stream_failure(struct ArrowArrayStream *stream, int code, hl_error *err)
{
    const exported *own = own_state(stream);
    if (own) {
        *err = own->failure;
        return;
    }
    const char *reason = stream->get_last_error(stream);
    hl_error_set(err, HL_IO, "the stream of rows failed: %s", reason ? reason : strerror(code));
}

static hl_status fail_foreign(hl_stream_reader *reader, int code, hl_error *err)
{
    hl_stream_failure(&reader->stream, code, err);
    return HL_IO;
}

/* Each slice is sized by the one before, so that it stays in a core's cache. */
static hl_status next_of_foreign(hl_stream_reader *reader, hl_batch *out, hl_error *err)
{
    struct ArrowArray array = {0};
    while (!reader->slices.rows_left) { /* In Arrow, an empty batch is not the end. */
        hl_arrow_slices_free(&reader->slices);
        int code = reader->stream.get_next(&reader->stream, &array);
        if (code != 0)
            return fail_foreign(reader, code, err);
        if (!array.release)
            return HL_OK;
        hl_arrow_slices_start(&reader->slices, &array);
    }
    hl_arrow_slices_next(&reader->slices, reader->slice_rows, &array);
    hl_status status = hl_column_import(&array, &reader->arrow_schema, out, err);
    if (status == HL_OK && out->null_count)
        return hl_fail(err, HL_BAD_INPUT, "the stream holds a null in place of a row");
    reader->slice_rows = HL_MIN(HL_BATCH_ROWS, 1 + out->length * SLICE_BYTES / (hl_column_bytes(out) + 1));
    return status;
}

static hl_status check_names_differ(const hl_field *parent, hl_error *err)
{
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < parent->child_count; i++) {
        const hl_field *child = &parent->children[i];
        status = hl_field_child(parent, child->name) == child
                     ? check_names_differ(child, err)
                     : hl_fail(err, HL_BAD_INPUT, "the rows have two fields called %s", child->name);
    }
    return status;
}

hl_status hl_stream_reader_open(struct ArrowArrayStream *stream, hl_stream_reader *out, hl_error *err)
{
    *out = (hl_stream_reader){.stream = *stream, .slice_rows = FIRST_SLICE_ROWS};
    if (!stream->release)
        return hl_fail(err, HL_BAD_INPUT, "the stream of rows has been released or read already");
    stream->release = NULL;
    const exported *own = own_state(&out->stream);
    if (own) {
        out->schema = hl_field_copy(&own->schema);
        return HL_OK;
    }
    int code = out->stream.get_schema(&out->stream, &out->arrow_schema);
    if (code != 0)
        return fail_foreign(out, code, err);
    hl_status status = hl_field_import(&out->arrow_schema, &out->schema, err);
    if (status == HL_OK && out->schema.type != HL_TYPE_STRUCT)
        return hl_fail(err, HL_BAD_INPUT, "the stream holds values of type %s, not rows",
                       hl_type_name(out->schema.type));
    return status == HL_OK ? check_names_differ(&out->schema, err) : status;
}

hl_status hl_stream_reader_next(hl_stream_reader *reader, hl_batch *out, hl_error *err)
{
    hl_column_free(out);
    exported *own = own_state(&reader->stream);
    if (own) {
        hl_status status = pull(own, out);
        if (status != HL_OK)
            *err = own->failure;
        return status;
    }
    return next_of_foreign(reader, out, err);
}

void hl_stream_reader_free(hl_stream_reader *reader)
{
    hl_arrow_slices_free(&reader->slices);
    hl_field_free(&reader->schema);
    if (reader->arrow_schema.release)
        reader->arrow_schema.release(&reader->arrow_schema);
    if (reader->stream.release)
        reader->stream.release(&reader->stream);
}
