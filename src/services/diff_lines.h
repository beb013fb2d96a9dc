#ifndef HL_SERVICES_DIFF_LINES_H
#define HL_SERVICES_DIFF_LINES_H

/* The rows of two tables as sorted text, which is equal where the rows are. A row's text is its key as a JSON object,
 * and then each compared column as JSON; every part ends with a newline. Without a key, the first part is empty. */

#include "hoodlet/options.h"
#include "write/sorter.h"

/* It must not move once it is filled. */
typedef struct hl_diff_lines {
    hl_names columns;
    hl_sorter *sorted[2]; /* Of batches with one column. */
    hl_field schema;
    hl_field_paths order;
} hl_diff_lines;

/* Reads both tables. The caller frees `out`, even on failure. */
HL_MUST_USE hl_status hl_diff_lines_read(const char *const locations[2], const hl_options *options, hl_diff_lines *out,
                                         hl_error *err);
void hl_diff_lines_free(hl_diff_lines *lines);

#endif
