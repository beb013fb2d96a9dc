/* Parquet files, Avro files and streams of rows, which bring their own schema. */

#include "format/avro_file.h"
#include "format/parquet.h"
#include "stream/load/source.h"

typedef struct typed_source {
    hl_file_source source;
    const hl_load_file *file;
    hl_input *input;
    hl_avro_file *avro;
    hl_parquet_reader *parquet;
    size_t next_group;
    uint64_t rows_read;
} typed_source;

static hl_status next_of_parquet(typed_source *self, hl_batch *out, hl_error *err)
{
    hl_column_free(out);
    hl_status status = self->next_group ? hl_parquet_reader_next(self->parquet, out, err) : HL_OK;
    while (status == HL_OK && !out->length && self->next_group < hl_parquet_reader_groups(self->parquet)) {
        status = hl_parquet_reader_start(self->parquet, self->next_group++, &self->file->schema, err);
        if (status == HL_OK)
            status = hl_parquet_reader_next(self->parquet, out, err);
    }
    return status;
}

static hl_status next(hl_file_source *source, hl_file_chunk *chunk, hl_error *err)
{
    typed_source *self = (typed_source *)source;
    hl_batch *rows = &chunk->rows;
    hl_status status = self->file->rows ? hl_stream_reader_next(self->file->rows, rows, err)
                       : self->avro     ? hl_avro_file_next(self->avro, rows, err)
                                        : next_of_parquet(self, rows, err);
    if (status != HL_OK)
        return status;
    for (size_t i = 0; i < rows->length; i++)
        hl_vec_push(&chunk->places, ++self->rows_read);
    chunk->records = (hl_records){.count = rows->length, .rows = rows, .schema = &self->file->schema};
    if (self->input)
        source->fraction_read =
            self->avro ? (double)hl_avro_file_offset(self->avro) / (double)self->input->size
                       : (double)self->rows_read / (double)HL_MAX(hl_parquet_reader_rows(self->parquet), 1);
    return HL_OK;
}

static void free_source(hl_file_source *source)
{
    typed_source *self = (typed_source *)source;
    hl_avro_file_free(self->avro);
    hl_parquet_reader_free(self->parquet);
    hl_input_close(self->input);
    free(self);
}

hl_status hl_typed_source_open(hl_load_file *file, hl_file_source **out, hl_error *err)
{
    typed_source *self = hl_new(typed_source);
    *self = (typed_source){.source = {next, free_source}, .file = file};
    *out = &self->source;
    if (file->rows) {
        hl_field_free(&file->schema);
        file->schema = hl_field_copy(&file->rows->schema);
        return HL_OK;
    }
    hl_status status = hl_load_file_open_input(file, &self->input, err);
    if (status == HL_OK)
        status = file->format == HL_FILE_AVRO ? hl_avro_file_open(self->input, &self->avro, err)
                                              : hl_parquet_reader_open(self->input, &self->parquet, err);
    if (status != HL_OK)
        return status;
    hl_field_free(&file->schema);
    file->schema =
        hl_field_copy(self->avro ? hl_avro_file_schema(self->avro) : hl_parquet_reader_schema(self->parquet));
    return HL_OK;
}
