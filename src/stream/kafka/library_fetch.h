#ifndef HL_STREAM_KAFKA_LIBRARY_FETCH_H
#define HL_STREAM_KAFKA_LIBRARY_FETCH_H

/* Fills lanes through librdkafka, which copes with every cluster and every mishap. All partitions pass through one
 * short queue, the inbox. librdkafka stops fetching while that is full, which bounds memory however many they are. */

#include "stream/kafka/client.h"
#include "stream/kafka/fetch_gauge.h"
#include "stream/kafka/lanes.h"

typedef struct hl_fetch_limits {
    size_t fetch_bytes; /* 0 leaves it to the user's settings. */
    size_t queue_bytes;
    size_t queue_messages;
} hl_fetch_limits;

typedef struct hl_library_fetch hl_library_fetch;

/* Goes on from where each lane has got to. Borrows `lanes`. The caller owns *out, even on failure. */
HL_MUST_USE hl_status hl_library_fetch_open(const hl_properties *settings, hl_lanes *lanes, hl_fetch_limits limits,
                                            hl_library_fetch **out, hl_error *err);

/* Moves some messages from the inbox to their lanes, waiting up to `timeout_ms` for the first. False if none came. */
bool hl_library_fetch_receive(hl_library_fetch *fetch, int timeout_ms);

/* Stopping first empties the inbox, so that only a reply that is on its way has to be fetched again. */
void hl_library_fetch_set_fetching(hl_library_fetch *fetch, hl_lane *lane, bool is_fetching);

/* Call it now and then: it notes the ends of partitions that have had no messages. */
void hl_library_fetch_tend(hl_library_fetch *fetch);

/* Whether every partition's leader has answered, and none with trouble. */
bool hl_library_fetch_is_calm(const hl_library_fetch *fetch);

hl_fetch_totals hl_library_fetch_totals(const hl_library_fetch *fetch);

/* Frees the lanes too, as their messages must not outlive it. Accepts NULL. */
void hl_library_fetch_free(hl_library_fetch *fetch);

#endif
