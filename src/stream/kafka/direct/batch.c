#include "stream/kafka/direct/batch.h"

#include <inttypes.h>

#include "base/checksum.h"
#include "base/cursor.h"
#include "base/hot.h"

enum {
    MAGIC = 2,
    CODEC_BITS = 0x07,
    HAS_APPEND_TIME = 0x08,
    IS_CONTROL = 0x20,
    SUMMED_FROM = 21,
    PRODUCER_BYTES = 14,
    HEADER_BYTES = 61,
    SHORTEST_RECORD = 7,
};

static const char older_format[] = "is of an older format";

size_t hl_record_batch_size(const char *prefix)
{
    hl_cursor in = hl_cursor_over(hl_view_at(prefix, HL_BATCH_PREFIX_BYTES));
    hl_cursor_be64(&in);
    return HL_BATCH_PREFIX_BYTES + (size_t)hl_cursor_be32(&in);
}

/* Returns what is wrong, or NULL. */
static const char *read_header(hl_cursor *in, hl_batch_header *out)
{
    out->first_offset = (int64_t)hl_cursor_be64(in);
    hl_cursor_be32(in);
    out->epoch = (int32_t)hl_cursor_be32(in);
    if (hl_cursor_byte(in) != MAGIC)
        return older_format;
    out->crc = hl_cursor_be32(in);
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

static bool has_room(const hl_batch_reader *self)
{
    return self->header.count <= self->memory_limit / sizeof(hl_kafka_message);
}

/* Goes on through `records`, of which `arrived` bytes are there. It stops at one that is unfinished or damaged. */
HL_HOT static void walk(hl_batch_reader *self, hl_view records, size_t arrived)
{
    const hl_batch_header batch = self->header;
    if (!has_room(self) || batch.count > records.size / SHORTEST_RECORD)
        return;
    hl_lane_reserve(self->lane, batch.count + 1);
    hl_kafka_message *out = self->lane->messages.items + self->lane->messages.count;
    const int64_t first_wanted = self->lane->fetched;
    const int64_t stop = self->lane->partition->stop;
    const size_t ahead = 4 * (records.size / HL_MAX(batch.count, 1));
    hl_cursor in = hl_cursor_over(hl_view_at(records.data + self->walked_bytes, arrived - self->walked_bytes));
    hl_batch_reader next = *self; /* A copy, so that the stores below cannot be taken to change it. */
    for (; next.walked < batch.count; next.walked++) {
        /* Each record says where the next begins, so the processor cannot run ahead by itself. */
        hl_prefetch_past(in.at, ahead);
        hl_cursor record = hl_cursor_over(hl_cursor_bytes(&in, (uint64_t)hl_cursor_zigzag(&in)));
        hl_cursor_byte(&record);
        uint64_t time_ms = (uint64_t)batch.first_time_ms + (uint64_t)hl_cursor_zigzag(&record);
        int64_t delta = hl_cursor_zigzag(&record);
        hl_view key = read_nullable(&record);
        hl_view value = read_nullable(&record);
        if (in.failed || record.failed || delta < next.lowest_delta || delta > batch.last_delta)
            break;
        next.lowest_delta = delta + 1;
        next.walked_bytes = arrived - in.left;
        int64_t offset = batch.first_offset + delta;
        out[next.kept] = (hl_kafka_message){value, key, offset,
                                            batch.attributes & HAS_APPEND_TIME ? batch.last_time_ms : (int64_t)time_ms};
        next.kept += offset >= first_wanted && offset < stop;
    }
    *self = next;
}

static hl_view content_of(const hl_batch_reader *self)
{
    return hl_view_at(self->bytes.data + HEADER_BYTES, self->bytes.size - HEADER_BYTES);
}

void hl_batch_reader_advance(hl_batch_reader *reader, size_t size)
{
    if (size < HL_MIN(HEADER_BYTES, reader->bytes.size))
        return;
    if (!reader->arrived) {
        hl_cursor in = hl_cursor_over(reader->bytes);
        reader->problem = read_header(&in, &reader->header);
        reader->arrived = HL_MIN(SUMMED_FROM, size);
    }
    reader->crc =
        hl_crc32c_continue(reader->crc, hl_view_at(reader->bytes.data + reader->arrived, size - reader->arrived));
    reader->arrived = size;
    if (!reader->problem && !(reader->header.attributes & (IS_CONTROL | CODEC_BITS)))
        walk(reader, content_of(reader), size - HEADER_BYTES);
}

static const char *add_walked(const hl_batch_reader *self, size_t records_size, hl_lanes *lanes)
{
    if (!has_room(self))
        return "has too many records";
    if (self->walked < self->header.count || self->walked_bytes < records_size)
        return "has a damaged record";
    if (self->kept)
        hl_lanes_add(lanes, self->lane, self->kept);
    return NULL;
}

static const char *add_packed(hl_batch_reader *self, hl_unpacker *unpacker, hl_lanes *lanes)
{
    hl_buf unpacked = {0};
    hl_buf_extend(&unpacked, HL_MESSAGE_MARGIN);
    if (!hl_unpack(unpacker, self->header.attributes & CODEC_BITS, content_of(self), self->memory_limit, &unpacked)) {
        hl_buf_free(&unpacked);
        return "is too large or too damaged to unpack";
    }
    /* Many small batches may wait in the lanes, so none keeps room to spare. */
    size_t needed = unpacked.size + HL_BATCH_MARGIN;
    if (unpacked.capacity < needed || unpacked.capacity > needed + needed / 4) {
        unpacked.capacity = needed;
        unpacked.data = hl_realloc(unpacked.data, needed, 1);
    }
    hl_view records = hl_view_at(unpacked.data + HL_MESSAGE_MARGIN, unpacked.size - HL_MESSAGE_MARGIN);
    walk(self, records, records.size);
    const char *problem = add_walked(self, records.size, lanes);
    if (!problem && self->kept)
        hl_lanes_hold(lanes, self->lane, unpacked.data, unpacked.capacity, false);
    else
        hl_buf_free(&unpacked);
    return problem;
}

static const char *add_content(hl_batch_reader *self, hl_unpacker *unpacker, hl_lanes *lanes, bool *borrows)
{
    /* Compaction may leave a batch without records, for the sake of its producer's state. */
    if (self->header.attributes & IS_CONTROL || (!self->header.count && !content_of(self).size))
        return NULL;
    if (self->header.attributes & CODEC_BITS)
        return add_packed(self, unpacker, lanes);
    const char *problem = add_walked(self, content_of(self).size, lanes);
    *borrows |= !problem && self->kept;
    return problem;
}

hl_status hl_batch_reader_finish(hl_batch_reader *reader, hl_unpacker *unpacker, hl_lanes *lanes, bool *borrows,
                                 hl_error *err)
{
    if (reader->arrived < reader->bytes.size)
        hl_batch_reader_advance(reader, reader->bytes.size);
    const hl_batch_header *batch = &reader->header;
    const char *problem =
        reader->problem != older_format && reader->crc != batch->crc ? "fails its checksum" : reader->problem;
    if (!problem)
        problem = add_content(reader, unpacker, lanes, borrows);
    if (problem)
        return hl_fail(err, HL_CORRUPT, "the batch at offset %" PRId64 " %s", batch->first_offset, problem);
    int64_t end = batch->first_offset + batch->last_delta + 1;
    if (end > reader->lane->fetched)
        reader->lane->epoch = batch->epoch;
    hl_lane_reach(reader->lane, end);
    return HL_OK;
}
