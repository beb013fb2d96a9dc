#ifndef HL_FORMAT_PARQUET_CHUNK_H
#define HL_FORMAT_PARQUET_CHUNK_H

/* Turns one leaf's rows in a row group into the contents of version 1 data pages. libparquet's own column writers
 * treat every level and value singly, even in a constant column; these work a batch at a time. */

#include "format/parquet/dictionary.h"
#include "format/parquet/levels.h"
#include "format/parquet/page.h"

typedef struct hl_chunk {
    const hl_leaf *leaf;
    size_t dictionary_limit; /* In bytes. */
    size_t trial_values;     /* After so many, a dictionary that has hardly met a repeat is given up. */
    hl_dictionary dictionary;
    bool is_plain;         /* The dictionary was given up. */
    bool needs_dictionary; /* A page refers to it. */
    size_t level_count;    /* In the pages that have ended. */
    size_t value_count;
    hl_plain_range range; /* Whole only after hl_chunk_end. */

    /* The open page. */
    hl_levels levels;
    hl_runs indices;
    hl_buf plain;      /* Unless it is empty, it begins with room for a few levels. */
    size_t plain_size; /* What `indices` would take in plain encoding. */
} hl_chunk;

/* Memory that all chunks of a file share. A zeroed one is ready. */
typedef struct hl_chunk_scratch {
    hl_value_rows rows;
    hl_buf values;
} hl_chunk_scratch;

/* Borrows `leaf`. `expected_rows` is 0 if unknown. */
hl_chunk hl_chunk_make(const hl_leaf *leaf, size_t dictionary_limit, size_t expected_rows);

/* Adds `count` rows from `start` to the open page. After a failure the chunk can only be freed. */
HL_MUST_USE hl_status hl_chunk_add(hl_chunk *chunk, const hl_batch *rows, size_t start, size_t count,
                                   hl_chunk_scratch *scratch, hl_error *err);

/* For a top-level string column that gets no other rows: these have no nulls, and no dictionary is tried. */
void hl_chunk_add_distinct(hl_chunk *chunk, const hl_column *strings);

/* For such a column: a page that was made elsewhere. */
void hl_chunk_count_page(hl_chunk *chunk, size_t rows, hl_view min, hl_view max);

static inline size_t hl_chunk_page_levels(const hl_chunk *chunk)
{
    return hl_runs_count(&chunk->levels.definitions);
}

bool hl_chunk_page_is_full(const hl_chunk *chunk);

/* Gives the open page, which is not empty. It holds indices unless `is_plain` is set afterwards. Its bytes are in
 * `scratch` or in the chunk, until either is next used. */
hl_page hl_chunk_end_page(hl_chunk *chunk, hl_buf *scratch);

/* After the last page. */
void hl_chunk_end(hl_chunk *chunk);

size_t hl_chunk_memory(const hl_chunk *chunk);
void hl_chunk_free(hl_chunk *chunk);

#endif
