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

typedef struct hl_batch_header {
    int64_t first_offset;
    int32_t epoch;
    uint32_t crc;
    unsigned attributes;
    uint32_t last_delta;
    int64_t first_time_ms;
    int64_t last_time_ms;
    uint32_t count;
} hl_batch_header;

/* Reads a batch as it arrives, each piece while that is in the cache. Set the first three fields, and zero the rest. */
typedef struct hl_batch_reader {
    hl_view bytes; /* All of it, where it will lie. */
    hl_lane *lane;
    size_t memory_limit;

    size_t arrived;
    uint32_t crc;
    hl_batch_header header;
    const char *problem; /* With the header. */

    /* Messages wait in the room past the lane's end until the checksum has vouched for them. */
    size_t walked_bytes;
    uint32_t walked;
    size_t kept;
    int64_t lowest_delta;
} hl_batch_reader;

/* The batch's first `size` bytes are there now. */
void hl_batch_reader_advance(hl_batch_reader *reader, size_t size);

/* Once all has arrived: adds the messages that the lane still needs, and moves it past the batch. The lane holds what
 * was unpacked; *borrows is set if instead they point into the batch. If that is damaged, of an older format, or would
 * take more than `memory_limit`, this fails and leaves the lane as it was. */
HL_MUST_USE hl_status hl_batch_reader_finish(hl_batch_reader *reader, hl_unpacker *unpacker, hl_lanes *lanes,
                                             bool *borrows, hl_error *err);

#endif
