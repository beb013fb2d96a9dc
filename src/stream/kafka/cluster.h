#ifndef HL_STREAM_KAFKA_CLUSTER_H
#define HL_STREAM_KAFKA_CLUSTER_H

/* Questions to the brokers, over a client that fetches nothing, so that they never queue behind a fetch. */

#include "stream/kafka/client.h"
#include "stream/kafka/subscription.h"

/* The caller owns *out, even on failure. */
HL_MUST_USE hl_status hl_cluster_connect(const hl_properties *settings, hl_kafka_client **out, hl_error *err);

/* Of one topic, or of all if `topic` is NULL. Without an error, the caller destroys *out. */
rd_kafka_resp_err_t hl_cluster_get_metadata(hl_kafka_client *client, const char *topic, int timeout_ms,
                                            const rd_kafka_metadata_t **out);

/* Adds those of the subscribed topics that exist, with their ids, and HL_OFFSET_EARLIEST for every partition to read.
 */
HL_MUST_USE hl_status hl_cluster_find_topics(hl_kafka_client *client, const hl_subscription *subscription,
                                             int timeout_ms, hl_offsets *out, hl_error *err);

/* The name of a topic that `name` may be a slip for, which the caller owns, or NULL. */
char *hl_cluster_find_near_topic(hl_kafka_client *client, const char *name);

/* Adds an offset for each of `partitions`. `when` is HL_OFFSET_EARLIEST, HL_OFFSET_LATEST, or a time, which gives
 * HL_OFFSET_LATEST if every message is older. With `is_committed`, the latest is before any open transaction. */
HL_MUST_USE hl_status hl_cluster_list_offsets(hl_kafka_client *client, const hl_offsets *partitions, int64_t when,
                                              bool is_committed, hl_offsets *out, hl_error *err);

/* The same for HL_OFFSET_LATEST, with one short try: a partition whose end is not known by then is left out. */
void hl_cluster_glance_at_ends(hl_kafka_client *client, const hl_offsets *partitions, bool is_committed,
                               hl_offsets *out);

#endif
