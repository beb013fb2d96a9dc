#ifndef HL_FORMAT_HFILE_H
#define HL_FORMAT_HFILE_H

/* Reading an HFile of version 3, whether HBase's writer made it, Hudi's own or ours. */

#include "storage/storage.h"

/* Used by one thread at a time. */
typedef struct hl_hfile hl_hfile;

/* In the order of their keys, and borrowed until the next hl_hfile_next or hl_hfile_seek. */
typedef struct hl_hfile_cells {
    const hl_view *keys;
    const hl_view *values;
    size_t count; /* At most HL_BATCH_ROWS; 0 at the end. */
} hl_hfile_cells;

/* Reads only the trailer. Borrows `file`. The caller owns *out, which is NULL on failure. */
HL_MUST_USE hl_status hl_hfile_open(hl_input *file, hl_hfile **out, hl_error *err);
size_t hl_hfile_count(const hl_hfile *hfile);

/* Appends the value that the file info has under `name`, such as "schema". HL_CORRUPT if it has none. */
HL_MUST_USE hl_status hl_hfile_read_info(hl_hfile *hfile, const char *name, hl_buf *out, hl_error *err);

HL_MUST_USE hl_status hl_hfile_next(hl_hfile *hfile, hl_hfile_cells *out, hl_error *err);

/* Makes hl_hfile_next go on from the first key that is not below `key`, forwards or backwards. It reads one block for
 * each level of the index and one of data, and none that the last seek read. */
HL_MUST_USE hl_status hl_hfile_seek(hl_hfile *hfile, hl_view key, hl_error *err);

/* Where `key` is, or would be, among keys in an HFile's order. */
size_t hl_views_count_below(const hl_view *sorted, size_t count, hl_view key);

/* Accepts NULL. */
void hl_hfile_free(hl_hfile *hfile);

#endif
