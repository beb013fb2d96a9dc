#ifndef HL_STREAM_KAFKA_INTAKE_H
#define HL_STREAM_KAFKA_INTAKE_H

/* Keeps a fetcher within the source's share of memory: half for its lanes, and the rest for its inbox
 * and the replies on their way. */

#include "base/runtime.h"
#include "stream/kafka/round.h"

typedef struct hl_intake {
    hl_fetcher *fetcher; /* NULL until it is needed. */
    hl_round round;
    size_t memory_bytes;
    hl_fetch_limits limits;
    hl_fetch_gauge gauge;
} hl_intake;

/* `batch_limit` is 0 for none. */
hl_intake hl_intake_make(const hl_runtime *runtime, size_t brokers, size_t partitions, size_t batch_limit);

/* Makes sure that there is a fetcher, and that its fetches are of the right size. It may replace the fetcher, so no
 * messages may be lent. */
HL_MUST_USE hl_status hl_intake_keep_up(hl_intake *intake, const hl_properties *settings,
                                        hl_kafka_partitions *partitions, hl_error *err);

/* Forgets what was fetched and not consumed. Call it before the partitions change. */
void hl_intake_drop(hl_intake *intake);

void hl_intake_free(hl_intake *intake);

#endif
