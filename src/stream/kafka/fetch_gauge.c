#include "stream/kafka/fetch_gauge.h"

#include <stdbool.h>

#include "base/memory.h"

#define SMALLEST_FETCH (4 * HL_KIB)
#define FIRST_FETCH (64 * HL_KIB)
#define LARGEST_FETCH HL_MIB /* More is no faster. */
#define REPLIES_TO_JUDGE_BY 4
#define MAX_VOTES_NEEDED 4096

hl_fetch_gauge hl_fetch_gauge_make(size_t allowance)
{
    return (hl_fetch_gauge){.allowance = allowance, .fetch_bytes = FIRST_FETCH, .votes_needed = 1};
}

void hl_fetch_gauge_update(hl_fetch_gauge *gauge, hl_fetch_totals totals)
{
    uint64_t replies = totals.replies - gauge->seen.replies;
    uint64_t wire_bytes = totals.wire_bytes - gauge->seen.wire_bytes;
    /* Part of the total is an estimate, which may go back. */
    uint64_t memory_bytes = totals.memory_bytes - HL_MIN(gauge->seen.memory_bytes, totals.memory_bytes);
    if (!replies || !memory_bytes)
        return;
    if (replies < REPLIES_TO_JUDGE_BY && memory_bytes < 2 * gauge->allowance)
        return;
    gauge->seen = totals;
    /* A trickle says nothing of how a backlog would be packed. */
    if (wire_bytes / replies < gauge->fetch_bytes / 2)
        return;

    double fitting = (double)gauge->allowance * (double)wire_bytes / (double)memory_bytes;
    size_t best = SMALLEST_FETCH;
    while (best < LARGEST_FETCH && (double)best * 2 <= fitting)
        best *= 2;
    /* A change costs a new connection and what was prefetched, so a small one is not worth it. */
    gauge->votes_to_grow = best > 2 * gauge->fetch_bytes ? gauge->votes_to_grow + 1 : 0;
    bool shrinks = 2 * best < gauge->fetch_bytes;
    if (shrinks)
        gauge->votes_needed = HL_MIN(gauge->votes_needed * 16, MAX_VOTES_NEEDED);
    if (shrinks || gauge->votes_to_grow >= gauge->votes_needed)
        *gauge = (hl_fetch_gauge){gauge->allowance, best, .votes_needed = gauge->votes_needed};
}
