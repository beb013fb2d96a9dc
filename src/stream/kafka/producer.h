#ifndef HL_STREAM_KAFKA_PRODUCER_H
#define HL_STREAM_KAFKA_PRODUCER_H

/* Sends messages to the topic that the options name, in order and once each. */

#include "base/buf.h"
#include "hoodlet/options.h"

typedef struct hl_kafka_producer hl_kafka_producer;

/* The caller owns *out, which is NULL on failure. */
HL_MUST_USE hl_status hl_kafka_producer_open(const hl_options *options, hl_kafka_producer **out, hl_error *err);

/* Copies both. A failure may be that of an earlier message. */
HL_MUST_USE hl_status hl_kafka_producer_send(hl_kafka_producer *producer, hl_view key, hl_view value, hl_error *err);

/* Waits until Kafka has confirmed every message. */
HL_MUST_USE hl_status hl_kafka_producer_finish(hl_kafka_producer *producer, hl_error *err);

/* Accepts NULL. */
void hl_kafka_producer_free(hl_kafka_producer *producer);

#endif
