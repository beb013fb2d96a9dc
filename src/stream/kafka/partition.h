#ifndef HL_STREAM_KAFKA_PARTITION_H
#define HL_STREAM_KAFKA_PARTITION_H

#include <stdint.h>

#include "base/memory.h"

/* A partition that a run reads. */
typedef struct hl_kafka_partition {
    const char *topic; /* Borrowed from the checkpoint. */
    int32_t number;
    int64_t next;            /* The offset after the last one consumed. */
    int64_t sealed;          /* What `next` was when it was last put in a commit, */
    int64_t saved;           /* and in one that has completed. */
    int64_t end;             /* Of the log, when last heard of. */
    int64_t stop;            /* The first offset that this run leaves unread; INT64_MAX if there is none. */
    size_t taken;            /* Messages consumed since `sealed`. */
    int64_t first_taken_ms;  /* The timestamp of the first of them, */
    int64_t first_sealed_ms; /* and of the first that is sealed and not saved; 0 if none is. */
} hl_kafka_partition;

/* A topic's partitions stand together, and share one `topic` pointer. */
typedef HL_VEC(hl_kafka_partition) hl_kafka_partitions;

#endif
