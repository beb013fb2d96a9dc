#ifndef HL_STREAM_SOURCE_H
#define HL_STREAM_SOURCE_H

/* Where messages come from. One thread makes every call that does not say otherwise. */

#include "base/runtime.h"
#include "stream/message.h"
#include "table/timeline.h"

/* Lent by a source until its next call other than `origin`, `state` and `read_ahead`. Each partition's messages are in
 * order. */
typedef struct hl_messages {
    const hl_view *values; /* A tombstone has NULL data. */
    size_t count;
    bool have_margins; /* As in hl_records. */
} hl_messages;

/* What is left to read of one partition. */
typedef struct hl_offset_range {
    const char *topic; /* Borrowed from the source. */
    int32_t partition;
    int64_t start;
    int64_t end;       /* Where the run stops, or else where the log ends now. */
    int64_t committed; /* What `start` was at the last commit. */
    uint64_t lag;      /* Offsets that are known and not committed. */
    int64_t oldest_ms; /* The timestamp of the first message among them; not positive if that is unknown. */
} hl_offset_range;

typedef HL_VEC(hl_offset_range) hl_offset_ranges;

typedef struct hl_source_state {
    uint64_t lag;     /* Offsets that are known and not consumed. */
    bool has_moved;   /* The position is not the one that the table held, or that was last saved. */
    bool has_end;     /* The run is to exit at some position. */
    bool is_finished; /* It has got there. */
    bool is_cut_off;  /* The server did not answer when it was last asked. */
    uint64_t lost_offsets;
} hl_source_state;

typedef struct hl_source hl_source;

typedef struct hl_source_ops {
    /* Goes to the position that the table holds, or else the one that the options name. `table` is NULL if there is
     * none yet. */
    hl_status (*start)(hl_source *self, hl_table *table, const hl_timeline *timeline, hl_error *err);
    /* Lends the next messages, at most `limit` and as many as suit one round of decoding. Waits up to `timeout_ms` for
     * the first, and may give none sooner. It gives the same ones again unless they are consumed. */
    hl_status (*peek)(hl_source *self, size_t limit, int timeout_ms, hl_messages *out, hl_error *err);
    /* Of a lent message. Any thread. */
    hl_origin (*origin)(const hl_source *self, size_t message);
    /* Moves the position past the first `count` of the lent messages. */
    void (*consume)(hl_source *self, size_t count);
    hl_source_state (*state)(const hl_source *self);
    /* Adds the position to a commit's extra metadata. What is consumed from now on belongs to the next commit. */
    void (*save)(hl_source *self, hl_properties *extra);
    /* The table now holds the position last saved. */
    void (*confirm)(hl_source *self);
    void (*list_ranges)(const hl_source *self, hl_offset_ranges *out);
    void (*destroy)(hl_source *self);
    /* Takes in messages that have arrived, without waiting. Those that are lent stay so. Any thread, beside calls of
     * `origin` alone. May be NULL. */
    void (*read_ahead)(hl_source *self);
    /* Takes in a little of a backlog, for a batch of at most `limit`, and returns whether more is wanted. It ends a
     * loan. Any thread, while no other call is made. May be NULL. */
    bool (*stock_up)(hl_source *self, size_t limit);
} hl_source_ops;

struct hl_source {
    const hl_source_ops *ops;
    bool is_kafka;   /* Otherwise its messages are numbered lines. */
    hl_names topics; /* Those that it found when it was opened. */
};

/* Connects and checks the topics, but reads nothing. Without a `table_location`, no consumer group is touched. Borrows
 * the first three. The caller destroys *out, which is NULL on failure. */
HL_MUST_USE hl_status hl_kafka_source_open(const hl_options *options, const hl_runtime *runtime,
                                           const char *table_location, hl_source **out, hl_error *err);

/* For `--socket`; it connects when it is started. The same contract. */
HL_MUST_USE hl_status hl_socket_source_open(const hl_options *options, hl_source **out, hl_error *err);

#endif
