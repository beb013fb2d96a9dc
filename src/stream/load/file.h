#ifndef HL_STREAM_LOAD_FILE_H
#define HL_STREAM_LOAD_FILE_H

/* One of the files that `write` was given. It may be read several times, and is open only meanwhile. */

#include "base/local_file.h"
#include "columns/batch_stream.h"
#include "storage/storage.h"

typedef enum hl_file_format {
    HL_FILE_JSON,
    HL_FILE_CSV,
    HL_FILE_TSV,
    HL_FILE_PARQUET,
    HL_FILE_AVRO,
    HL_FILE_ROWS,      /* Not a file, but a stream that a program gave. */
    HL_FILE_DELIMITED, /* These three have a message on each line. */
    HL_FILE_TEXT,
    HL_FILE_DEAD_LETTERS,
} hl_file_format;

typedef struct hl_load_file {
    const char *path; /* NULL for standard input. */
    const char *name; /* For messages. */
    hl_file_format format;
    bool is_pipe;
    uint64_t size;   /* 0 for a pipe. */
    hl_spill copy;   /* If open, it is read instead. */
    bool is_decoded; /* It, or the copy, is known to be plain UTF-8. */
    bool has_total_row;
    hl_field schema;        /* Of a file that has columns, once it has been opened. */
    hl_stream_reader *rows; /* Borrowed; only for HL_FILE_ROWS. */
} hl_load_file;

/* Checks that it is there. Borrows `path`, where `-` is standard input. The caller frees `out` either way. */
HL_MUST_USE hl_status hl_load_file_init(const char *path, const hl_options *options, hl_load_file *out, hl_error *err);
void hl_load_file_free(hl_load_file *file);

static inline bool hl_load_file_is_typed(const hl_load_file *file)
{
    return file->format == HL_FILE_PARQUET || file->format == HL_FILE_AVRO || file->format == HL_FILE_ROWS;
}

static inline bool hl_load_file_has_lines(const hl_load_file *file)
{
    return file->format >= HL_FILE_DELIMITED;
}

/* Copies a pipe to the disk, so that it can be read twice or out of order. */
HL_MUST_USE hl_status hl_load_file_keep(hl_load_file *file, hl_error *err);

/* From the start. The caller closes *fd. */
HL_MUST_USE hl_status hl_load_file_open(const hl_load_file *file, int *fd, hl_error *err);

/* The caller closes *out. */
HL_MUST_USE hl_status hl_load_file_open_input(hl_load_file *file, hl_input **out, hl_error *err);

/* Appends `most` bytes, or fewer at the end. */
HL_MUST_USE hl_status hl_load_file_read(int fd, size_t most, hl_buf *out, hl_error *err);

#endif
