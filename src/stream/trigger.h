#ifndef HL_STREAM_TRIGGER_H
#define HL_STREAM_TRIGGER_H

/* When batches end. As in Spark, the first tick is at once, a batch holds what was there at its tick, up to the limit,
 * and one that overruns the next tick is followed at once. Unlike Spark, reading goes on between ticks. Times are
 * monotonic microseconds. */

#include <stdbool.h>
#include <stdint.h>

typedef struct hl_trigger {
    int64_t interval_us;
    uint64_t limit; /* Messages in a batch; UINT64_MAX for any number. */

    int64_t tick_us;      /* That of the batch in progress. */
    int64_t start_us;     /* Nothing is read for it before then. */
    int64_t last_read_us; /* When it last grew. */
    uint64_t messages;
    uint64_t goal; /* The messages that were there at the tick; UINT64_MAX before it. */
} hl_trigger;

/* `limit` is 0 for none. */
hl_trigger hl_trigger_make(int64_t interval_ms, uint64_t limit, int64_t now_us);

void hl_trigger_count(hl_trigger *trigger, uint64_t messages, int64_t now_us);

static inline bool hl_trigger_is_full(const hl_trigger *trigger)
{
    return trigger->messages == trigger->limit;
}

/* Whether the tick has come and the batch has what it was to get. */
bool hl_trigger_is_due(hl_trigger *trigger, uint64_t lag, int64_t now_us);

/* Begins the next batch; the last one's reading ended at `ended_us`. */
void hl_trigger_advance(hl_trigger *trigger, int64_t ended_us, int64_t now_us);

#endif
