#ifndef HL_FORMAT_PARQUET_H
#define HL_FORMAT_PARQUET_H

/* Parquet files, in the one dialect that every Java Hudi release can merge: fixed-length decimals, three-level lists.
 * A reader or writer is used by one thread at a time, and starts no threads. A reader's errors name the file; a
 * writer knows no name, so only those of its output do. */

#ifdef __cplusplus
extern "C" {
#endif

#include "base/pool.h"
#include "base/properties.h"
#include "columns/predicate.h"
#include "storage/storage.h"

typedef struct hl_parquet_reader hl_parquet_reader;

/* Reads the footer. Borrows `input`, which must outlive the reader. */
HL_MUST_USE hl_status hl_parquet_reader_open(hl_input *input, hl_parquet_reader **out, hl_error *err);

/* From the physical schema. Borrowed. A column of a type that we lack is left out; wanting it is HL_UNSUPPORTED. */
const hl_field *hl_parquet_reader_schema(const hl_parquet_reader *reader);

/* Borrowed; `data` is NULL if the footer has no such key. */
hl_view hl_parquet_reader_footer(const hl_parquet_reader *reader, const char *key);

size_t hl_parquet_reader_rows(const hl_parquet_reader *reader);
size_t hl_parquet_reader_groups(const hl_parquet_reader *reader);
size_t hl_parquet_reader_group_rows(const hl_parquet_reader *reader, size_t group);

/* The rows of a group from `first` to before `end`. */
typedef struct hl_row_span {
    size_t first;
    size_t end;
} hl_row_span;

/* No row outside the result meets all the predicates; it is zeroed if none can. It goes by the statistics, and for an
 * equality with a few values it then reads that one column. */
hl_row_span hl_parquet_reader_find(const hl_parquet_reader *reader, size_t group, const hl_predicate *predicates,
                                   size_t count);

/* Appends the statistics of a top-level string column in one row group; false if it has none. */
bool hl_parquet_reader_text_bounds(const hl_parquet_reader *reader, size_t group, const char *column, hl_buf *min,
                                   hl_buf *max);

/* Starts on one row group, as the schema `wanted` (see hl_column_convert), reading only those columns; with none,
 * batches still have their length. Borrows `wanted` until the next start. Memory does not grow with the group's size.
 */
HL_MUST_USE hl_status hl_parquet_reader_start(hl_parquet_reader *reader, size_t group, const hl_field *wanted,
                                              hl_error *err);

/* The same for some of its rows. */
HL_MUST_USE hl_status hl_parquet_reader_start_span(hl_parquet_reader *reader, size_t group, hl_row_span span,
                                                   const hl_field *wanted, hl_error *err);

/* Replaces *out, freeing what it held, by the group's next rows; none at its end. The batch may outlive the reader. */
HL_MUST_USE hl_status hl_parquet_reader_next(hl_parquet_reader *reader, hl_batch *out, hl_error *err);

/* Accepts NULL. */
void hl_parquet_reader_free(hl_parquet_reader *reader);

/* Files of one schema and codec pass on what they have learnt of their columns, and their working memory. Threads may
 * share one. */
typedef struct hl_parquet_series hl_parquet_series;

hl_parquet_series *hl_parquet_series_new(void);

/* Frees the working memory, a megabyte or two for each thread, where no file will follow soon. Accepts NULL. */
void hl_parquet_series_rest(hl_parquet_series *series);

/* Accepts NULL. */
void hl_parquet_series_free(hl_parquet_series *series);

typedef struct hl_parquet_settings {
    const char *codec;         /* zstd, snappy, gzip, lz4 or none. */
    size_t row_group_bytes;    /* About the most that the writer holds in memory. */
    hl_pool *pool;             /* May be NULL. Its idle threads help to encode; the file is the same. */
    hl_parquet_series *series; /* May be NULL. */
    size_t expected_rows;      /* 0 if unknown. */
} hl_parquet_settings;

typedef struct hl_parquet_writer hl_parquet_writer;

/* Borrows `output` and `schema`, which must outlive the writer. Encodings are chosen per column from the first rows. */
HL_MUST_USE hl_status hl_parquet_writer_open(hl_output *output, const hl_field *schema,
                                             const hl_parquet_settings *settings, hl_parquet_writer **out,
                                             hl_error *err);

/* Before the first rows: this top-level string column holds `prefix` and each row's number in the file, from 0,
 * whatever the batches have in its place. */
void hl_parquet_writer_number_rows(hl_parquet_writer *writer, size_t column, const char *prefix);

/* Borrows `rows`. A string column of length 1 stands for that value in every row, as three of Hudi's meta columns do.
 * A null in a required field, or a decimal past its precision, is HL_BAD_INPUT. Any failure is final. */
HL_MUST_USE hl_status hl_parquet_writer_add(hl_parquet_writer *writer, const hl_batch *rows, hl_error *err);

/* Writes what is left, and the footer with the keys of `footer`, which may be NULL. The caller finishes the output. */
HL_MUST_USE hl_status hl_parquet_writer_finish(hl_parquet_writer *writer, const hl_properties *footer, hl_error *err);

/* Accepts NULL. */
void hl_parquet_writer_free(hl_parquet_writer *writer);

#ifdef __cplusplus
}
#endif

#endif
