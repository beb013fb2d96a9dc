#include "stream/kafka/round.h"

#include "base/clock.h"

/* How long others are held back for a partition that sends nothing, as when its leader is away or a transaction is
 * open, and how long it is then not waited for. */
#define PATIENCE_US 500000
#define EXCUSED_US (10 * 1000000)
/* Of messages' memory. Long enough that changing turns costs nothing to speak of. */
#define TURN_BYTES (32 * HL_MIB)
#define STOCKING_WAIT_MS 1
/* Keeps sums of claims far from overflow. */
#define MAX_CLAIM ((size_t)1 << 40)

static size_t count_expected(const hl_lane *lane)
{
    bool is_quiet = lane->is_at_end && !lane->has_grown;
    return is_quiet || lane->is_over || lane->excused_until_us ? 0 : HL_MIN(hl_lane_backlog(lane), MAX_CLAIM);
}

/* Divides `limit`, and returns how much of the result is at hand. */
static size_t share_out(hl_round *round, const hl_fetcher *fetcher, size_t limit, bool counts_expected)
{
    for (size_t i = 0; i < fetcher->lanes.count; i++) {
        const hl_lane *lane = &fetcher->lanes.items[i];
        size_t expected = counts_expected ? count_expected(lane) : 0;
        round->claims.items[i] = (hl_claim){lane->partition->taken, hl_lane_count(lane) + expected};
    }
    hl_share_fairly(round->claims.items, round->claims.count, limit, round->first_lane);
    size_t at_hand = 0;
    for (size_t i = 0; i < fetcher->lanes.count; i++)
        at_hand += HL_MIN(round->claims.items[i].granted, hl_lane_count(&fetcher->lanes.items[i]));
    return at_hand;
}

static bool is_ahead(const hl_round *round, const hl_fetcher *fetcher, size_t lane)
{
    return hl_lane_count(&fetcher->lanes.items[lane]) > round->claims.items[lane].granted;
}

/* A lane rests while it holds more than it may give, or has had its turn while another is still owed one. */
static void take_turns(const hl_round *round, hl_fetcher *fetcher)
{
    bool is_turn_owed = false;
    for (size_t i = 0; i < fetcher->lanes.count; i++) {
        hl_lane *lane = &fetcher->lanes.items[i];
        if (is_ahead(round, fetcher, i))
            lane->turn_bytes = TURN_BYTES;
        is_turn_owed |= lane->turn_bytes < TURN_BYTES / 2 && count_expected(lane);
    }
    for (size_t i = 0; i < fetcher->lanes.count && fetcher->lanes.held_bytes < round->hold_bytes; i++) {
        hl_lane *lane = &fetcher->lanes.items[i];
        if (!is_turn_owed)
            lane->turn_bytes = 0;
        hl_fetcher_set_fetching(fetcher, lane, !is_ahead(round, fetcher, i) && lane->turn_bytes < TURN_BYTES);
    }
}

static bool has_enough(const hl_round *round, const hl_fetcher *fetcher, size_t at_hand)
{
    return at_hand * fetcher->lanes.message_bytes >= round->target_bytes ||
           fetcher->lanes.held_bytes >= round->hold_bytes;
}

/* A batch's first round empties the inbox, where a quiet partition may have news. Its last need not. */
static bool has_rest_of_batch(const hl_fetcher *fetcher, size_t at_hand, size_t limit)
{
    for (size_t i = 0; at_hand >= limit && i < fetcher->lanes.count; i++)
        if (fetcher->lanes.items[i].partition->taken)
            return true;
    return false;
}

/* Receives until a round is at hand, the lanes are full or the inbox is empty. Returns how many are at hand. */
static size_t gather(hl_round *round, hl_fetcher *fetcher, size_t limit, int timeout_ms)
{
    for (;;) {
        size_t at_hand = share_out(round, fetcher, limit, true);
        size_t held_bytes = fetcher->lanes.held_bytes;
        if (fetcher->lanes.count > 1)
            take_turns(round, fetcher);
        if (fetcher->lanes.held_bytes != held_bytes)
            continue;
        bool is_alone_and_ahead = fetcher->lanes.count == 1 && is_ahead(round, fetcher, 0);
        if (is_alone_and_ahead || has_enough(round, fetcher, at_hand) || has_rest_of_batch(fetcher, at_hand, limit))
            return at_hand;
        int wait_ms = at_hand ? 0 : timeout_ms;
        if (!hl_fetcher_receive(fetcher, wait_ms))
            return at_hand;
        if (wait_ms)
            timeout_ms = 0;
    }
}

static void excuse_the_silent(hl_round *round, hl_fetcher *fetcher, bool is_waiting)
{
    int64_t now_us = hl_monotonic_us();
    if (!is_waiting || !round->waiting_since_us)
        round->waiting_since_us = is_waiting ? now_us : 0;
    bool is_out_of_patience = is_waiting && now_us - round->waiting_since_us >= PATIENCE_US;
    if (is_out_of_patience)
        round->waiting_since_us = 0;
    for (size_t i = 0; i < fetcher->lanes.count; i++) {
        hl_lane *lane = &fetcher->lanes.items[i];
        if (is_out_of_patience && lane->is_fetching && count_expected(lane))
            lane->excused_until_us = now_us + EXCUSED_US;
        else if (lane->excused_until_us <= now_us)
            lane->excused_until_us = 0;
    }
}

static bool is_any_expected(const hl_fetcher *fetcher)
{
    for (size_t i = 0; i < fetcher->lanes.count; i++)
        if (count_expected(&fetcher->lanes.items[i]))
            return true;
    return false;
}

static void list_values(hl_round *round, hl_fetcher *fetcher)
{
    size_t most = HL_MAX(round->target_bytes / fetcher->lanes.message_bytes, 1) * 2;
    bool have_margins = true;
    for (size_t i = 0; i < fetcher->lanes.count; i++) {
        hl_lane *lane = &fetcher->lanes.items[i];
        hl_claim *claim = &round->claims.items[i];
        claim->granted = HL_MIN(HL_MIN(claim->granted, hl_lane_count(lane)), most - round->values.count);
        hl_vec_reserve(&round->values, round->values.count + claim->granted);
        hl_view *values = round->values.items + round->values.count;
        for (size_t j = 0, count = claim->granted; j < count; j++)
            values[j] = lane->messages.items[lane->first + j].value;
        have_margins &= !claim->granted || !lane->library_messages;
        round->values.count += claim->granted;
        hl_lane_lend(lane);
    }
    round->have_margins = have_margins;
}

static void take_back(hl_round *round, hl_fetcher *fetcher)
{
    for (size_t i = 0; i < fetcher->lanes.count; i++)
        hl_lane_take_back(&fetcher->lanes.items[i]);
    round->values.count = 0;
}

void hl_round_pick(hl_round *round, hl_fetcher *fetcher, size_t limit, int timeout_ms)
{
    hl_vec_reserve(&round->claims, fetcher->lanes.count);
    round->claims.count = fetcher->lanes.count;
    take_back(round, fetcher);
    size_t at_hand = gather(round, fetcher, limit, timeout_ms);
    /* With the lanes full, the partitions that are missing from them cannot arrive. */
    if (!at_hand && fetcher->lanes.held_bytes >= round->hold_bytes)
        at_hand = share_out(round, fetcher, limit, false);
    excuse_the_silent(round, fetcher, !at_hand && is_any_expected(fetcher));
    list_values(round, fetcher);
}

/* librdkafka has threads of its own for that. */
void hl_round_read_ahead(const hl_round *round, hl_fetcher *fetcher)
{
    size_t lent_bytes = round->values.count * fetcher->lanes.message_bytes;
    if (fetcher->direct && fetcher->lanes.held_bytes < HL_MIN(lent_bytes + round->target_bytes, round->hold_bytes))
        hl_fetcher_receive(fetcher, 0);
}

bool hl_round_stock_up(hl_round *round, hl_fetcher *fetcher, size_t limit)
{
    take_back(round, fetcher);
    if (!fetcher->direct || hl_direct_fetch_failure(fetcher->direct) || !is_any_expected(fetcher) ||
        fetcher->lanes.held_bytes >= round->hold_bytes / 4 * 3 || share_out(round, fetcher, limit, true) >= limit)
        return false;
    if (fetcher->lanes.count > 1)
        take_turns(round, fetcher);
    hl_fetcher_receive(fetcher, STOCKING_WAIT_MS);
    return true;
}

const hl_kafka_message *hl_round_message(const hl_round *round, const hl_fetcher *fetcher, size_t index,
                                         const hl_kafka_partition **partition)
{
    HL_ASSERT(index < round->values.count);
    const hl_lane *lane = fetcher->lanes.items;
    for (const hl_claim *claim = round->claims.items; index >= claim->granted; claim++, lane++)
        index -= claim->granted;
    *partition = lane->partition;
    return &lane->lent[lane->first + index];
}

void hl_round_consume(hl_round *round, hl_fetcher *fetcher, size_t count)
{
    HL_ASSERT(count <= round->values.count);
    take_back(round, fetcher);
    for (size_t i = 0; count; i++) {
        size_t from_lane = HL_MIN(count, round->claims.items[i].granted);
        hl_lanes_consume(&fetcher->lanes, &fetcher->lanes.items[i], from_lane);
        count -= from_lane;
    }
}

void hl_round_free(hl_round *round)
{
    hl_vec_free(&round->values);
    hl_vec_free(&round->claims);
}
