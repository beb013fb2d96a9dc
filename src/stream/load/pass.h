#ifndef HL_STREAM_LOAD_PASS_H
#define HL_STREAM_LOAD_PASS_H

/* One reading of all the files. Chunks are worked on in parallel while the next ones are read, and finished in order.
 */

#include "stream/load/source.h"

/* Chunks in work at once; each has a `lane` below this number to itself from `work` to `finish`. */
size_t hl_pass_lanes(const hl_runtime *runtime);

typedef struct hl_pass {
    hl_load_file *files;
    size_t file_count;
    hl_source_settings *settings;
    bool skips_typed_files;
    void *context;
    hl_status (*work)(void *context, size_t lane, const hl_file_chunk *chunk, hl_error *err); /* Any thread. */
    /* On the caller's thread. `fraction_done` is negative if the size of the input is not known. */
    hl_status (*finish)(void *context, size_t lane, const hl_file_chunk *chunk, double fraction_done, hl_error *err);
} hl_pass;

HL_MUST_USE hl_status hl_pass_run(const hl_pass *pass, hl_error *err);

/* Gives HL_BAD_INPUT, with the file and line of a record in front of `reason`. Any thread. */
HL_MUST_USE hl_status hl_file_chunk_blame(const hl_file_chunk *chunk, size_t record, const char *reason, hl_error *err);

/* Puts the file's name in front of the message, unless it is there. */
void hl_load_file_blame(const hl_load_file *file, hl_error *err);

#endif
