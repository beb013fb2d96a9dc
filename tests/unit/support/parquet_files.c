#include "support/parquet_files.h"

#include "support/check.h"

hl_buf parquet_of(const hl_field *schema, const hl_batch *batches, size_t count, hl_parquet_settings settings)
{
    hl_buf bytes = {0};
    hl_output *output = hl_output_to_buf(&bytes);
    hl_parquet_writer *writer = NULL;
    hl_properties footer = {0};
    hl_properties_set(&footer, "note", "kept");
    assert_ok(hl_parquet_writer_open(output, schema, &settings, &writer, &test_err));
    for (size_t i = 0; i < count; i++)
        assert_ok(hl_parquet_writer_add(writer, &batches[i], &test_err));
    assert_ok(hl_parquet_writer_finish(writer, &footer, &test_err));
    hl_parquet_writer_free(writer);
    hl_output_close(output);
    hl_properties_free(&footer);
    return bytes;
}

parquet_file parquet_open(const hl_buf *bytes)
{
    parquet_file file = {hl_input_of_bytes(hl_buf_view(bytes), "rows.parquet")};
    assert_ok(hl_parquet_reader_open(file.input, &file.reader, &test_err));
    return file;
}

void parquet_close(parquet_file *file)
{
    hl_parquet_reader_free(file->reader);
    hl_input_close(file->input);
}

hl_status parquet_read(hl_view bytes, const hl_field *wanted, hl_batch *out)
{
    parquet_file file = {hl_input_of_bytes(bytes, "rows.parquet")};
    hl_batch batch = {0};
    *out = hl_column_make(wanted);
    hl_status status = hl_parquet_reader_open(file.input, &file.reader, &test_err);
    for (size_t group = 0; status == HL_OK && group < hl_parquet_reader_groups(file.reader); group++) {
        status = hl_parquet_reader_start(file.reader, group, wanted, &test_err);
        while (status == HL_OK && (status = hl_parquet_reader_next(file.reader, &batch, &test_err)) == HL_OK &&
               batch.length) {
            assert_true(batch.length <= HL_BATCH_ROWS);
            hl_column_append_range(out, &batch, 0, batch.length);
        }
    }
    parquet_close(&file);
    hl_column_free(&batch); /* After the reader, which it may outlive. */
    return status;
}
