#include "stream/kafka/prefetch.h"

#include "base/log.h"

#define ROUND_BYTES_PER_THREAD (2 * HL_MIB)
#define MAX_QUEUE_BYTES (8 * HL_MIB)
/* librdkafka limits a queue by its payload and by its length; for small messages, the second is what counts. */
#define QUEUE_BYTES_PER_MESSAGE 400

hl_prefetch hl_prefetch_make(const hl_runtime *runtime, size_t brokers, size_t partitions, size_t batch_limit)
{
    size_t memory = hl_runtime_share(runtime, HL_SHARE_SOURCE);
    size_t queue_bytes = HL_MIN(memory / 24, MAX_QUEUE_BYTES);
    size_t queue_messages = queue_bytes / QUEUE_BYTES_PER_MESSAGE;
    size_t reply_bytes = memory / 8 / HL_MIN(brokers, partitions);
    /* Small batches need little prefetch, which leaves room to park more partitions. */
    if (batch_limit && batch_limit < memory) {
        queue_messages = HL_MIN(queue_messages, batch_limit / partitions + 1);
        reply_bytes = HL_MIN(reply_bytes, HL_MAX(memory / 4 / partitions, batch_limit * 256));
    }
    return (hl_prefetch){
        .round = {.target_bytes = HL_MIN(runtime->threads * ROUND_BYTES_PER_THREAD, memory / 8),
                  .hold_bytes = memory / 3},
        .memory_bytes = memory,
        .limits = {.queue_bytes = queue_bytes, .queue_messages = queue_messages},
        .gauge = hl_fetch_gauge_make(reply_bytes),
    };
}

static bool sets_fetch_size(const hl_properties *settings)
{
    static const char *const keys[] = {"fetch.max.bytes", "max.partition.fetch.bytes", "fetch.message.max.bytes",
                                       "message.max.bytes"};
    for (size_t i = 0; i < HL_COUNT(keys); i++)
        if (hl_properties_get(settings, keys[i]))
            return true;
    return false;
}

/* A parked partition fetches until its queue is full, and may overshoot by one reply. */
static size_t count_parkable(const hl_prefetch *prefetch)
{
    size_t by_length = prefetch->limits.queue_messages * hl_fetcher_message_bytes(prefetch->fetcher);
    size_t queue_memory = HL_MIN(by_length, 2 * prefetch->limits.queue_bytes);
    size_t reply_memory = prefetch->gauge.reply_memory ? prefetch->gauge.reply_memory : prefetch->gauge.allowance;
    return HL_MAX(prefetch->memory_bytes / 2 / (queue_memory + reply_memory), 1);
}

hl_status hl_prefetch_keep_up(hl_prefetch *prefetch, const hl_properties *settings, hl_kafka_partitions *partitions,
                              hl_error *err)
{
    if (prefetch->fetcher)
        hl_fetch_gauge_update(&prefetch->gauge, hl_fetcher_totals(prefetch->fetcher));
    size_t fetch_bytes = sets_fetch_size(settings) ? 0 : prefetch->gauge.fetch_bytes;
    if (fetch_bytes != prefetch->limits.fetch_bytes) {
        hl_log(HL_LOG_DEBUG, "fetching up to %zu KiB at a time", fetch_bytes / HL_KIB);
        hl_prefetch_drop(prefetch);
        prefetch->limits.fetch_bytes = fetch_bytes;
    }
    hl_status status = HL_OK;
    if (!prefetch->fetcher)
        status = hl_fetcher_open(settings, partitions, prefetch->limits, &prefetch->fetcher, err);
    if (status == HL_OK)
        prefetch->round.max_parked = count_parkable(prefetch);
    else
        hl_prefetch_drop(prefetch);
    return status;
}

void hl_prefetch_drop(hl_prefetch *prefetch)
{
    hl_fetcher_free(prefetch->fetcher);
    prefetch->fetcher = NULL;
    prefetch->gauge.seen = (hl_fetch_totals){0};
}

void hl_prefetch_free(hl_prefetch *prefetch)
{
    hl_prefetch_drop(prefetch);
    hl_round_free(&prefetch->round);
}
