#include "stream/kafka/intake.h"

#include "base/log.h"

#define ROUND_BYTES_PER_THREAD (2 * HL_MIB)
#define MAX_QUEUE_BYTES (8 * HL_MIB)
/* librdkafka limits a queue by its payload and by its length; for small messages, the second is what counts. */
#define QUEUE_BYTES_PER_MESSAGE 400

hl_intake hl_intake_make(const hl_runtime *runtime, size_t brokers, size_t partitions, size_t batch_limit)
{
    size_t memory = hl_runtime_share(runtime, HL_SHARE_SOURCE);
    size_t queue_bytes = HL_MIN(memory / 24, MAX_QUEUE_BYTES);
    size_t queue_messages = queue_bytes / QUEUE_BYTES_PER_MESSAGE;
    size_t reply_bytes = memory / 8 / HL_MIN(brokers, partitions);
    /* Small batches need little prefetch, which leaves room in the lanes for more partitions. */
    if (batch_limit && batch_limit < memory) {
        queue_messages = HL_MIN(queue_messages, batch_limit / partitions + 1);
        reply_bytes = HL_MIN(reply_bytes, HL_MAX(memory / 4 / partitions, batch_limit * 256));
    }
    return (hl_intake){
        .round = {.target_bytes = HL_MIN(runtime->threads * ROUND_BYTES_PER_THREAD, memory / 8),
                  .hold_bytes = memory / 2},
        .memory_bytes = memory,
        .limits = {.queue_bytes = queue_bytes, .queue_messages = queue_messages},
        .gauge = hl_fetch_gauge_make(reply_bytes),
    };
}

static bool sets_fetch_size(const hl_properties *settings)
{
    static const char *const keys[] = {"fetch.max.bytes", "max.partition.fetch.bytes", "fetch.message.max.bytes"};
    for (size_t i = 0; i < HL_COUNT(keys); i++)
        if (hl_properties_get(settings, keys[i]))
            return true;
    return false;
}

hl_status hl_intake_keep_up(hl_intake *intake, const hl_properties *settings, hl_kafka_partitions *partitions,
                            hl_error *err)
{
    if (intake->fetcher)
        hl_fetch_gauge_update(&intake->gauge, hl_fetcher_totals(intake->fetcher));
    size_t fetch_bytes = sets_fetch_size(settings) ? 0 : intake->gauge.fetch_bytes;
    if (fetch_bytes != intake->limits.fetch_bytes) {
        hl_log(HL_LOG_DEBUG, "fetching up to %zu KiB at a time", fetch_bytes / HL_KIB);
        hl_intake_drop(intake);
        intake->limits.fetch_bytes = fetch_bytes;
    }
    hl_status status = HL_OK;
    if (!intake->fetcher)
        status = hl_fetcher_open(settings, partitions, intake->limits, &intake->fetcher, err);
    if (status != HL_OK)
        hl_intake_drop(intake);
    return status;
}

void hl_intake_drop(hl_intake *intake)
{
    hl_fetcher_free(intake->fetcher);
    intake->fetcher = NULL;
    intake->gauge.seen = (hl_fetch_totals){0};
}

void hl_intake_free(hl_intake *intake)
{
    hl_intake_drop(intake);
    hl_round_free(&intake->round);
}
