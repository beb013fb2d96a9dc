#ifndef HL_STREAM_KAFKA_POSITION_H
#define HL_STREAM_KAFKA_POSITION_H

/* Where each partition is read from and to: what the table holds, checked against what Kafka still has. */

#include "stream/checkpoint.h"
#include "stream/kafka/cluster.h"
#include "stream/kafka/partition.h"

typedef struct hl_kafka_position {
    hl_checkpoint checkpoint;       /* Its offsets follow those of `partitions` only in hl_kafka_position_record. */
    hl_kafka_partitions partitions; /* Those being read. */
    bool is_placed;                 /* Since the run's start. */
    bool is_unsaved;                /* The next run would not come to the same position by itself. */
    uint64_t lost_offsets;          /* Found missing since the run's start. */
} hl_kafka_position;

/* Makes `partitions` those of `topics`, as hl_cluster_find_topics gave them. Lost messages are a failure, or else are
 * skipped and noted. After HL_UNREACHABLE nothing has changed. */
HL_MUST_USE hl_status hl_kafka_position_place(hl_kafka_position *position, const hl_subscription *subscription,
                                              hl_kafka_client *client, const hl_offsets *topics, bool reads_committed,
                                              hl_error *err);

/* Whether `topics` are those that it was placed in: the same ids, and no more partitions. */
bool hl_kafka_position_fits(const hl_kafka_position *position, const hl_offsets *topics);

/* Brings the checkpoint up to date. */
void hl_kafka_position_record(hl_kafka_position *position);

/* Logs the loss and gives HL_OK if the options allow it. */
HL_MUST_USE hl_status hl_kafka_report_loss(const hl_subscription *subscription, hl_error *err, const char *format, ...)
    HL_PRINTF(3, 4);

void hl_kafka_position_free(hl_kafka_position *position);

#endif
