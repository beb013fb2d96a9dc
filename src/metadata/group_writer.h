#ifndef HL_METADATA_GROUP_WRITER_H
#define HL_METADATA_GROUP_WRITER_H

/* The files that one instant gives to file groups of the metadata table: a base file or a log for each. */

#include "columns/column.h"
#include "format/hfile_writer.h"
#include "metadata/editor.h"
#include "storage/overlap.h"

typedef struct hl_group_file {
    hl_file_slice *slice; /* Borrowed. */
    char *name;
    hl_write_stat stat;
} hl_group_file;

/* A zeroed one with `editor` and `instant` set is ready. */
typedef struct hl_group_files {
    hl_metadata_editor *editor;
    hl_instant instant;
    HL_VEC(hl_group_file) files;
    hl_uploads uploads;
} hl_group_files;

void hl_group_files_add(hl_group_files *files, hl_file_slice *slice, bool as_log);

/* Commit metadata of the files as they are so far. The caller owns the result. */
json_t *hl_group_files_describe(const hl_group_files *files, const char *operation);

/* Given the `status` of writing them all, completes the instant and moves the files into their slices. It frees what
 * `files` holds either way. */
HL_MUST_USE hl_status hl_group_files_end(hl_group_files *files, const char *operation, hl_status status, hl_error *err);

/* Writes one of the files, on any thread. It must not move once it is open, and a zeroed one is safe to free. */
typedef struct hl_group_writer {
    hl_group_files *files;
    hl_group_file *file;
    hl_output *output;
    hl_hfile_writer *hfile;
    /* A log is written a block at a time. */
    hl_buf content;
    hl_output *content_output;
    hl_column removed_keys;
} hl_group_writer;

/* `count` is about how many records a base file will hold. */
HL_MUST_USE hl_status hl_group_writer_open(hl_group_writer *writer, hl_group_files *files, size_t number, size_t count,
                                           hl_error *err);

/* Keys rise. Only a log can remove one. */
HL_MUST_USE hl_status hl_group_writer_put(hl_group_writer *writer, hl_view key, hl_view record, hl_error *err);
HL_MUST_USE hl_status hl_group_writer_remove(hl_group_writer *writer, hl_view key, hl_error *err);

HL_MUST_USE hl_status hl_group_writer_finish(hl_group_writer *writer, hl_error *err);
void hl_group_writer_free(hl_group_writer *writer);

#endif
