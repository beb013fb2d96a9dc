#include "monitor/health.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

HL_PRINTF(3, 4) static hl_health verdict(const char *state, bool is_ready, const char *format, ...)
{
    hl_health health = {state, is_ready};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(health.reason, sizeof health.reason, format, arguments);
    va_end(arguments);
    return health;
}

static int64_t elapsed_us(int64_t since_us, int64_t now_us)
{
    return since_us ? now_us - since_us : 0;
}

static hl_health judge_running(const hl_readings *readings, int64_t now_us)
{
    int64_t cut_off_us = elapsed_us(readings->cut_off_since_us, now_us);
    int64_t behind_us = elapsed_us(readings->behind_since_us, now_us);
    int64_t silent_us = now_us - readings->heard_us;
    if (readings->cut_off_since_us) {
        bool may_pass = HL_MAX(cut_off_us, behind_us) <= readings->patience_us;
        return verdict(may_pass ? "degraded" : "stalled", may_pass, "Kafka has not answered for %" PRId64 " s",
                       cut_off_us / 1000000);
    }
    if (behind_us > readings->patience_us)
        return verdict("stalled", false, "the lag is %" PRIu64 ", and no commit has landed for %" PRId64 " s",
                       readings->figures[HL_FIGURE_LAG], behind_us / 1000000);
    /* Held up between batches, it would not learn of new messages either. */
    if (silent_us > readings->patience_us)
        return verdict("stalled", false, "it has been waiting for storage or a lock for %" PRId64 " s",
                       silent_us / 1000000);
    for (size_t i = 0; i < readings->service_count; i++)
        if (readings->services[i].is_failing)
            return verdict("degraded", true, "%s has failed, and will be tried again", readings->services[i].name);
    if (readings->is_catalog_failing)
        return verdict("degraded", true, "the Hive metastore has been behind for %" PRIu64 " s",
                       readings->figures[HL_FIGURE_CATALOG_MS] / 1000);
    return (hl_health){"healthy", true};
}

hl_health hl_health_judge(const hl_readings *readings, int64_t now_us)
{
    switch (readings->phase) {
    case HL_PHASE_STARTING:
        return verdict("starting", false, "it is opening the table and its source");
    case HL_PHASE_RUNNING:
        return judge_running(readings, now_us);
    case HL_PHASE_FINISHING:
        return verdict("healthy", true, "it has made its last commit, and is finishing its table services");
    case HL_PHASE_FINISHED:
        return (hl_health){"finished", true};
    default:
        return verdict("failed", false, "it has stopped with an error");
    }
}

int64_t hl_health_freshness_ms(const hl_readings *readings, int64_t now_us, int64_t now_ms)
{
    /* A producer's clock may be ahead, and a message that was not fetched has no known time. */
    int64_t waited_ms = elapsed_us(readings->behind_since_us, now_us) / 1000;
    return readings->oldest_ms ? HL_MAX(now_ms - readings->oldest_ms, waited_ms) : waited_ms;
}
