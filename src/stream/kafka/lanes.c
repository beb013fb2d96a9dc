#include "stream/kafka/lanes.h"

#define FIRST_GUESS_MESSAGE_BYTES 400

hl_lanes hl_lanes_make(hl_kafka_partitions *partitions)
{
    hl_lanes lanes = {hl_alloc(partitions->count, sizeof(hl_lane)), partitions->count,
                      .message_bytes = FIRST_GUESS_MESSAGE_BYTES};
    for (size_t i = 0; i < lanes.count; i++) {
        hl_kafka_partition *partition = &partitions->items[i];
        bool is_over = partition->next >= partition->stop;
        lanes.items[i] = (hl_lane){.partition = partition,
                                   .fetched = partition->next,
                                   .is_fetching = !is_over,
                                   .is_over = is_over,
                                   .epoch = -1};
    }
    return lanes;
}

void hl_lane_take_back(hl_lane *lane)
{
    if (lane->lent != lane->messages.items)
        free(lane->lent);
    lane->lent = NULL;
}

void hl_lane_reserve(hl_lane *lane, size_t count)
{
    bool moves = lane->messages.count + count > lane->messages.capacity;
    bool moves_lent = moves && lane->lent && lane->lent == lane->messages.items;
    if (moves_lent)
        lane->messages.items = NULL;
    hl_vec_reserve(&lane->messages, lane->messages.count + count);
    if (moves_lent)
        memcpy(lane->messages.items, lane->lent, lane->messages.count * sizeof *lane->lent);
}

void hl_lanes_count_arrival(hl_lanes *lanes, hl_lane *lane, size_t bytes)
{
    lanes->held_bytes += bytes;
    lane->turn_bytes += bytes;
    lane->is_at_end = false;
    lane->excused_until_us = 0;
}

void hl_lanes_give_memory(hl_lanes *lanes, hl_lane *lane, hl_kafka_message *message, void *memory, size_t size)
{
    HL_ASSERT(!message->owned);
    message->owned = memory;
    message->bytes += (uint32_t)size;
    hl_lanes_count_arrival(lanes, lane, size);
}

/* Transaction markers, aborted messages and compacted ones take offsets too. */
static void skip_empty_offsets(hl_lane *lane)
{
    if (!hl_lane_count(lane))
        lane->partition->next = lane->fetched;
}

void hl_lane_reach(hl_lane *lane, int64_t offset)
{
    lane->fetched = HL_MAX(lane->fetched, HL_MIN(offset, lane->partition->stop));
    skip_empty_offsets(lane);
    if (lane->fetched >= lane->partition->stop) {
        lane->is_over = true;
        lane->is_fetching = false;
    }
}

void hl_lane_reach_end(hl_lane *lane, int64_t offset)
{
    lane->is_at_end = true;
    lane->has_grown = false;
    hl_lane_reach(lane, offset);
}

void hl_lane_note_high_watermark(hl_lane *lane, int64_t offset)
{
    if (offset <= lane->partition->end)
        return;
    lane->partition->end = offset;
    lane->has_grown = true;
}

static void release(hl_lanes *lanes, hl_lane *lane, size_t count)
{
    size_t bytes = 0;
    for (size_t i = lane->first; i < lane->first + count; i++) {
        const hl_kafka_message *message = &lane->messages.items[i];
        bytes += message->bytes;
        if (message->is_lent)
            rd_kafka_message_destroy(message->owned);
        else if (message->owned)
            free(message->owned);
    }
    lane->first += count;
    lanes->held_bytes -= bytes;
}

void hl_lanes_consume(hl_lanes *lanes, hl_lane *lane, size_t count)
{
    if (!count)
        return;
    lane->partition->next = lane->messages.items[lane->first + count - 1].offset + 1;
    if (!lane->partition->taken)
        lane->partition->first_taken_ms = lane->messages.items[lane->first].timestamp_ms;
    lane->partition->taken += count;
    release(lanes, lane, count);
    skip_empty_offsets(lane);
    size_t left = hl_lane_count(lane);
    if (left <= lane->first) {
        memmove(lane->messages.items, lane->messages.items + lane->first, left * sizeof *lane->messages.items);
        lane->messages.count = left;
        lane->first = 0;
    }
    /* Every lane fills up in its turn, and there may be thousands. */
    if (!left)
        hl_vec_free(&lane->messages);
}

void hl_lanes_free(hl_lanes *lanes)
{
    for (size_t i = 0; i < lanes->count; i++) {
        hl_lane *lane = &lanes->items[i];
        hl_lane_take_back(lane);
        release(lanes, lane, hl_lane_count(lane));
        hl_vec_free(&lane->messages);
        free(lane->trouble_text);
    }
    free(lanes->items);
    *lanes = (hl_lanes){0};
}
