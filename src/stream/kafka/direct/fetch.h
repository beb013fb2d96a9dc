#ifndef HL_STREAM_KAFKA_DIRECT_FETCH_H
#define HL_STREAM_KAFKA_DIRECT_FETCH_H

/* Fills lanes straight from the brokers' sockets, with no allocation, lock or thread for a message. It knows only
 * plaintext and fair weather: at anything else it gives up, and librdkafka goes on from where the lanes have got to. */

#include "stream/kafka/client.h"
#include "stream/kafka/lanes.h"
#include "stream/offsets.h"

typedef struct hl_direct_fetch hl_direct_fetch;

/* False if any of the user's settings would go unheeded. */
bool hl_direct_fetch_suits(const hl_properties *settings);

/* `cluster` is asked for the leaders, and `topics` has the ids. Borrows `settings` and `lanes`. The caller owns the
 * result, which may have given up already. */
hl_direct_fetch *hl_direct_fetch_open(const hl_properties *settings, hl_kafka_client *cluster, const hl_offsets *topics,
                                      size_t reply_memory, hl_lanes *lanes);

/* Reads one reply, waiting up to `timeout_ms` for it to begin. False if none came. */
bool hl_direct_fetch_receive(hl_direct_fetch *fetch, int timeout_ms);

/* Why it has given up, or NULL. */
const char *hl_direct_fetch_failure(const hl_direct_fetch *fetch);

/* Accepts NULL. The lanes keep their messages. */
void hl_direct_fetch_free(hl_direct_fetch *fetch);

#endif
