#ifndef HL_STREAM_KAFKA_LANES_H
#define HL_STREAM_KAFKA_LANES_H

/* Fetched messages that wait to be consumed, in a lane for each partition. */

#include <librdkafka/rdkafka.h>

#include "base/buf.h"
#include "stream/kafka/partition.h"

typedef struct hl_kafka_message {
    hl_view value; /* Without data, it is null; and so is the key. */
    hl_view key;
    int64_t offset;
    int64_t timestamp_ms;
} hl_kafka_message;

/* Memory that messages point into. They lie end to end in the buffer of their batch, so it counts for the last. */
typedef struct hl_lane_hold {
    int64_t offset; /* Of that message. */
    void *memory;
    uint32_t bytes;
    bool is_library_message; /* Otherwise it is from malloc, with margins as hl_records describes them. */
} hl_lane_hold;

typedef struct hl_lane {
    hl_kafka_partition *partition;
    HL_VEC(hl_kafka_message) messages; /* Those from `first` on are not consumed yet. */
    size_t first;
    HL_VEC(hl_lane_hold) holds; /* Likewise, from `first_hold` on. */
    size_t first_hold;
    size_t library_messages; /* Among those. */
    hl_kafka_message *lent;  /* Where they were when a round was picked, for other threads; it outlives a move. */
    int64_t fetched;         /* Every message before this offset has arrived. */
    bool is_at_end;          /* Nothing has arrived since the broker said that there was no more. */
    bool has_grown;          /* The log has, since then; an open transaction may still hold it back. */
    bool is_fetching;
    bool is_over;                /* It has reached its stop, or trouble. */
    rd_kafka_resp_err_t trouble; /* With its text, if any. */
    char *trouble_text;
    /* The leader's epoch just before `fetched`, by which a broker tells that it has dropped what we read; or -1. */
    int32_t epoch;

    size_t turn_bytes;        /* Grows with the memory of every message that arrives. */
    int64_t excused_until_us; /* Cleared by every message that arrives. */
} hl_lane;

typedef struct hl_lanes {
    hl_lane *items; /* One for each partition, in their order. */
    size_t count;
    size_t held_bytes;    /* The memory of their messages. */
    size_t message_bytes; /* What a message has lately taken; never 0. */
} hl_lanes;

/* They start at each partition's `next`. Borrows `partitions`, which must not move. */
hl_lanes hl_lanes_make(hl_kafka_partitions *partitions);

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

static inline void hl_lane_lend(hl_lane *lane)
{
    lane->lent = lane->messages.items;
}

void hl_lane_take_back(hl_lane *lane);

/* Makes room for `count` more messages. */
void hl_lane_reserve(hl_lane *lane, size_t count);

/* Takes in `count` messages that were put into that room. */
void hl_lanes_add(hl_lanes *lanes, hl_lane *lane, size_t count);

/* Takes the memory, and keeps it until the lane's newest message is consumed. */
void hl_lanes_hold(hl_lanes *lanes, hl_lane *lane, void *memory, size_t bytes, bool is_library_message);

/* All before `offset` has arrived. */
void hl_lane_reach(hl_lane *lane, int64_t offset);

/* The broker has nothing to send from `offset` on. */
void hl_lane_reach_end(hl_lane *lane, int64_t offset);

void hl_lane_note_high_watermark(hl_lane *lane, int64_t offset);

/* Frees the lane's first messages, and moves its partition past them. */
void hl_lanes_consume(hl_lanes *lanes, hl_lane *lane, size_t count);

void hl_lanes_free(hl_lanes *lanes);

#endif
