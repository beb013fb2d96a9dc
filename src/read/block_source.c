/* The data blocks of log files. A block holds no buffers except while it is being read. */

#include <inttypes.h>
#include <strings.h>

#include "format/avro.h"
#include "read/file_sources.h"
#include "storage/overlap.h"
#include "table/schema.h"

typedef struct block_source {
    hl_record_source source;
    hl_open_log *log;
    const hl_log_file *file;
    const hl_log_block *block;
    hl_field partial;

    hl_record_source *parquet; /* Either this, */
    hl_log_records *records;   /* or all of these. */
    hl_avro_decoder *decoder;
    const hl_field *wanted;
    const uint8_t *marks;
    size_t next_record;
    hl_row_numbers kept;
    HL_VEC(hl_view) chosen;
} block_source;

hl_status hl_open_log_switch(hl_open_log *log, const hl_log_file *file, hl_error *err)
{
    if (log->input && log->file == file)
        return HL_OK;
    hl_input_close(log->input);
    log->file = file;
    return hl_storage_open_data(log->storage, file->path, file->size, &log->input, err);
}

static void stop(block_source *self)
{
    if (self->parquet)
        self->parquet->destroy(self->parquet);
    hl_log_records_free(self->records);
    hl_avro_decoder_free(self->decoder);
    hl_vec_free(&self->kept);
    hl_vec_free(&self->chosen);
    self->parquet = NULL;
    self->records = NULL;
    self->decoder = NULL;
}

static hl_status open_content(block_source *self, hl_error *err)
{
    stop(self);
    hl_status status = hl_open_log_switch(self->log, self->file, err);
    if (status != HL_OK)
        return status;
    if (self->block->type != HL_BLOCK_PARQUET)
        return hl_log_records_open(self->log->input, self->block, &self->records, err);
    hl_input *content = hl_input_of_range(self->log->input, self->block->content_offset, self->block->content_size);
    return hl_parquet_source_open(content, &self->parquet, err);
}

static hl_status in_block(const block_source *self, hl_status status, hl_error *err)
{
    if (status != HL_OK)
        hl_error_add_context(err, "the block at byte %" PRIu64 " of %s/%s", self->block->offset,
                             self->log->storage->location, self->file->path);
    return status;
}

static hl_status start(hl_record_source *source, const hl_field *wanted, const uint8_t *marks, hl_error *err)
{
    block_source *self = (block_source *)source;
    self->wanted = wanted;
    self->marks = marks;
    self->next_record = 0;
    hl_status status = open_content(self, err);
    if (status != HL_OK)
        return status;
    if (self->parquet)
        return self->parquet->start(self->parquet, wanted, marks, err);
    hl_view schema = hl_view_of(self->block->headers[HL_HEADER_SCHEMA]);
    return in_block(self, hl_avro_decoder_new(schema, wanted, &self->decoder, err), err);
}

/* An HFile holds each record's key beside it, and may leave it blank inside. */
static void restore_keys(const block_source *self, const hl_record_run *run, const char *name, hl_batch *rows)
{
    ptrdiff_t index = hl_field_index(self->wanted, name);
    if (index < 0 || rows->children[index].type != HL_TYPE_STRING)
        return;
    hl_column *stored = &rows->children[index];
    hl_column restored = hl_column_of(HL_TYPE_STRING);
    for (size_t row = 0; row < rows->length; row++) {
        bool is_blank = hl_column_is_null(stored, row) || hl_column_view(stored, row).size == 0;
        size_t record = self->marks ? self->kept.items[row] : row;
        hl_column_append_view(&restored, is_blank ? run->keys[record] : hl_column_view(stored, row));
    }
    hl_column_free(stored);
    *stored = restored;
}

static hl_status decode_run(block_source *self, const hl_record_run *run, hl_batch *out, hl_error *err)
{
    const hl_view *records = run->records;
    size_t count = run->count;
    if (count > self->source.count - self->next_record)
        return hl_fail(err, HL_CORRUPT, "it holds more records than it says");
    if (self->marks) {
        hl_marks_select(self->marks + self->next_record, count, HL_MARK_KEEP, &self->kept);
        hl_vec_reserve(&self->chosen, self->kept.count);
        for (size_t i = 0; i < self->kept.count; i++)
            self->chosen.items[i] = records[self->kept.items[i]];
        records = self->chosen.items;
        count = self->kept.count;
    }
    self->next_record += run->count;
    hl_status status = hl_avro_decode(self->decoder, records, count, out, err);
    if (status == HL_OK && run->keys) {
        restore_keys(self, run, "key", out);
        restore_keys(self, run, hl_meta_names[HL_META_RECORD_KEY], out);
    }
    return status;
}

static hl_status next_decoded(block_source *self, hl_batch *out, hl_error *err)
{
    hl_record_run run;
    do {
        hl_status status = hl_log_records_next(self->records, &run, err);
        if (status == HL_OK && run.count)
            status = in_block(self, decode_run(self, &run, out, err), err); /* It reuses the memory of `out`. */
        else
            hl_column_free(out);
        if (status != HL_OK)
            return status;
    } while (run.count && out->length == 0);
    return HL_OK;
}

static hl_status next(hl_record_source *source, hl_batch *out, hl_error *err)
{
    block_source *self = (block_source *)source;
    hl_status status = self->parquet ? self->parquet->next(self->parquet, out, err) : next_decoded(self, out, err);
    if (status != HL_OK || out->length == 0)
        stop(self);
    return status;
}

static void destroy(hl_record_source *source)
{
    block_source *self = (block_source *)source;
    stop(self);
    hl_field_free(&self->partial);
    free(self);
}

static hl_status describe(block_source *self, hl_error *err)
{
    const char *schema = self->block->headers[HL_HEADER_SCHEMA];
    const char *is_partial = self->block->headers[HL_HEADER_IS_PARTIAL];
    if (!schema)
        return in_block(self, hl_fail(err, HL_CORRUPT, "it has no schema"), err);
    hl_status status = open_content(self, err);
    if (status != HL_OK)
        return status;
    self->source.count = self->parquet ? self->parquet->count : hl_log_records_total(self->records);
    stop(self);
    if (!is_partial || strcasecmp(is_partial, "true") != 0)
        return HL_OK;
    self->source.partial = &self->partial;
    return in_block(self, hl_avro_schema_parse(hl_view_of(schema), &self->partial, err), err);
}

hl_status hl_block_source_open(hl_open_log *log, const hl_log_file *file, const hl_log_block *block,
                               hl_record_source **out, hl_error *err)
{
    block_source *self = hl_new(block_source);
    *self = (block_source){
        .source = {.start = start, .next = next, .destroy = destroy}, .log = log, .file = file, .block = block};
    hl_status status = describe(self, err);
    if (status != HL_OK)
        destroy(&self->source);
    *out = status == HL_OK ? &self->source : NULL;
    return status;
}
