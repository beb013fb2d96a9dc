#ifndef HL_READ_SETTLE_H
#define HL_READ_SETTLE_H

/* Decides which records of a slice survive. As in Java, the changes to a key are folded in order, and the result then
 * meets the base row. */

#include "read/slice_sources.h"

/* What settling found for each record of the base file, or of the changes. */
typedef struct hl_verdicts {
    uint8_t *marks;
    /* Only when rows are combined: a number above 0 that the records of one surviving key share, else 0. Such records
     * do not have HL_MARK_KEEP. */
    uint32_t *chains;
} hl_verdicts;

typedef struct hl_settlement {
    hl_verdicts base; /* Without marks if every row is kept. */
    hl_verdicts changes;
    size_t chain_count; /* One more than the highest chain; 0 when rows are not combined. */
    size_t rows;
    hl_merge_counts counts;
} hl_settlement;

/* Free `out` on failure too. */
HL_MUST_USE hl_status hl_settle(const hl_merge_request *request, hl_slice_sources *sources, hl_settlement *out,
                                hl_error *err);
void hl_settlement_free(hl_settlement *settlement);

#endif
