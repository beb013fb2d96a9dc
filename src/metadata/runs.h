#ifndef HL_METADATA_RUNS_H
#define HL_METADATA_RUNS_H

/* A file slice of the metadata table as sorted runs of keys: its base file, and each block that counts. Private to the
 * room. */

#include "format/hfile.h"
#include "format/log.h"
#include "metadata/store.h"

typedef struct hl_metadata_run {
    const char *location;
    hl_input *content; /* Of a log's HFile. */
    hl_hfile *hfile;   /* NULL for a delete block. */
    const hl_metadata_decoder *decoder;
    hl_deletes deletes;
    HL_VEC(hl_view) deleted_keys;

    hl_hfile_cells cells; /* The run stands at the first of them, and has ended if there is none. */
} hl_metadata_run;

typedef struct hl_metadata_file {
    hl_input *input;
    hl_buf bytes; /* Of a small file, which then needs no descriptor. */
    hl_log_blocks blocks;
} hl_metadata_file;

/* A zeroed one is safe to free. */
typedef struct hl_metadata_runs {
    hl_metadata_run *items; /* Oldest first. */
    size_t count;
    size_t capacity;
    HL_VEC(hl_metadata_file) files;
} hl_metadata_runs;

/* The runs stand nowhere until they are started or sought. Free `out` on failure too. */
HL_MUST_USE hl_status hl_metadata_runs_open(hl_metadata_store *store, const hl_file_slice *slice, hl_metadata_runs *out,
                                            hl_error *err);

HL_MUST_USE hl_status hl_metadata_run_start(hl_metadata_run *run, hl_error *err);
HL_MUST_USE hl_status hl_metadata_run_seek(hl_metadata_run *run, hl_view key, hl_error *err);
HL_MUST_USE hl_status hl_metadata_run_advance(hl_metadata_run *run, hl_error *err);

void hl_metadata_runs_free(hl_metadata_runs *runs);

#endif
