/* What a writer should have seen to. The limits lie well past those at which it acts, so a live one is never late. */

#include "services/clustering_policy.h"
#include "services/verify_checkup.h"
#include "table/file_name.h"

enum {
    TOO_MANY_TINY_FILES = 10,
    TINY_FILE_BYTES = 1 << 20,
    TOO_MANY_SMALL_FILES = 64,
    FEWEST_OVERDUE_LOGS = 20,
    MOST_OVERDUE_LOGS = 200,
};

static void mend_by_running(const hl_checkup *checkup, hl_finding *finding, const char *command)
{
    hl_finding_mend_with(checkup, finding, hl_format("hoodlet %s %s", command, checkup->shell_location));
}

static void add_unfinished(hl_checkup *checkup, const hl_instant *instant)
{
    static const char *const commands[HL_ACTION_INDEXING + 1] = {
        [HL_ACTION_COMPACTION] = "compact", [HL_ACTION_CLUSTERING] = "cluster", [HL_ACTION_CLEAN] = "compact",
        [HL_ACTION_ROLLBACK] = "compact",   [HL_ACTION_RESTORE] = "compact",
    };
    const char *action = instant->action == HL_ACTION_CLUSTERING
                             ? "clustering"
                             : hl_action_name(checkup->table, instant->action, HL_STATE_REQUESTED);
    hl_finding *finding = hl_checkup_add(
        checkup, HL_WARNING, "unfinished-instant", NULL,
        hl_format("the %s %s is unfinished (%s)", action, instant->time.text, hl_state_name(instant->state)));
    bool is_write = instant->action <= HL_ACTION_REPLACECOMMIT;
    finding->advice = hl_text_copy(is_write || commands[instant->action]
                                       ? "If a writer is at work, leave it be. The next one also sees to it."
                                       : "Finish it or roll it back with the engine that began it.");
    if (is_write)
        hl_finding_mend_with(checkup, finding,
                             hl_format("hoodlet rollback %s %s", checkup->shell_location, instant->time.text));
    else if (commands[instant->action])
        mend_by_running(checkup, finding, commands[instant->action]);
}

/* One that has ended while the rows were read had a live writer. */
static hl_status check_unfinished(hl_checkup *checkup, hl_error *err)
{
    hl_timeline now = {0};
    hl_status status = hl_timeline_load(checkup->table, &now, err);
    for (size_t i = 0; i < now.count; i++)
        if (now.items[i].state != HL_STATE_COMPLETED && hl_timeline_find(&checkup->timeline, &now.items[i].time))
            add_unfinished(checkup, &now.items[i]);
    hl_vec_free(&now);
    return status == HL_CORRUPT ? HL_OK : status;
}

static void check_small_files(hl_checkup *checkup, const hl_file_slice *slices, size_t count)
{
    hl_clustering_sizes sizes = hl_clustering_sizes_of(checkup->options);
    size_t small = 0, tiny = 0;
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t size = hl_file_slice_merged_size(&slices[i]);
        if (hl_file_id_looks_like_bucket(slices[i].file_id))
            return;
        if (size >= HL_MIN(sizes.small_bytes, sizes.target_bytes / 2) || slices[i].is_compacting ||
            slices[i].is_clustering)
            continue;
        small++;
        tiny += size < TINY_FILE_BYTES;
        bytes += size;
    }
    if (tiny < TOO_MANY_TINY_FILES && small < TOO_MANY_SMALL_FILES && bytes < 3 * sizes.target_bytes)
        return;
    char *place = hl_partition_phrase(slices->partition);
    mend_by_running(checkup,
                    hl_checkup_add(checkup, HL_WARNING, "small-files", slices->partition,
                                   hl_format("%s has %zu small files, of %.0f KiB on average", place, small,
                                             (double)bytes / (double)small / HL_KIB)),
                    "cluster");
    free(place);
}

static void check_logs(hl_checkup *checkup)
{
    uint64_t every = (uint64_t)hl_options_number(checkup->options, "compact-every");
    size_t overdue = 0, most = 0;
    for (size_t i = 0; i < checkup->slices.count; i++) {
        const hl_file_slice *slice = &checkup->slices.items[i];
        uint64_t limit = every ? 2 * every + 2
                               : HL_MIN(HL_MAX(2 * slice->base.size / HL_MIB, FEWEST_OVERDUE_LOGS), MOST_OVERDUE_LOGS);
        if (slice->logs.count >= limit && !slice->is_compacting && !slice->is_clustering) {
            overdue++;
            most = HL_MAX(most, slice->logs.count);
        }
    }
    if (overdue)
        mend_by_running(checkup,
                        hl_checkup_add(checkup, HL_WARNING, "overdue-compaction", NULL,
                                       hl_format("compaction is overdue in %zu file group%s, with up to %zu logs",
                                                 overdue, overdue == 1 ? "" : "s", most)),
                        "compact");
}

hl_status hl_verify_upkeep(hl_checkup *checkup, hl_error *err)
{
    hl_status status = check_unfinished(checkup, err);
    for (size_t first = 0, count; first < checkup->slices.count; first += count) {
        count = hl_checkup_partition_size(checkup, first);
        check_small_files(checkup, checkup->slices.items + first, count);
    }
    check_logs(checkup);
    return status;
}
