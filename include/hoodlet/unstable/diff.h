#ifndef HOODLET_UNSTABLE_DIFF_H
#define HOODLET_UNSTABLE_DIFF_H

/* Comparing the rows of two tables. It changes nothing and takes no lock. */

#include <stdint.h>

#include "hoodlet/arrow.h"
#include "hoodlet/options.h"

/* Counts of rows. */
typedef struct hl_diff_summary {
    uint64_t same;
    uint64_t changed;
    uint64_t only_a;
    uint64_t only_b;
} hl_diff_summary;

/* A row for each difference; docs/switching.md lists the columns, and more may be added. The options `key` and
 * `columns` apply. Both tables have been read when this returns. The caller releases `out`, which is left released on
 * failure. It borrows `summary`, and counts in it as it is read. */
HL_MUST_USE hl_status hl_diff(const char *location_a, const char *location_b, const hl_options *options,
                              struct ArrowArrayStream *out, hl_diff_summary *summary, hl_error *err);

#endif
