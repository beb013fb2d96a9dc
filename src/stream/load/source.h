#ifndef HL_STREAM_LOAD_SOURCE_H
#define HL_STREAM_LOAD_SOURCE_H

/* The records of one file, a chunk at a time. One thread at a time reads; a chunk, once filled, is independent of its
 * source. Errors name the line, and leave naming the file to the caller. */

#include "base/runtime.h"
#include "decode/records.h"
#include "sql/engine.h"
#include "stream/load/file.h"
#include "stream/message.h"

/* A zeroed one is empty. It keeps its memory from one use to the next. */
typedef struct hl_file_chunk {
    hl_records records; /* Borrows the rest. */
    const hl_load_file *file;
    HL_VEC(uint64_t) places; /* The line of each record, or in a typed file its row; from 1. */
    hl_buf text;
    HL_VEC(hl_view) messages;
    HL_VEC(hl_origin) origins; /* Of dead letters. */
    hl_batch rows;
} hl_file_chunk;

void hl_file_chunk_free(hl_file_chunk *chunk);

/* What the sources of one run share. */
typedef struct hl_source_settings {
    const hl_options *options;
    const hl_runtime *runtime;
    size_t most_records; /* In a chunk of JSON. */
    hl_names columns;    /* The names that a CSV header is matched with. Sources add the new ones that they find. */
    bool has_schema;     /* `columns` began as those of a schema, not just as the keys. */
    hl_engine *engine;   /* Opened for the first CSV file. */
} hl_source_settings;

typedef struct hl_file_source {
    /* `chunk` is empty, and stays so only at the end. */
    hl_status (*next)(struct hl_file_source *self, hl_file_chunk *chunk, hl_error *err);
    void (*free)(struct hl_file_source *self);
    double fraction_read;
} hl_file_source;

/* These borrow `file` and `settings`, and set the schema of a file that has columns. The caller frees *out, on failure
 * too. */
HL_MUST_USE hl_status hl_json_source_open(hl_load_file *file, hl_source_settings *settings, hl_file_source **out,
                                          hl_error *err);
HL_MUST_USE hl_status hl_csv_source_open(hl_load_file *file, hl_source_settings *settings, hl_file_source **out,
                                         hl_error *err);
HL_MUST_USE hl_status hl_line_source_open(hl_load_file *file, hl_source_settings *settings, hl_file_source **out,
                                          hl_error *err);
HL_MUST_USE hl_status hl_typed_source_open(hl_load_file *file, hl_file_source **out, hl_error *err);

/* The format that the file's first dead letter names, or NULL. The caller owns *out. */
HL_MUST_USE hl_status hl_dead_letters_format(hl_load_file *file, char **out, hl_error *err);

/* The places of CSV records count only lines that are not empty, as DuckDB shows no others. This gives the real line.
 */
uint64_t hl_csv_line_of(const hl_load_file *file, uint64_t place);

#endif
