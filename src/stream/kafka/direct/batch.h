#ifndef HL_STREAM_KAFKA_DIRECT_BATCH_H
#define HL_STREAM_KAFKA_DIRECT_BATCH_H

/* Kafka's record batches, in the format of release 0.11 and later. */

#include "decode/records.h"
#include "stream/kafka/direct/unpack.h"
#include "stream/kafka/lanes.h"

enum {
    /* The first offset, and the size of the rest. */
    HL_BATCH_PREFIX_BYTES = 12,
    /* To be readable past a batch. Before its first value, its header is margin enough. */
    HL_BATCH_MARGIN = HL_MESSAGE_MARGIN + 1,
};

/* The whole batch's, from its prefix. */
size_t hl_record_batch_size(const char *prefix);

/* Adds the messages that the lane still needs, and moves it past the batch. The last of them owns what was unpacked; if
 * it owns nothing, they point into `batch`. If the batch is damaged, of an older format, or would take more than
 * `memory_limit`, this fails and leaves the lane as it was. */
HL_MUST_USE hl_status hl_record_batch_read(hl_view batch, hl_unpacker *unpacker, size_t memory_limit, hl_lanes *lanes,
                                           hl_lane *lane, hl_error *err);

#endif
