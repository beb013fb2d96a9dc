#ifndef HL_STREAM_KAFKA_DIRECT_LEADER_H
#define HL_STREAM_KAFKA_DIRECT_LEADER_H

/* Fetch requests to one broker, for the partitions that it leads, one at a time. */

#include "stream/kafka/direct/batch.h"
#include "stream/kafka/direct/wire.h"

typedef struct hl_led_lane {
    hl_lane *lane;
    char topic_id[16];
} hl_led_lane;

/* What the leaders of one run share. */
typedef struct hl_fetch_terms {
    hl_lanes *lanes;
    const char *client_id;
    bool reads_committed;
    size_t reply_memory; /* What a reply's messages may take, but for its last batch. */
    hl_unpacker unpacker;
    hl_buf request;
} hl_fetch_terms;

typedef struct hl_leader {
    int32_t id;
    hl_wire wire;
    HL_VEC(hl_led_lane) led;
    size_t first_led;     /* A broker fills its reply in the order of the request, so lanes take turns to be first. */
    HL_VEC(size_t) asked; /* In the request that awaits its reply; empty if there is none. */
    int64_t asked_us;
    size_t fetch_bytes;
} hl_leader;

/* Each of these leaves a failure in `wire`. Then the lanes still hold only whole batches. */

/* `wire.err` must be set. */
void hl_leader_connect(hl_leader *leader, const char *host, int port, hl_fetch_terms *terms);

/* Does nothing if no lane is fetching. */
void hl_leader_ask(hl_leader *leader, hl_fetch_terms *terms);

void hl_leader_read_reply(hl_leader *leader, hl_fetch_terms *terms);

void hl_leader_free(hl_leader *leader);

#endif
