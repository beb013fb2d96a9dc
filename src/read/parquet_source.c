#include "format/parquet.h"
#include "read/file_sources.h"

typedef struct parquet_source {
    hl_record_source source;
    hl_input *input;
    hl_parquet_reader *reader;
    const hl_predicate *predicates;
    size_t predicate_count;
    size_t part;
    size_t part_count;

    const hl_field *wanted;
    const uint8_t *marks;
    size_t next_group;
    size_t next_row;
    size_t span_end; /* In rows of the file, like the next. */
    size_t group_end;
    hl_row_numbers kept;
} parquet_source;

static hl_status start(hl_record_source *source, const hl_field *wanted, const uint8_t *marks, hl_error *err)
{
    (void)err;
    parquet_source *self = (parquet_source *)source;
    self->wanted = wanted;
    self->marks = marks;
    self->next_group = self->next_row = self->span_end = self->group_end = 0;
    return HL_OK;
}

/* Leaves `next_row` at `span_end` if no group is left. */
static hl_status start_next_group(parquet_source *self, hl_error *err)
{
    while (self->next_group < hl_parquet_reader_groups(self->reader)) {
        const size_t group = self->next_group++;
        const size_t rows = hl_parquet_reader_group_rows(self->reader, group);
        const size_t start = self->group_end;
        if (rows > self->source.count - start)
            return hl_fail(err, HL_CORRUPT, "%s has more rows in its row groups than its footer says",
                           self->input->location);
        self->group_end += rows;
        if (group % self->part_count != self->part || (self->marks && !hl_marks_keep_any(self->marks + start, rows)))
            continue;
        const hl_row_span span = hl_parquet_reader_find(self->reader, group, self->predicates, self->predicate_count);
        self->next_row = start + span.first;
        self->span_end = start + span.end;
        if (span.end)
            return hl_parquet_reader_start_span(self->reader, group, span, self->wanted, err);
    }
    return HL_OK;
}

static hl_status next(hl_record_source *source, hl_batch *out, hl_error *err)
{
    parquet_source *self = (parquet_source *)source;
    hl_column_free(out);
    while (out->length == 0) {
        hl_status status = self->next_row == self->span_end ? start_next_group(self, err) : HL_OK;
        if (status != HL_OK || self->next_row == self->span_end)
            return status;
        status = hl_parquet_reader_next(self->reader, out, err);
        if (status != HL_OK)
            return status;
        size_t rows = out->length;
        if (rows == 0 || rows > self->span_end - self->next_row)
            return hl_fail(err, HL_CORRUPT, "a row group of %s does not hold as many rows as its footer says",
                           self->input->location);
        if (self->marks) {
            hl_marks_select(self->marks + self->next_row, rows, HL_MARK_KEEP, &self->kept);
            if (self->kept.count < rows)
                hl_column_keep_rows(out, self->kept.items, self->kept.count);
        }
        self->next_row += rows;
    }
    return HL_OK;
}

static void destroy(hl_record_source *source)
{
    parquet_source *self = (parquet_source *)source;
    hl_parquet_reader_free(self->reader);
    hl_input_close(self->input);
    hl_vec_free(&self->kept);
    free(self);
}

hl_status hl_parquet_source_open(hl_input *input, hl_record_source **out, hl_error *err)
{
    parquet_source *self = hl_new(parquet_source);
    *self =
        (parquet_source){.source = {.start = start, .next = next, .destroy = destroy}, .input = input, .part_count = 1};
    *out = NULL;
    hl_status status = hl_parquet_reader_open(input, &self->reader, err);
    if (status != HL_OK) {
        destroy(&self->source);
        return status;
    }
    self->source.count = hl_parquet_reader_rows(self->reader);
    *out = &self->source;
    return HL_OK;
}

const hl_parquet_reader *hl_parquet_source_reader(const hl_record_source *source)
{
    return ((const parquet_source *)source)->reader;
}

void hl_parquet_source_narrow(hl_record_source *source, const hl_predicate *predicates, size_t count, size_t part,
                              size_t part_count)
{
    parquet_source *self = (parquet_source *)source;
    self->predicates = predicates;
    self->predicate_count = count;
    self->part = part;
    self->part_count = HL_MAX(part_count, 1);
}
