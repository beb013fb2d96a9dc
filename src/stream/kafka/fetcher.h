#ifndef HL_STREAM_KAFKA_FETCHER_H
#define HL_STREAM_KAFKA_FETCHER_H

/* Fetches a fixed set of partitions into one lane each. They all pass through one short queue, the inbox. librdkafka
 * stops fetching while that is full, which bounds memory however many they are. */

#include "stream/kafka/client.h"
#include "stream/kafka/fetch_gauge.h"
#include "stream/kafka/partition.h"

typedef struct hl_lane {
    hl_kafka_partition *partition;
    HL_VEC(rd_kafka_message_t *) messages; /* Those from `first` on are not consumed yet. */
    size_t first;
    size_t pinned_bytes; /* Of consumed messages whose batch is still in use. */
    int64_t fetched;     /* Every message before this offset has arrived. */
    bool is_at_end;      /* Nothing has arrived since the broker said that there was no more. */
    bool has_grown;      /* The log has, since then; an open transaction may still hold it back. */
    bool is_fetching;
    bool is_over;                /* It has reached its stop, or trouble. */
    rd_kafka_resp_err_t trouble; /* With its text, if any. */
    char *trouble_text;
    rd_kafka_topic_t *topic;

    size_t turn_bytes;        /* Grows with the memory of every message that arrives. */
    int64_t excused_until_us; /* Cleared by every message that arrives. */
} hl_lane;

static inline size_t hl_lane_count(const hl_lane *lane)
{
    return lane->messages.count - lane->first;
}

/* Offsets that are yet to arrive; some may turn out to hold no message. */
static inline size_t hl_lane_backlog(const hl_lane *lane)
{
    int64_t end = HL_MIN(lane->partition->end, lane->partition->stop);
    return end > lane->fetched ? (size_t)(end - lane->fetched) : 0;
}

typedef struct hl_fetch_limits {
    size_t fetch_bytes; /* 0 leaves it to the user's settings. */
    size_t queue_bytes;
    size_t queue_messages;
} hl_fetch_limits;

typedef struct hl_fetcher {
    HL_VEC(hl_lane) lanes; /* One for each partition, in their order. */
    size_t held_bytes;     /* The memory of the messages in lanes. */

    /* The rest is private. */
    hl_kafka_client *client;
    rd_kafka_queue_t *inbox;
    size_t message_bytes;
    uint64_t received_bytes;
    _Atomic uint64_t reply_count; /* These two are counted on librdkafka's threads. */
    _Atomic uint64_t reply_bytes;
} hl_fetcher;

/* Starts at each partition's `next`, and from then on keeps its `next` and `end`. Borrows `partitions`, which must not
 * move. The caller owns *out, even on failure. */
HL_MUST_USE hl_status hl_fetcher_open(const hl_properties *settings, hl_kafka_partitions *partitions,
                                      hl_fetch_limits limits, hl_fetcher **out, hl_error *err);

/* Moves some messages from the inbox to their lanes, waiting up to `timeout_ms` for the first. False if none came. */
bool hl_fetcher_receive(hl_fetcher *fetcher, int timeout_ms);

/* Frees the lane's first messages, and moves its partition past them. */
void hl_fetcher_consume(hl_fetcher *fetcher, hl_lane *lane, size_t count);

/* Stops a lane's fetching, or takes it up again. Stopping first empties the inbox, so that only a reply that is on its
 * way at that moment has to be fetched again. */
void hl_fetcher_set_fetching(hl_fetcher *fetcher, hl_lane *lane, bool is_fetching);

/* Call it now and then: it notes the ends of partitions that have had no messages. */
void hl_fetcher_tend(hl_fetcher *fetcher);

/* The memory that a message has lately taken. */
size_t hl_fetcher_message_bytes(const hl_fetcher *fetcher);
hl_fetch_totals hl_fetcher_totals(const hl_fetcher *fetcher);

/* Accepts NULL. */
void hl_fetcher_free(hl_fetcher *fetcher);

#endif
