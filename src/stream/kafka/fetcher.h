#ifndef HL_STREAM_KAFKA_FETCHER_H
#define HL_STREAM_KAFKA_FETCHER_H

/* Fetches a fixed set of partitions into lanes, in one of two ways. */

#include "stream/kafka/direct/fetch.h"
#include "stream/kafka/library_fetch.h"

typedef struct hl_fetcher {
    hl_lanes lanes;
    /* One of these is set, unless it is zeroed. */
    hl_direct_fetch *direct;
    hl_library_fetch *library;
} hl_fetcher;

/* Brings some messages to their lanes, waiting up to `timeout_ms`. False if nothing came. */
bool hl_fetcher_receive(hl_fetcher *fetcher, int timeout_ms);

/* Stops a lane's fetching, or takes it up again. Messages that are on their way may still come. */
void hl_fetcher_set_fetching(hl_fetcher *fetcher, hl_lane *lane, bool is_fetching);

/* Leaves it zeroed. */
void hl_fetcher_free(hl_fetcher *fetcher);

#endif
