#ifndef HL_STREAM_KAFKA_INTAKE_H
#define HL_STREAM_KAFKA_INTAKE_H

/* Keeps a fetcher going, the quick way where that works, within the source's share of memory: half for its lanes, and
 * the rest for its inbox and the replies on their way. */

#include "base/runtime.h"
#include "stream/kafka/round.h"

/* What an intake borrows. */
typedef struct hl_intake_cluster {
    const hl_properties *settings;
    hl_kafka_client *client;
    const hl_offsets *topics;
    hl_kafka_partitions *partitions;
} hl_intake_cluster;

typedef struct hl_intake {
    hl_intake_cluster cluster;
    hl_fetcher fetcher; /* Zeroed until it is needed. */
    hl_round round;
    hl_fetch_limits limits;
    hl_fetch_gauge gauge;
    int64_t direct_from_us; /* When fetching directly was begun, or is to be tried. */
    int64_t direct_pause_us;
} hl_intake;

/* `batch_limit` is 0 for none. */
hl_intake hl_intake_make(const hl_runtime *runtime, hl_intake_cluster cluster, size_t batch_limit, bool may_be_direct);

/* Makes sure that there is a fetcher, and that its fetches are of the right size. It may replace the fetcher, so no
 * messages may be lent. */
HL_MUST_USE hl_status hl_intake_keep_up(hl_intake *intake, hl_error *err);

/* Forgets what was fetched and not consumed. Call it before the partitions change. */
void hl_intake_drop(hl_intake *intake);

void hl_intake_free(hl_intake *intake);

#endif
