#ifndef HL_STREAM_KAFKA_ROUND_H
#define HL_STREAM_KAFKA_ROUND_H

/* Picks the messages of one round of decoding from a fetcher's lanes, and decides which lanes fetch. Under a limit,
 * each partition gets an even part of the batch, as far as the lanes' memory allows. Beyond that they take turns: left
 * alone, librdkafka serves them in a fixed order whenever its queue has been full, and the last would starve. */

#include "base/buf.h"
#include "stream/kafka/fair_share.h"
#include "stream/kafka/fetcher.h"

typedef struct hl_round {
    size_t target_bytes; /* Of the memory of its messages. */
    size_t hold_bytes;   /* The most to keep in lanes. */
    size_t first_lane;   /* Which gets what cannot be divided. */

    HL_VEC(hl_view) values;
    bool have_margins;
    HL_VEC(hl_claim) claims; /* By lane. Once it is picked, `granted` of the lane's messages are in `values`. */
    int64_t waiting_since_us;
} hl_round;

/* Waits up to `timeout_ms` for the first message. `limit` is SIZE_MAX for none. */
void hl_round_pick(hl_round *round, hl_fetcher *fetcher, size_t limit, int timeout_ms);

/* While its messages are being decoded: receives a reply for the next round, if one is there and wanted. */
void hl_round_read_ahead(const hl_round *round, hl_fetcher *fetcher);

/* Between two batches: waits a moment for a reply that the next will need. False if none is wanted. */
bool hl_round_stock_up(hl_round *round, hl_fetcher *fetcher, size_t limit);

/* The message behind one of `values`. Any thread. */
const hl_kafka_message *hl_round_message(const hl_round *round, const hl_fetcher *fetcher, size_t index,
                                         const hl_kafka_partition **partition);

/* Consumes the first `count` of `values`. */
void hl_round_consume(hl_round *round, hl_fetcher *fetcher, size_t count);

void hl_round_free(hl_round *round);

#endif
