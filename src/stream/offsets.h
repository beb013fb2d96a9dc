#ifndef HL_STREAM_OFFSETS_H
#define HL_STREAM_OFFSETS_H

/* An offset for each of some partitions of some topics, and the ways to write that down. */

#include "base/buf.h"

enum {
    HL_MAX_PARTITIONS = 100000, /* Of one topic. */
    HL_MAX_PARTITIONS_IN_ALL = 1000000,
    /* The first two are Kafka's and Spark's. */
    HL_OFFSET_LATEST = -1,
    HL_OFFSET_EARLIEST = -2,
    HL_OFFSET_NONE = -3,
};

typedef struct hl_topic_offsets {
    char *name;
    char *id;                /* Kafka's, which tells a topic from an earlier one of its name; NULL if unknown. */
    HL_VEC(int64_t) offsets; /* By partition, with HL_OFFSET_NONE in the gaps. */
} hl_topic_offsets;

typedef HL_VEC(hl_topic_offsets) hl_offsets;

/* Borrowed until a topic is added; NULL if absent. */
hl_topic_offsets *hl_offsets_find(const hl_offsets *offsets, const char *topic);

/* The same, but adds the topic if it is absent. */
hl_topic_offsets *hl_offsets_topic(hl_offsets *offsets, const char *topic);

/* `topic` may be NULL. */
int64_t hl_topic_offset(const hl_topic_offsets *topic, int32_t partition);
void hl_topic_set_offset(hl_topic_offsets *topic, int32_t partition, int64_t offset);
void hl_topic_set_id(hl_topic_offsets *topic, const char *id);
void hl_offsets_free(hl_offsets *offsets);

/* Each parser adds to `out`, and fails with HL_BAD_INPUT. */

/* Hudi Streamer's form: trips,0:1500,1:1720 */
HL_MUST_USE hl_status hl_offsets_parse_streamer(const char *text, hl_offsets *out, hl_error *err);
void hl_offsets_print_streamer(const hl_topic_offsets *topic, hl_buf *out);

/* Spark's, which may hold -1 and -2: {"trips":{"0":1500,"1":1720}} */
HL_MUST_USE hl_status hl_offsets_parse_spark(const char *text, hl_offsets *out, hl_error *err);

/* Spark's list of partitions, each of which gets HL_OFFSET_EARLIEST: {"trips":[0,1]} */
HL_MUST_USE hl_status hl_offsets_parse_assignment(const char *text, hl_offsets *out, hl_error *err);

/* Our own: {"trips":{"id":"...","offsets":{"0":1500,"1":1720}}} */
HL_MUST_USE hl_status hl_offsets_parse(const char *text, hl_offsets *out, hl_error *err);
void hl_offsets_print(const hl_offsets *offsets, hl_buf *out);

#endif
