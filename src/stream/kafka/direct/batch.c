#include "stream/kafka/direct/batch.h"

#include <inttypes.h>

#include "base/checksum.h"
#include "base/cursor.h"

enum {
    MAGIC = 2,
    CODEC_BITS = 0x07,
    HAS_APPEND_TIME = 0x08,
    IS_CONTROL = 0x20,
    PRODUCER_BYTES = 14,
    SHORTEST_RECORD = 7,
};

typedef struct header {
    int64_t first_offset;
    int32_t epoch;
    unsigned attributes;
    uint32_t last_delta;
    int64_t first_time_ms;
    int64_t last_time_ms;
    uint32_t count;
} header;

size_t hl_record_batch_size(const char *prefix)
{
    hl_cursor in = hl_cursor_over(hl_view_at(prefix, HL_BATCH_PREFIX_BYTES));
    hl_cursor_be64(&in);
    return HL_BATCH_PREFIX_BYTES + (size_t)hl_cursor_be32(&in);
}

/* Returns what is wrong, or NULL. */
static const char *read_header(hl_cursor *in, header *out)
{
    out->first_offset = (int64_t)hl_cursor_be64(in);
    hl_cursor_be32(in);
    out->epoch = (int32_t)hl_cursor_be32(in);
    if (hl_cursor_byte(in) != MAGIC)
        return "is of an older format";
    uint32_t checksum = hl_cursor_be32(in);
    if (hl_crc32c(hl_view_at(in->at, in->left)) != checksum)
        return "fails its checksum";
    hl_cursor_byte(in);
    out->attributes = hl_cursor_byte(in);
    out->last_delta = hl_cursor_be32(in);
    out->first_time_ms = (int64_t)hl_cursor_be64(in);
    out->last_time_ms = (int64_t)hl_cursor_be64(in);
    hl_cursor_bytes(in, PRODUCER_BYTES);
    out->count = hl_cursor_be32(in);
    bool has_offsets =
        out->first_offset >= 0 && out->first_offset < INT64_MAX - UINT32_MAX && out->last_delta <= INT32_MAX;
    return in->failed || !has_offsets ? "has a damaged header" : NULL;
}

static inline hl_view read_nullable(hl_cursor *in)
{
    int64_t size = hl_cursor_zigzag(in);
    return size == -1 ? (hl_view){0} : hl_cursor_bytes(in, (uint64_t)size);
}

/* Fills `out`, which has room for all, with those in the lane's range. Returns how many, or -1. */
static ptrdiff_t read_records(hl_cursor in, const header *batch, const hl_lane *lane, hl_kafka_message *out)
{
    int64_t first_wanted = lane->fetched;
    int64_t stop = lane->partition->stop;
    bool has_append_time = batch->attributes & HAS_APPEND_TIME;
    ptrdiff_t kept = 0;
    int64_t last_delta = -1;
    size_t step = in.left / HL_MAX(batch->count, 1);
    for (uint32_t i = 0; i < batch->count; i++) {
        /* Each record says where the next begins, so the processor cannot run ahead by itself. */
        __builtin_prefetch(in.at + HL_MIN(8 * step, in.left));
        hl_cursor record = hl_cursor_over(hl_cursor_bytes(&in, (uint64_t)hl_cursor_zigzag(&in)));
        hl_cursor_byte(&record);
        uint64_t time_ms = (uint64_t)batch->first_time_ms + (uint64_t)hl_cursor_zigzag(&record);
        int64_t delta = hl_cursor_zigzag(&record);
        hl_view key = read_nullable(&record);
        hl_view value = read_nullable(&record);
        if (record.failed || delta <= last_delta || delta > batch->last_delta)
            return -1;
        last_delta = delta;
        int64_t offset = batch->first_offset + delta;
        out[kept] = (hl_kafka_message){value,
                                       key,
                                       offset,
                                       has_append_time ? batch->last_time_ms : (int64_t)time_ms,
                                       .bytes = sizeof *out,
                                       .has_margins = true};
        kept += offset >= first_wanted && offset < stop;
    }
    return in.left ? -1 : kept;
}

/* Takes `unpacked`, which is zeroed unless the records are in it. */
static const char *add_records(hl_cursor in, hl_buf unpacked, const header *batch, size_t memory_limit, hl_lanes *lanes,
                               hl_lane *lane)
{
    bool fits = batch->count <= memory_limit / sizeof(hl_kafka_message);
    ptrdiff_t kept = -1;
    if (fits && batch->count <= in.left / SHORTEST_RECORD) {
        hl_lane_reserve(lane, batch->count + 1);
        kept = read_records(in, batch, lane, lane->messages.items + lane->messages.count);
    }
    if (kept > 0) {
        lane->messages.count += (size_t)kept;
        hl_lanes_count_arrival(lanes, lane, (size_t)kept * sizeof(hl_kafka_message));
    }
    if (kept > 0 && unpacked.data)
        hl_lanes_give_memory(lanes, lane, &lane->messages.items[lane->messages.count - 1], unpacked.data,
                             unpacked.capacity);
    else
        hl_buf_free(&unpacked);
    return !fits ? "has too many records" : kept < 0 ? "has a damaged record" : NULL;
}

static const char *read_content(hl_cursor in, const header *batch, hl_unpacker *unpacker, size_t memory_limit,
                                hl_lanes *lanes, hl_lane *lane)
{
    /* Compaction may leave a batch without records, for the sake of its producer's state. */
    if (batch->attributes & IS_CONTROL || (!batch->count && !in.left))
        return NULL;
    hl_buf unpacked = {0};
    unsigned codec = batch->attributes & CODEC_BITS;
    if (!codec)
        return add_records(in, unpacked, batch, memory_limit, lanes, lane);
    hl_buf_extend(&unpacked, HL_MESSAGE_MARGIN);
    if (!hl_unpack(unpacker, codec, hl_view_at(in.at, in.left), memory_limit, &unpacked)) {
        hl_buf_free(&unpacked);
        return "is too large or too damaged to unpack";
    }
    /* Many small batches may wait in the lanes, so none keeps room to spare. */
    size_t needed = unpacked.size + HL_BATCH_MARGIN;
    if (unpacked.capacity < needed || unpacked.capacity > needed + needed / 4) {
        unpacked.capacity = needed;
        unpacked.data = hl_realloc(unpacked.data, needed, 1);
    }
    hl_cursor records = hl_cursor_over(hl_buf_view(&unpacked));
    hl_cursor_bytes(&records, HL_MESSAGE_MARGIN);
    return add_records(records, unpacked, batch, memory_limit, lanes, lane);
}

hl_status hl_record_batch_read(hl_view bytes, hl_unpacker *unpacker, size_t memory_limit, hl_lanes *lanes,
                               hl_lane *lane, hl_error *err)
{
    hl_cursor in = hl_cursor_over(bytes);
    header batch = {0};
    const char *problem = read_header(&in, &batch);
    if (!problem)
        problem = read_content(in, &batch, unpacker, memory_limit, lanes, lane);
    if (problem)
        return hl_fail(err, HL_CORRUPT, "the batch at offset %" PRId64 " %s", batch.first_offset, problem);
    int64_t end = batch.first_offset + batch.last_delta + 1;
    if (end > lane->fetched)
        lane->epoch = batch.epoch;
    hl_lane_reach(lane, end);
    return HL_OK;
}
