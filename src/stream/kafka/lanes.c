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

static void count_arrival(hl_lanes *lanes, hl_lane *lane, size_t bytes)
{
    lanes->held_bytes += bytes;
    lane->turn_bytes += bytes;
    lane->is_at_end = false;
    lane->excused_until_us = 0;
}

void hl_lanes_add(hl_lanes *lanes, hl_lane *lane, size_t count)
{
    lane->messages.count += count;
    count_arrival(lanes, lane, count * sizeof(hl_kafka_message));
}

void hl_lanes_hold(hl_lanes *lanes, hl_lane *lane, void *memory, size_t bytes, bool is_library_message)
{
    HL_ASSERT(hl_lane_count(lane));
    int64_t offset = lane->messages.items[lane->messages.count - 1].offset;
    hl_vec_push(&lane->holds, (hl_lane_hold){offset, memory, (uint32_t)bytes, is_library_message});
    lane->library_messages += is_library_message;
    count_arrival(lanes, lane, bytes);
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
    lane->first += count;
    size_t bytes = count * sizeof(hl_kafka_message);
    int64_t needed_from = hl_lane_count(lane) ? lane->messages.items[lane->first].offset : INT64_MAX;
    for (; lane->first_hold < lane->holds.count; lane->first_hold++) {
        const hl_lane_hold *hold = &lane->holds.items[lane->first_hold];
        if (hold->offset >= needed_from)
            break;
        bytes += hold->bytes;
        lane->library_messages -= hold->is_library_message;
        if (hold->is_library_message)
            rd_kafka_message_destroy(hold->memory);
        else
            free(hold->memory);
    }
    lanes->held_bytes -= bytes;
}

/* Once most of them are consumed. */
static void move_to_front(void *items, size_t size, size_t *first, size_t *count)
{
    size_t left = *count - *first;
    if (left > *first)
        return;
    if (left)
        memmove(items, (char *)items + *first * size, left * size);
    *count = left;
    *first = 0;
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
    move_to_front(lane->messages.items, sizeof(hl_kafka_message), &lane->first, &lane->messages.count);
    move_to_front(lane->holds.items, sizeof(hl_lane_hold), &lane->first_hold, &lane->holds.count);
    /* Every lane fills up in its turn, and there may be thousands. */
    if (!hl_lane_count(lane)) {
        hl_vec_free(&lane->messages);
        hl_vec_free(&lane->holds);
    }
}

void hl_lanes_free(hl_lanes *lanes)
{
    for (size_t i = 0; i < lanes->count; i++) {
        hl_lane *lane = &lanes->items[i];
        hl_lane_take_back(lane);
        release(lanes, lane, hl_lane_count(lane));
        hl_vec_free(&lane->messages);
        hl_vec_free(&lane->holds);
        free(lane->trouble_text);
    }
    free(lanes->items);
    *lanes = (hl_lanes){0};
}
