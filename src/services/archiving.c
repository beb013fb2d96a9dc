/* Moving the oldest instants out of the active timeline, in two rounds: copying them, and erasing their files. */

#include "services/backlog.h"
#include "services/clean_policy.h"
#include "table/archive_write.h"

enum {
    INSTANTS_PER_FILE = 100 /* They are in memory together. */
};

typedef struct archiving {
    hl_job job;
    hl_journal *journal; /* For the coordinator alone. */
    hl_table *table;
    hl_timeline instants;
    char *backlog;
    bool is_copied;
    atomic_bool is_cancelled;
} archiving;

static hl_status copy(archiving *self, hl_error *err)
{
    hl_status status = HL_OK;
    for (size_t done = 0, count; status == HL_OK && done < self->instants.count; done += count) {
        if (self->is_cancelled)
            return hl_fail(err, HL_CANCELLED, "cancelled");
        count = HL_MIN(self->instants.count - done, INSTANTS_PER_FILE);
        status = hl_archive_add(self->table, self->instants.items + done, count, &self->job.outputs.bytes, err);
        self->job.outputs.files++;
        self->job.work_done += count;
    }
    return status == HL_OK ? hl_backlog_write(self->table, self->backlog, err) : status;
}

static hl_status run(hl_job *job, hl_error *err)
{
    archiving *self = (archiving *)job;
    return self->is_copied ? hl_timeline_erase(self->table, &self->instants, err) : copy(self, err);
}

static void cancel(hl_job *job)
{
    ((archiving *)job)->is_cancelled = true;
}

static hl_status complete(hl_job *job, hl_error *err)
{
    (void)err;
    archiving *self = (archiving *)job;
    if (self->is_copied) {
        hl_vec_free(&self->journal->retired);
        return HL_OK;
    }
    hl_journal_retire(self->journal, &self->instants);
    self->is_copied = job->runs_again = true;
    return HL_OK;
}

static void destroy(hl_job *job)
{
    archiving *self = (archiving *)job;
    hl_vec_free(&self->instants);
    free(self->backlog);
    free(self);
}

static void lower_to(hl_time *cut, hl_time limit)
{
    if (hl_time_is_set(&limit) && hl_time_compare(&limit, cut) < 0)
        *cut = limit;
}

/* The first commit to stay by the counts alone; not set if archiving is not due. */
static hl_time cut_by_count(const hl_service_request *request)
{
    const hl_timeline *timeline = &request->writer->journal.timeline;
    const hl_lifetimes *lifetimes = &request->writer->lifetimes;
    hl_time cut = {0};
    size_t commits = 0;
    for (size_t i = timeline->count; i-- > 0;)
        if (hl_instant_is_completed_write(&timeline->items[i]) && ++commits == lifetimes->fewest_commits)
            cut = timeline->items[i].time;
    return commits > (request->is_by_hand ? lifetimes->fewest_commits : lifetimes->most_commits) ? cut : (hl_time){0};
}

/* Whatever is older than the active timeline counts as committed, so a pending write must stay, with a completed one
 * before it. A restore needs all that follows its savepoint, and Spark's incremental queries the retained hours. */
static void spare_what_is_in_use(const hl_writer *writer, hl_time *cut)
{
    const hl_timeline *timeline = &writer->journal.timeline;
    hl_time window = writer->lifetimes.policy == HL_KEEP_HOURS ? hl_clean_boundary(writer) : *cut;
    hl_time previous = {0};
    for (size_t i = 0; i < timeline->count && hl_time_compare(&timeline->items[i].time, cut) < 0; i++) {
        const hl_instant *instant = &timeline->items[i];
        if (!hl_action_writes_data(instant->action))
            continue;
        if (instant->state != HL_STATE_COMPLETED || hl_timeline_is_savepointed(timeline, &instant->time) ||
            hl_time_compare(&instant->time, &window) >= 0)
            *cut = hl_time_is_set(&previous) ? previous : instant->time;
        previous = instant->time;
    }
}

/* Without its replace commit, a replaced file group would be part of the table again. */
static hl_status spare_what_is_needed(const hl_service_request *request, hl_time *cut, hl_error *err)
{
    hl_inventory *inventory = request->inventory;
    hl_status status = hl_inventory_refresh(inventory, &request->writer->journal, err);
    const hl_time replacement = hl_inventory_oldest_replacement(inventory);
    if (status == HL_OK && hl_time_is_set(&replacement) && hl_time_compare(&replacement, cut) < 0)
        status = hl_inventory_list(inventory, &request->writer->journal, cut, err);
    lower_to(cut, hl_inventory_oldest_replacement(inventory));
    for (size_t i = 0; i < HL_KEEPSAKE_COUNT; i++)
        lower_to(cut, inventory->holders[i]);
    return status;
}

/* The newest clean stays, since it says what can still be read. Like Java, we leave restores where they are. */
static hl_timeline instants_before(const hl_timeline *timeline, const hl_time *cut)
{
    const hl_instant *newest_clean = NULL;
    for (size_t i = 0; i < timeline->count; i++)
        if (timeline->items[i].action == HL_ACTION_CLEAN && timeline->items[i].state == HL_STATE_COMPLETED)
            newest_clean = &timeline->items[i];
    hl_timeline chosen = {0};
    bool has_write = false;
    for (size_t i = 0; i < timeline->count && hl_time_compare(&timeline->items[i].time, cut) < 0; i++) {
        const hl_instant *instant = &timeline->items[i];
        has_write |= hl_action_writes_data(instant->action);
        if (instant->state == HL_STATE_COMPLETED && instant->action <= HL_ACTION_ROLLBACK && instant != newest_clean)
            hl_vec_push(&chosen, *instant);
    }
    if (!has_write)
        hl_vec_free(&chosen);
    return chosen;
}

static hl_status choose(const hl_service_request *request, hl_timeline *out, hl_time *cut, hl_error *err)
{
    *cut = cut_by_count(request);
    if (!hl_time_is_set(cut))
        return HL_OK;
    spare_what_is_in_use(request->writer, cut);
    hl_time uncompacted;
    hl_status status =
        hl_keeper_oldest_needed(request->writer->journal.keeper, !request->is_dry_run, &uncompacted, err);
    lower_to(cut, uncompacted);
    if (status == HL_OK)
        status = spare_what_is_needed(request, cut, err);
    if (status == HL_OK)
        *out = instants_before(&request->writer->journal.timeline, cut);
    return status;
}

static hl_status measure(archiving *self, const hl_service_request *request, hl_error *err)
{
    hl_entries files = {0};
    hl_status status = hl_timeline_list_files(self->table, &self->instants, &files, err);
    for (size_t i = 0; i < files.count; i++)
        hl_job_add_input(&self->job, request, self->table->dialect.timeline_dir, files.items[i].name,
                         files.items[i].size);
    hl_entries_free(&files);
    return status;
}

static hl_status plan(const hl_service_request *request, hl_job **out, hl_error *err)
{
    hl_journal *journal = &request->writer->journal;
    if (!request->is_by_hand && !hl_options_boolean(request->writer->options, "auto-archive"))
        return HL_OK;
    hl_timeline instants = hl_timeline_copy(&journal->retired); /* Left by a failure to erase. */
    bool is_copied = instants.count > 0;
    hl_time cut = {0};
    hl_status status = is_copied ? HL_OK : choose(request, &instants, &cut, err);
    if (instants.count == 0)
        return status;
    archiving *self = hl_new(archiving);
    *self = (archiving){.job = {.run = run, .cancel = cancel, .complete = complete, .destroy = destroy},
                        .journal = journal,
                        .table = journal->table,
                        .instants = instants,
                        .backlog = hl_backlog_print(request->inventory, &cut),
                        .is_copied = is_copied};
    self->job.units = instants.count;
    self->job.work = 2 * instants.count;
    *out = &self->job;
    return request->is_by_hand ? measure(self, request, err) : HL_OK;
}

const hl_service hl_archiving_service = {"archiving", plan, HL_CLAIM_ARCHIVING};
