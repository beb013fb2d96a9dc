#ifndef HL_STREAM_KAFKA_PARTITION_H
#define HL_STREAM_KAFKA_PARTITION_H

#include <stdint.h>

#include "base/memory.h"

/* A partition that a run reads. */
typedef struct hl_kafka_partition {
    const char *topic; /* Borrowed from the checkpoint. */
    int32_t number;
    int64_t next;           /* The offset after the last one consumed. */
    int64_t saved;          /* What `next` was at the last commit. */
    int64_t end;            /* Of the log, when last heard of. */
    int64_t stop;           /* The first offset that this run leaves unread; INT64_MAX if there is none. */
    size_t taken;           /* Messages consumed since the last commit. */
    int64_t first_taken_ms; /* The timestamp of the first of them. */
} hl_kafka_partition;

/* A topic's partitions stand together, and share one `topic` pointer. */
typedef HL_VEC(hl_kafka_partition) hl_kafka_partitions;

#endif
