#include "services/compaction_policy.h"

enum {
    FEWEST_LOGS = 10,
    MOST_LOGS = 100,
    OLDEST_LOG_MS = 3600000,
};

/* A streaming job that turns off inline compaction still compacts, unless it turns off the other kind too. */
bool hl_compaction_is_automatic(const hl_options *options)
{
    return hl_options_boolean(options, "auto-compact") &&
           (hl_options_boolean(options, "hoodie.datasource.compaction.async.enable") ||
            hl_options_boolean(options, "hoodie.compact.inline"));
}

static int64_t commits_since_compaction(const hl_writer *writer)
{
    const hl_timeline *timeline = &writer->journal.timeline;
    int64_t count = 0;
    for (size_t i = 0; i < timeline->count; i++) {
        const hl_instant *instant = &timeline->items[i];
        if (instant->action == HL_ACTION_COMPACTION)
            count = 0;
        else if (instant->action == HL_ACTION_DELTACOMMIT && hl_sealed_counts_as_completed(&writer->sealed, instant))
            count++;
    }
    return count;
}

/* Rewriting costs what the base file weighs, so a larger one waits for more: then the cost per logged row is bounded,
 * and so is a query's time in the logs. Avro takes about three times the room of Parquet. */
static bool is_due(const hl_writer *writer, const hl_file_slice *slice, int64_t now_ms)
{
    size_t log_limit = HL_MIN(HL_MAX(slice->base.size / HL_MIB, FEWEST_LOGS), MOST_LOGS);
    return slice->logs.count >= log_limit || hl_file_slice_log_bytes(slice) >= HL_MAX(3 * slice->base.size, HL_MIB) ||
           now_ms - hl_time_to_ms(writer->journal.table, &slice->logs.items[0].time) >= OLDEST_LOG_MS;
}

hl_status hl_compaction_choose(hl_writer *writer, bool is_forced, hl_file_groups *out, hl_error *err)
{
    int64_t every = hl_options_number(writer->options, "compact-every");
    if (!is_forced && every && commits_since_compaction(writer) < every)
        return HL_OK;
    hl_status status = hl_layout_open_all(&writer->layout, err);
    int64_t now_ms = writer->journal.clock->now_ms(writer->journal.clock);
    for (size_t i = 0; status == HL_OK && i < writer->layout.groups.count; i++) {
        hl_file_group *group = writer->layout.groups.items[i];
        const hl_file_slice *slice = &group->slice;
        if (slice->logs.count && !slice->is_compacting && !slice->is_clustering &&
            (is_forced || every || is_due(writer, slice, now_ms)))
            hl_vec_push(out, group);
    }
    return status;
}
