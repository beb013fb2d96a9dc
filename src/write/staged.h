#ifndef HL_WRITE_STAGED_H
#define HL_WRITE_STAGED_H

/* Data files that another process writes for an instant. They lie among its markers, where no reader looks, until the
 * coordinator puts them in place. So a try that lost, died or came late leaves nothing in the table, and goes with the
 * markers. */

#include "table/commit.h"
#include "write/writer.h"

/* It borrows its strings. `stat.previous` is not set. */
typedef struct hl_staged_file {
    const char *folder;
    hl_write_stat stat;
} hl_staged_file;

typedef HL_VEC(hl_staged_file) hl_staged_files;

/* One try at one part of an instant's work. */
typedef struct hl_stage {
    hl_time time;
    size_t part;
    size_t parts;
    char *folder;  /* From hl_markers_new_folder. */
    json_t *files; /* An array, of what has been written there. */
} hl_stage;

void hl_stage_add_file(const hl_stage *stage, const hl_write_stat *stat);

/* Appends the `files` of a stage, borrowing from both arguments. False if they are not such. */
bool hl_staged_files_read(const json_t *files, const char *folder, hl_staged_files *out);

/* Any thread. Its marker must have been written. */
HL_MUST_USE hl_status hl_staged_file_place(hl_table *table, const hl_staged_file *file, hl_error *err);

/* Of the parts among which a bucket index's file groups are divided, the one that has a partition's first. The
 * following buckets have the following parts. */
size_t hl_first_part_of(const char *partition, size_t parts);

/* hl_writer_commit in three steps. The coordinator requests the instant, during a turn that it keeps to the end. */
HL_MUST_USE hl_status hl_writer_request(hl_writer *writer, hl_instant *out, hl_error *err);

/* A writer of HL_WRITER_PART stores its pending rows. */
HL_MUST_USE hl_status hl_writer_stage(hl_writer *writer, const hl_stage *stage, hl_error *err);

/* The coordinator commits the files of all parts. */
HL_MUST_USE hl_status hl_writer_commit_staged(hl_writer *writer, const hl_instant *instant,
                                              const hl_staged_files *files, const hl_properties *extra,
                                              hl_commit_summary *out, hl_error *err);

#endif
