#include "stream/kafka/intake.h"

#include "base/clock.h"
#include "base/log.h"

#define ROUND_BYTES_PER_THREAD (2 * HL_MIB)
#define MAX_QUEUE_BYTES (8 * HL_MIB)
/* librdkafka limits a queue by its payload and by its length; for small messages, the second is what counts. */
#define QUEUE_BYTES_PER_MESSAGE 400
/* Before fetching directly is tried again. Each try costs connections, and what was prefetched. */
#define SHORTEST_PAUSE_US (INT64_C(10) * 1000000)
#define LONGEST_PAUSE_US (INT64_C(600) * 1000000)

hl_intake hl_intake_make(const hl_runtime *runtime, hl_intake_cluster cluster, size_t batch_limit, bool may_be_direct)
{
    size_t brokers = hl_kafka_broker_count(cluster.client);
    size_t partitions = cluster.partitions->count;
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
        .cluster = cluster,
        .round = {.target_bytes = HL_MIN(runtime->threads * ROUND_BYTES_PER_THREAD, memory / 8),
                  .hold_bytes = memory / 2},
        .limits = {.queue_bytes = queue_bytes, .queue_messages = queue_messages},
        .gauge = hl_fetch_gauge_make(reply_bytes),
        .direct_from_us = may_be_direct && hl_direct_fetch_suits(cluster.settings) ? 0 : INT64_MAX,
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

static void open_direct(hl_intake *intake)
{
    const hl_intake_cluster *cluster = &intake->cluster;
    hl_intake_drop(intake);
    hl_fetcher *fetcher = &intake->fetcher;
    fetcher->lanes = hl_lanes_make(cluster->partitions);
    fetcher->direct = hl_direct_fetch_open(cluster->settings, cluster->client, cluster->topics, intake->gauge.allowance,
                                           &fetcher->lanes);
    intake->direct_from_us = hl_monotonic_us();
}

/* The lanes stay as they are, for librdkafka to go on with. */
static void pause_direct(hl_intake *intake)
{
    hl_log(HL_LOG_DEBUG, "fetching through librdkafka: %s", hl_direct_fetch_failure(intake->fetcher.direct));
    hl_direct_fetch_free(intake->fetcher.direct);
    intake->fetcher.direct = NULL;
    int64_t now_us = hl_monotonic_us();
    bool has_lasted = now_us - intake->direct_from_us > LONGEST_PAUSE_US;
    intake->direct_pause_us = has_lasted || !intake->direct_pause_us
                                  ? SHORTEST_PAUSE_US
                                  : HL_MIN(2 * intake->direct_pause_us, LONGEST_PAUSE_US);
    intake->direct_from_us = now_us + intake->direct_pause_us;
}

static hl_status keep_library_up(hl_intake *intake, hl_error *err)
{
    hl_fetcher *fetcher = &intake->fetcher;
    if (fetcher->library)
        hl_fetch_gauge_update(&intake->gauge, hl_library_fetch_totals(fetcher->library));
    size_t fetch_bytes = sets_fetch_size(intake->cluster.settings) ? 0 : intake->gauge.fetch_bytes;
    if (fetch_bytes != intake->limits.fetch_bytes) {
        hl_log(HL_LOG_DEBUG, "fetching up to %zu KiB at a time", fetch_bytes / HL_KIB);
        if (fetcher->library)
            hl_intake_drop(intake);
        intake->limits.fetch_bytes = fetch_bytes;
    }
    if (fetcher->library)
        return HL_OK;
    if (!fetcher->lanes.items)
        fetcher->lanes = hl_lanes_make(intake->cluster.partitions);
    hl_status status =
        hl_library_fetch_open(intake->cluster.settings, &fetcher->lanes, intake->limits, &fetcher->library, err);
    if (status != HL_OK)
        hl_intake_drop(intake);
    return status;
}

hl_status hl_intake_keep_up(hl_intake *intake, hl_error *err)
{
    hl_fetcher *fetcher = &intake->fetcher;
    if (!fetcher->direct && hl_monotonic_us() >= intake->direct_from_us &&
        (!fetcher->library || hl_library_fetch_is_calm(fetcher->library)))
        open_direct(intake);
    if (fetcher->direct && hl_direct_fetch_failure(fetcher->direct))
        pause_direct(intake);
    return fetcher->direct ? HL_OK : keep_library_up(intake, err);
}

void hl_intake_drop(hl_intake *intake)
{
    hl_fetcher_free(&intake->fetcher);
    intake->gauge.seen = (hl_fetch_totals){0};
}

void hl_intake_free(hl_intake *intake)
{
    hl_intake_drop(intake);
    hl_round_free(&intake->round);
}
