#ifndef HL_STREAM_KAFKA_FETCH_GAUGE_H
#define HL_STREAM_KAFKA_FETCH_GAUGE_H

/* Chooses how many bytes to fetch at once. librdkafka unpacks a whole reply before it looks at its limits, and a
 * well-compressed megabyte can take hundreds, so fetches start small and follow the growth that is seen. */

#include <stddef.h>
#include <stdint.h>

/* Running totals. */
typedef struct hl_fetch_totals {
    uint64_t replies;
    uint64_t wire_bytes;
    uint64_t memory_bytes; /* Of the messages in those replies. */
} hl_fetch_totals;

typedef struct hl_fetch_gauge {
    size_t allowance;   /* The memory that one reply may take. */
    size_t fetch_bytes; /* What to ask for. */
    hl_fetch_totals seen;
    size_t votes_to_grow; /* Judgements in a row that were for larger fetches. */
    size_t votes_needed;  /* Rises with each shrinking, so that the size settles. */
} hl_fetch_gauge;

hl_fetch_gauge hl_fetch_gauge_make(size_t allowance);

/* May change `fetch_bytes`; totals then count from zero again. */
void hl_fetch_gauge_update(hl_fetch_gauge *gauge, hl_fetch_totals totals);

#endif
