#ifndef HL_TESTS_PARQUET_FILES_H
#define HL_TESTS_PARQUET_FILES_H

/* Parquet files in memory. */

#include "format/parquet.h"

#define ONE_ZSTD_GROUP ((hl_parquet_settings){"zstd", 64 * HL_MIB})

/* The caller owns the result. */
hl_buf parquet_of(const hl_field *schema, const hl_batch *batches, size_t count, hl_parquet_settings settings);

typedef struct parquet_file {
    hl_input *input;
    hl_parquet_reader *reader;
} parquet_file;

/* Borrows `bytes`. Errors call it "rows.parquet". */
parquet_file parquet_open(const hl_buf *bytes);
void parquet_close(parquet_file *file);

/* All row groups in one batch, which the caller owns even on failure. Errors go to test_err. */
hl_status parquet_read(hl_view bytes, const hl_field *wanted, hl_batch *out);

#endif
