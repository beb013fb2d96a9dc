/* A record batch, whose length and checksum are put right so that the parser gets past them. */

#include "base/checksum.h"
#include "stream/kafka/direct/batch.h"
#include "targets.h"

enum {
    SIZE_AT = 8,
    CHECKSUM_AT = 17,
    CHECKED_FROM = 21,
};

static void put_be32(const char *at, size_t value)
{
    uint32_t swapped = __builtin_bswap32((uint32_t)value);
    memcpy((char *)at, &swapped, sizeof swapped);
}

void fuzz_kafka(hl_view input)
{
    if (input.size < CHECKED_FROM)
        return;
    hl_view batch = hl_view_at(memcpy(hl_alloc(input.size + HL_BATCH_MARGIN, 1), input.data, input.size), input.size);
    put_be32(batch.data + SIZE_AT, batch.size - HL_BATCH_PREFIX_BYTES);
    put_be32(batch.data + CHECKSUM_AT, hl_crc32c(hl_view_at(batch.data + CHECKED_FROM, batch.size - CHECKED_FROM)));

    hl_kafka_partition partition = {.next = 1, .stop = INT64_MAX};
    hl_lanes lanes = hl_lanes_make(&(hl_kafka_partitions){.items = &partition, .count = 1});
    const hl_lane *lane = lanes.items;
    hl_unpacker unpacker = {0};
    hl_batch_reader reader = {batch, lanes.items, HL_MIB};
    bool borrows = false;
    hl_batch_reader_advance(&reader, batch.size / 4 * 3);
    hl_status status = hl_batch_reader_finish(&reader, &unpacker, &lanes, &borrows, &fuzz_err);
    HL_ASSERT(status == HL_OK || !hl_lane_count(lane));
    int64_t next = partition.next;
    for (size_t i = 0; i < hl_lane_count(lane); i++) {
        const hl_kafka_message *message = &lane->messages.items[i];
        fuzz_touch(message->key);
        if (message->value.data)
            fuzz_touch(
                hl_view_at(message->value.data - HL_MESSAGE_MARGIN, message->value.size + 1 + 2 * HL_MESSAGE_MARGIN));
        HL_ASSERT(message->offset >= next && message->offset < lane->fetched);
        next = message->offset + 1;
    }
    hl_unpacker_free(&unpacker);
    hl_lanes_free(&lanes);
    free((void *)batch.data);
}
