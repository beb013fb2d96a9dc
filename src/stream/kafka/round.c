#include "stream/kafka/round.h"

#include "base/clock.h"

/* How long a share is kept for a partition that sends nothing, as when its leader is away. */
#define PATIENCE_US 500000
/* Keeps sums of claims far from overflow. */
#define MAX_CLAIM ((size_t)1 << 40)

/* Divides `limit`, and returns how much of the result is at hand. */
static size_t share_out(hl_round *round, const hl_fetcher *fetcher, size_t limit, bool counts_expected)
{
    for (size_t i = 0; i < fetcher->lanes.count; i++) {
        const hl_lane *lane = &fetcher->lanes.items[i];
        size_t expected = counts_expected && lane->is_fetching ? HL_MIN(hl_lane_expected(lane), MAX_CLAIM) : 0;
        round->claims.items[i] = (hl_claim){lane->partition->taken, hl_lane_count(lane) + expected};
    }
    hl_share_fairly(round->claims.items, round->claims.count, limit, round->first_lane);
    size_t at_hand = 0;
    for (size_t i = 0; i < fetcher->lanes.count; i++)
        at_hand += HL_MIN(round->claims.items[i].granted, hl_lane_count(&fetcher->lanes.items[i]));
    return at_hand;
}

/* A lane that holds more than it may give would only keep the others from the inbox. */
static void park_lanes_ahead(const hl_round *round, hl_fetcher *fetcher)
{
    for (size_t i = 0; i < fetcher->lanes.count; i++) {
        hl_lane *lane = &fetcher->lanes.items[i];
        bool is_ahead = hl_lane_count(lane) > round->claims.items[i].granted && fetcher->lanes.count > 1;
        if (!is_ahead || fetcher->parked_count < round->max_parked)
            hl_fetcher_set_parked(fetcher, lane, is_ahead);
    }
}

/* Receives until a round is at hand, the lanes are full or the inbox is empty. Returns how many are at hand. */
static size_t gather(hl_round *round, hl_fetcher *fetcher, size_t limit, int timeout_ms)
{
    for (;;) {
        size_t at_hand = share_out(round, fetcher, limit, true);
        park_lanes_ahead(round, fetcher);
        bool has_enough = at_hand * hl_fetcher_message_bytes(fetcher) >= round->target_bytes;
        if (has_enough || fetcher->held_bytes >= round->hold_bytes)
            return at_hand;
        int wait_ms = at_hand ? 0 : timeout_ms;
        if (!hl_fetcher_receive(fetcher, wait_ms))
            return at_hand;
        if (wait_ms)
            timeout_ms = 0;
    }
}

static bool is_out_of_patience(hl_round *round, const hl_fetcher *fetcher)
{
    int64_t now_us = hl_monotonic_us();
    if (!round->starved_since_us)
        round->starved_since_us = now_us;
    return fetcher->held_bytes >= round->hold_bytes || now_us - round->starved_since_us >= PATIENCE_US;
}

static void list_values(hl_round *round, const hl_fetcher *fetcher)
{
    size_t most = HL_MAX(round->target_bytes / hl_fetcher_message_bytes(fetcher), 1) * 2;
    for (size_t i = 0; i < fetcher->lanes.count; i++) {
        const hl_lane *lane = &fetcher->lanes.items[i];
        hl_claim *claim = &round->claims.items[i];
        claim->granted = HL_MIN(HL_MIN(claim->granted, hl_lane_count(lane)), most - round->values.count);
        for (size_t j = 0; j < claim->granted; j++) {
            const rd_kafka_message_t *message = lane->messages.items[lane->first + j];
            hl_vec_push(&round->values, hl_view_at(message->payload, message->len));
        }
    }
}

void hl_round_pick(hl_round *round, hl_fetcher *fetcher, size_t limit, int timeout_ms)
{
    hl_vec_reserve(&round->claims, fetcher->lanes.count);
    round->claims.count = fetcher->lanes.count;
    round->values.count = 0;
    if (gather(round, fetcher, limit, timeout_ms) || !fetcher->held_bytes)
        round->starved_since_us = 0;
    else if (is_out_of_patience(round, fetcher))
        share_out(round, fetcher, limit, false);
    list_values(round, fetcher);
}

const rd_kafka_message_t *hl_round_message(const hl_round *round, const hl_fetcher *fetcher, size_t index)
{
    HL_ASSERT(index < round->values.count);
    const hl_lane *lane = fetcher->lanes.items;
    for (const hl_claim *claim = round->claims.items; index >= claim->granted; claim++, lane++)
        index -= claim->granted;
    return lane->messages.items[lane->first + index];
}

void hl_round_consume(hl_round *round, hl_fetcher *fetcher, size_t count)
{
    HL_ASSERT(count <= round->values.count);
    for (size_t i = 0; count; i++) {
        size_t from_lane = HL_MIN(count, round->claims.items[i].granted);
        hl_fetcher_consume(fetcher, &fetcher->lanes.items[i], from_lane);
        count -= from_lane;
    }
    round->values.count = 0;
}

void hl_round_free(hl_round *round)
{
    hl_vec_free(&round->values);
    hl_vec_free(&round->claims);
}
