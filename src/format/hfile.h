#ifndef HL_FORMAT_HFILE_H
#define HL_FORMAT_HFILE_H

/* Reading an HFile of version 3 from its first cell to its last, whether HBase's writer made it or Hudi's own. */

#include "storage/storage.h"

/* Used by one thread at a time. */
typedef struct hl_hfile hl_hfile;

/* In the order of their keys, and borrowed until the next call. */
typedef struct hl_hfile_cells {
    const hl_view *keys;
    const hl_view *values;
    size_t count; /* At most HL_BATCH_ROWS; 0 at the end. */
} hl_hfile_cells;

/* Borrows `file`. The caller owns *out, which is NULL on failure. */
HL_MUST_USE hl_status hl_hfile_open(hl_input *file, hl_hfile **out, hl_error *err);
size_t hl_hfile_count(const hl_hfile *hfile);
HL_MUST_USE hl_status hl_hfile_next(hl_hfile *hfile, hl_hfile_cells *out, hl_error *err);

/* Accepts NULL. */
void hl_hfile_free(hl_hfile *hfile);

#endif
