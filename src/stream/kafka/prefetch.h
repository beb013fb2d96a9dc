#ifndef HL_STREAM_KAFKA_PREFETCH_H
#define HL_STREAM_KAFKA_PREFETCH_H

/* Keeps a fetcher within the source's share of memory: a third for its lanes, half for parked partitions, and the rest
 * for its inbox and the replies on their way. */

#include "base/runtime.h"
#include "stream/kafka/round.h"

typedef struct hl_prefetch {
    hl_fetcher *fetcher; /* NULL until it is needed. */
    hl_round round;
    size_t memory_bytes;
    hl_fetch_limits limits;
    hl_fetch_gauge gauge;
} hl_prefetch;

/* `batch_limit` is 0 for none. */
hl_prefetch hl_prefetch_make(const hl_runtime *runtime, size_t brokers, size_t partitions, size_t batch_limit);

/* Makes sure that there is a fetcher, and that its fetches are of the right size. It may replace the fetcher, so no
 * messages may be lent. */
HL_MUST_USE hl_status hl_prefetch_keep_up(hl_prefetch *prefetch, const hl_properties *settings,
                                          hl_kafka_partitions *partitions, hl_error *err);

/* Forgets what was fetched and not consumed. Call it before the partitions change. */
void hl_prefetch_drop(hl_prefetch *prefetch);

void hl_prefetch_free(hl_prefetch *prefetch);

#endif
