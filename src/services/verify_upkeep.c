/* What a writer should have seen to. The limits lie well past those at which it acts, so a live one is never late. */

#include <inttypes.h>

#include "services/clustering_policy.h"
#include "services/inventory.h"
#include "services/verify_checkup.h"
#include "table/file_name.h"

enum {
    TOO_MANY_TINY_FILES = 10,
    TINY_FILE_BYTES = 1 << 20,
    TOO_MANY_SMALL_FILES = 64,
    FEWEST_OVERDUE_COMMITS = 10,
    FEWEST_OVERDUE_LOGS = 20,
    MOST_OVERDUE_LOGS = 200,
};

static void mend_by_running(const hl_checkup *checkup, hl_finding *finding, const char *command)
{
    hl_finding_mend_with(checkup, finding, hl_format("hoodlet %s %s", command, checkup->shell_location));
}

static void add_unfinished(hl_checkup *checkup, const hl_instant *instant)
{
    /* Any command that takes the lock finishes a rollback or restore first; compact is one that removes nothing. */
    static const char *const commands[HL_ACTION_INDEXING + 1] = {
        [HL_ACTION_COMPACTION] = "compact", [HL_ACTION_CLUSTERING] = "cluster", [HL_ACTION_CLEAN] = "clean",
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
    else if (instant->action == HL_ACTION_SAVEPOINT)
        hl_finding_mend_with(checkup, finding,
                             hl_format("hoodlet savepoint %s %s", checkup->shell_location, instant->time.text));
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

/* Asks the service itself, by a dry run. A table with which that fails has worse findings than this one. */
static uint64_t count_waiting_files(const hl_checkup *checkup, const hl_service *service)
{
    hl_options *options = hl_options_copy(checkup->options);
    hl_properties_set(&options->values, "dry-run", "true");
    hl_inventory inventory = {0};
    hl_service_request request = {.inventory = &inventory, .is_by_hand = true, .is_dry_run = true};
    hl_job *job = NULL;
    hl_error ignored;
    bool is_planned = hl_writer_open_for_upkeep(checkup->table->storage, options, checkup->runtime, 0, &request.writer,
                                                &ignored) == HL_OK &&
                      hl_writer_schema(request.writer) && service->plan(&request, &job, &ignored) == HL_OK;
    uint64_t files = is_planned && job ? job->inputs.files : 0;
    hl_job_free(job);
    hl_inventory_free(&inventory);
    hl_writer_free(request.writer);
    hl_options_free(options);
    return files;
}

static void check_history(hl_checkup *checkup)
{
    const hl_options *options = checkup->options;
    int64_t active = 0, since_clean = 0;
    for (size_t i = 0; i < checkup->timeline.count; i++) {
        const hl_instant *instant = &checkup->timeline.items[i];
        active += hl_instant_is_completed_write(instant);
        since_clean = instant->action == HL_ACTION_CLEAN ? 0 : since_clean + hl_instant_is_completed_write(instant);
    }
    int64_t clean_limit =
        2 * (hl_options_number(options, "retain-commits") + hl_options_number(options, "clean-every"));
    uint64_t files = since_clean > HL_MAX(clean_limit, FEWEST_OVERDUE_COMMITS)
                         ? count_waiting_files(checkup, &hl_cleaning_service)
                         : 0;
    if (files)
        mend_by_running(
            checkup,
            hl_checkup_add(checkup, HL_WARNING, "overdue-clean", NULL,
                           hl_format("%" PRId64 " commits have passed without a clean, which would remove %" PRIu64
                                     " file%s",
                                     since_clean, files, files == 1 ? "" : "s")),
            "clean");
    if (active > HL_MAX(2 * hl_options_number(options, "keep-max-commits"), FEWEST_OVERDUE_COMMITS) &&
        count_waiting_files(checkup, &hl_archiving_service))
        mend_by_running(
            checkup,
            hl_checkup_add(checkup, HL_WARNING, "overdue-archive", NULL,
                           hl_format("%" PRId64 " commits are active, and the oldest could be archived", active)),
            "archive");
}

hl_status hl_verify_upkeep(hl_checkup *checkup, hl_error *err)
{
    hl_status status = check_unfinished(checkup, err);
    for (size_t first = 0, count; first < checkup->slices.count; first += count) {
        count = hl_checkup_partition_size(checkup, first);
        check_small_files(checkup, checkup->slices.items + first, count);
    }
    check_logs(checkup);
    check_history(checkup);
    return status;
}
