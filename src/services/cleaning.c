/* Removing the files that no retained commit needs. Plans are Java's, so either side can finish the other's. */

#include "services/clean_policy.h"
#include "services/inventory.h"
#include "storage/overlap.h"
#include "table/clean_plan.h"

typedef struct cleaning {
    hl_job job;
    hl_journal *journal; /* These two are for the coordinator alone. */
    hl_inventory *inventory;
    hl_storage *storage;
    hl_instant instant;
    json_t *plan;
    hl_written_files files;
    int64_t duration_ms;
    atomic_bool is_cancelled;
} cleaning;

static hl_status remove_file(void *context, size_t number, hl_error *err)
{
    cleaning *self = context;
    if (self->is_cancelled)
        return hl_fail(err, HL_CANCELLED, "cancelled");
    char *path = hl_path_join(self->files.items[number].partition, self->files.items[number].name);
    hl_status status = self->storage->ops->remove(self->storage, path, err);
    free(path);
    self->job.work_done++;
    return status;
}

static hl_status run(hl_job *job, hl_error *err)
{
    cleaning *self = (cleaning *)job;
    int64_t start_us = hl_monotonic_us();
    hl_status status = hl_storage_each(self->storage, self->files.count, remove_file, self, err);
    self->duration_ms = (hl_monotonic_us() - start_us) / 1000;
    return status;
}

static void cancel(hl_job *job)
{
    ((cleaning *)job)->is_cancelled = true;
}

static void note_clean(hl_inventory *inventory, const hl_time *time, const json_t *clean)
{
    const hl_time boundary = hl_clean_recorded_boundary(clean);
    inventory->last_clean = *time;
    if (hl_time_compare(&boundary, &inventory->boundary) > 0)
        inventory->boundary = boundary;
}

static hl_status complete(hl_job *job, hl_error *err)
{
    cleaning *self = (cleaning *)job;
    for (size_t i = 0; i < self->files.count; i++)
        hl_inventory_forget_file(self->inventory, self->files.items[i].partition, self->files.items[i].name);
    json_t *metadata = hl_clean_metadata_encode(self->plan, &self->instant.time, &self->files, self->duration_ms);
    hl_status status = hl_journal_complete(self->journal, &self->instant, metadata, err);
    if (status == HL_OK)
        note_clean(self->inventory, &self->instant.time, metadata);
    json_decref(metadata);
    return status;
}

static void destroy(hl_job *job)
{
    cleaning *self = (cleaning *)job;
    json_decref(self->plan);
    hl_written_files_free(&self->files);
    free(self);
}

/* The newest completed clean, or NULL, and how many commits have followed it. */
static const hl_instant *find_last_clean(const hl_timeline *timeline, int64_t *later_commits)
{
    *later_commits = 0;
    for (size_t i = timeline->count; i-- > 0;) {
        if (timeline->items[i].action == HL_ACTION_CLEAN && timeline->items[i].state == HL_STATE_COMPLETED)
            return &timeline->items[i];
        *later_commits += hl_instant_is_completed_write(&timeline->items[i]);
    }
    return NULL;
}

/* Readers trust the newest clean, so one under a longer retention must not promise files that are gone. */
static hl_status raise_to_last_boundary(cleaning *self, const hl_instant *last, hl_time *boundary, hl_error *err)
{
    hl_status status = HL_OK;
    if (last && hl_time_compare(&last->time, &self->inventory->last_clean) != 0) {
        json_t *metadata = NULL;
        status = hl_instant_read(self->journal->table, last, HL_STATE_COMPLETED, &metadata, err);
        if (status == HL_OK)
            note_clean(self->inventory, &last->time, metadata);
        json_decref(metadata);
    }
    if (hl_time_is_set(boundary) && hl_time_compare(&self->inventory->boundary, boundary) > 0)
        *boundary = self->inventory->boundary;
    return status;
}

static hl_status plan_anew(cleaning *self, const hl_service_request *request, hl_error *err)
{
    const hl_writer *writer = request->writer;
    hl_journal *journal = self->journal;
    int64_t later_commits;
    const hl_instant *last = find_last_clean(&journal->timeline, &later_commits);
    int64_t every =
        HL_MIN(hl_options_number(writer->options, "clean-every"), (int64_t)writer->lifetimes.fewest_commits);
    if (!request->is_by_hand && every > 1 && later_commits < every)
        return HL_OK;
    hl_time boundary = hl_clean_boundary(writer);
    hl_status status = hl_clean_choose(request, &boundary, &self->files, &self->job.units, err);
    if (status != HL_OK || self->files.count == 0 || request->is_dry_run)
        return status;
    status = raise_to_last_boundary(self, last, &boundary, err);
    self->plan = hl_clean_plan_encode(journal->table, &journal->timeline,
                                      hl_clean_policy_name(writer->lifetimes.policy), &boundary, &self->files);
    return status == HL_OK ? hl_journal_request(journal, HL_ACTION_CLEAN, self->plan, &self->instant, err) : status;
}

static hl_status measure_file(void *context, size_t number, hl_error *err)
{
    cleaning *self = context;
    hl_written_file *file = &self->files.items[number];
    char *path = hl_path_join(file->partition, file->name);
    hl_input *input = NULL;
    hl_status status = self->storage->ops->open(self->storage, path, &input, err);
    file->size = input ? input->size : 0;
    hl_input_close(input);
    free(path);
    return status == HL_NOT_FOUND ? HL_OK : status;
}

static uint64_t count_groups(const hl_written_files *files)
{
    hl_intern ids = {0};
    for (size_t i = 0; i < files->count; i++) {
        const char *name = files->items[i].name + (files->items[i].name[0] == '.');
        char *id = hl_format("%s/%.*s", files->items[i].partition, (int)strcspn(name, "_"), name);
        hl_intern_add(&ids, hl_view_of(id));
        free(id);
    }
    uint64_t count = ids.ends.count;
    hl_intern_free(&ids);
    return count;
}

/* A plan has only names; sizes are for the summary. */
static hl_status take_up(cleaning *self, const hl_service_request *request, hl_error *err)
{
    hl_status status = hl_instant_read(self->journal->table, &self->instant, HL_STATE_REQUESTED, &self->plan, err);
    hl_clean_plan_list_files(self->plan, &self->files);
    self->job.units = count_groups(&self->files);
    return status == HL_OK && request->is_by_hand
               ? hl_storage_each(self->storage, self->files.count, measure_file, self, err)
               : status;
}

static hl_status plan(const hl_service_request *request, hl_job **out, hl_error *err)
{
    hl_journal *journal = &request->writer->journal;
    if (!request->is_by_hand && !hl_options_boolean(request->writer->options, "auto-clean"))
        return HL_OK;
    const hl_instant *pending = hl_timeline_oldest_pending(&journal->timeline, HL_ACTION_CLEAN);
    cleaning *self = hl_new(cleaning);
    *self = (cleaning){
        .job = {.run = run, .cancel = cancel, .complete = complete, .destroy = destroy, .is_resumed = pending != NULL},
        .journal = journal,
        .inventory = request->inventory,
        .storage = journal->table->storage};
    if (pending)
        self->instant = *pending;
    hl_status status = pending ? take_up(self, request, err) : plan_anew(self, request, err);
    if (status != HL_OK || (!pending && self->files.count == 0)) {
        hl_job_free(&self->job);
        return status;
    }
    for (const hl_written_file *file = self->files.items; file != self->files.items + self->files.count; file++)
        hl_job_add_input(&self->job, request, file->partition, file->name, file->size);
    self->job.work = self->files.count;
    self->job.time = self->instant.time;
    *out = &self->job;
    /* Older releases read the plan from the inflight file. */
    return request->is_dry_run ? HL_OK
                               : hl_journal_start(journal, &self->instant, self->files.count ? self->plan : NULL, err);
}

const hl_service hl_cleaning_service = {"clean", plan, HL_CLAIM_CLEANING};
