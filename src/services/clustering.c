/* Merging small file groups into new ones, which replace them. */

#include <pthread.h>

#include "base/log.h"
#include "services/clustering_files.h"
#include "services/clustering_policy.h"
#include "table/file_name.h"
#include "write/markers.h"
#include "write/page_cache.h"

enum {
    MOST_OUTPUTS = 100000,
    RETIRED_GROUPS_TO_KEEP = 10000,
};

typedef struct clustering {
    hl_job job;
    hl_writer *writer; /* For the coordinator alone. */
    hl_pool *pool;
    hl_instant instant;
    hl_clustering_plan plan;
    char *schema_json;
    hl_file_context files;
    hl_sort_order order;
    hl_names texts;                   /* What `outputs` borrow. */
    HL_VEC(hl_clustering_task) tasks; /* One for each group of the plan. They own their outputs. */

    pthread_mutex_t running;
    atomic_bool has_given_way;
} clustering;

static hl_status write_group(void *context, size_t number, hl_error *err)
{
    return hl_clustering_write_files(&((clustering *)context)->tasks.items[number], err);
}

static hl_status run(hl_job *job, hl_error *err)
{
    clustering *self = (clustering *)job;
    self->files.parquet.pool = job->spared_threads ? NULL : self->pool;
    pthread_mutex_lock(&self->running);
    hl_status status = hl_pool_run_sparing(self->pool, job->spared_threads, self->tasks.count, write_group, self, err);
    pthread_mutex_unlock(&self->running);
    return self->has_given_way ? HL_OK : status;
}

static void cancel(hl_job *job)
{
    ((clustering *)job)->files.is_cancelled = true;
}

/* The wait is for one batch of rows. A run that starts later stops before its first file. */
static void give_way(void *context)
{
    clustering *self = context;
    self->has_given_way = true;
    cancel(&self->job);
    pthread_mutex_lock(&self->running);
    pthread_mutex_unlock(&self->running);
    self->writer->clustering = (hl_running_clustering){0};
}

/* *out is NULL if the table has no such group now. */
static hl_status find_group(hl_layout *layout, const hl_file_slice *slice, hl_file_group **out, hl_error *err)
{
    hl_partition *partition;
    hl_status status = hl_layout_partition(layout, slice->partition, &partition, err);
    *out = status == HL_OK ? hl_partition_find_group(partition, slice->file_id) : NULL;
    return status;
}

/* The groups of all inputs, in the plan's order; NULL for those that are gone. */
static hl_status find_inputs(clustering *self, hl_file_groups *out, hl_error *err)
{
    hl_status status = HL_OK;
    for (size_t i = 0; i < self->plan.groups.count; i++) {
        const hl_file_slices *slices = &self->plan.groups.items[i].slices;
        for (size_t j = 0; status == HL_OK && j < slices->count; j++) {
            hl_file_group *group;
            status = find_group(&self->writer->layout, &slices->items[j], &group, err);
            hl_vec_push(out, group);
        }
    }
    return status;
}

static json_t *encode_commit(clustering *self)
{
    hl_properties extra = {0};
    hl_properties_set(&extra, "schema", self->schema_json);
    hl_properties_set(&extra, HL_SORTED_BY_KEY, self->plan.sort_by);
    json_t *commit = hl_commit_new("CLUSTER", &extra);
    hl_properties_free(&extra);
    for (const hl_clustering_task *task = self->tasks.items; task != self->tasks.items + self->tasks.count; task++) {
        for (size_t i = 0; i < task->inputs->count; i++)
            hl_commit_add_replaced(commit, task->inputs->items[i].partition, task->inputs->items[i].file_id);
        for (hl_write_stat *stat = task->outputs; stat != task->outputs + task->output_count && stat->size; stat++) {
            stat->inserts = stat->rows;
            hl_commit_add_stat(self->files.table, commit, &self->instant.time, stat);
            self->job.outputs.files++;
            self->job.outputs.bytes += stat->size;
        }
    }
    return commit;
}

/* Where groups became one, their keys follow without a look at any. Otherwise the directory is read afresh. */
static void follow_keys(clustering *self, const hl_file_groups *inputs)
{
    hl_index *index = &self->writer->index;
    hl_layout *layout = index->layout;
    bool can_follow = index->duplicates.count == 0 && layout->retired_count < RETIRED_GROUPS_TO_KEEP;
    for (size_t i = 0; i < self->tasks.count; i++)
        can_follow &= self->tasks.items[i].output_count == 1;
    if (!can_follow) {
        hl_index_forget(index);
        return;
    }
    hl_file_group *const *input = inputs->items;
    for (const hl_clustering_task *task = self->tasks.items; task != self->tasks.items + self->tasks.count; task++) {
        const hl_write_stat *stat = task->outputs;
        hl_file_group *merged = hl_layout_add_named_group(layout, (*input)->partition, hl_text_copy(stat->file_id));
        hl_file_group_set_base(merged, hl_text_copy(stat->name), stat->size, &self->instant.time, 0);
        merged->folded_stamp = index->stamp - 1;
        for (size_t i = 0; i < task->inputs->count; i++)
            hl_layout_retire_group(layout, *input++, merged);
    }
}

static bool is_same_slice(const hl_file_slice *a, const hl_file_slice *b)
{
    return strcmp(a->base.name ? a->base.name : "", b->base.name ? b->base.name : "") == 0 &&
           a->logs.count == b->logs.count && !a->is_compacting;
}

/* Whether each group is of one partition, and every input is still as it was planned. */
static bool is_current(const hl_clustering_plan *plan, const hl_file_groups *inputs)
{
    hl_file_group *const *input = inputs->items;
    for (size_t i = 0; i < plan->groups.count; i++) {
        const hl_clustering_group *group = &plan->groups.items[i];
        if (group->slices.count == 0 || group->output_count == 0 || group->output_count > MOST_OUTPUTS)
            return false;
        for (size_t j = 0; j < group->slices.count; j++, input++)
            if (!*input || !is_same_slice(&(*input)->slice, &group->slices.items[j]) ||
                strcmp(group->slices.items[j].partition, group->slices.items[0].partition) != 0)
                return false;
    }
    return plan->groups.count > 0;
}

static hl_status complete(hl_job *job, hl_error *err)
{
    clustering *self = (clustering *)job;
    hl_journal *journal = &self->writer->journal;
    if (self->has_given_way)
        return HL_OK;
    hl_file_groups inputs = {0};
    hl_status status = find_inputs(self, &inputs, err);
    if (status == HL_OK && !is_current(&self->plan, &inputs))
        status = hl_fail(err, HL_CONFLICT, "its file groups changed while it ran, so it was not committed");
    if (status == HL_OK) {
        json_t *commit = encode_commit(self);
        status = hl_journal_complete(journal, &self->instant, commit, err);
        json_decref(commit);
    }
    if (status == HL_OK) {
        self->writer->clustered_stamp = self->writer->index.stamp;
        for (size_t i = 0; i < inputs.count; i++)
            hl_uncache_slice(self->writer->storage, &inputs.items[i]->slice);
        follow_keys(self, &inputs);
    }
    hl_vec_free(&inputs);
    return status;
}

static void destroy(hl_job *job)
{
    clustering *self = (clustering *)job;
    if (self->writer->clustering.context == self)
        self->writer->clustering = (hl_running_clustering){0};
    for (size_t i = 0; i < self->tasks.count; i++)
        free(self->tasks.items[i].outputs);
    hl_vec_free(&self->tasks);
    hl_names_free(&self->texts);
    hl_sort_order_free(&self->order);
    hl_file_context_free(&self->files);
    hl_clustering_plan_free(&self->plan);
    free(self->schema_json);
    pthread_mutex_destroy(&self->running);
    free(self);
}

static void add_task(clustering *self, const hl_clustering_group *group, hl_buf *markers)
{
    hl_clustering_task task = {&self->files,        &self->order,
                               &group->slices,      hl_alloc(group->output_count, sizeof(hl_write_stat)),
                               group->output_count, &self->job.work_done};
    for (hl_write_stat *stat = task.outputs; stat != task.outputs + task.output_count; stat++) {
        char *file_id = hl_file_id_new(-1);
        char *name = hl_base_file_name(file_id, &self->instant.time, (unsigned)self->texts.count / 2, 0);
        hl_vec_push(&self->texts, file_id);
        hl_vec_push(&self->texts, name);
        *stat = (hl_write_stat){.partition = group->slices.items[0].partition, .file_id = file_id, .name = name};
        hl_markers_add(self->files.table, stat->partition, name, true, markers);
    }
    hl_vec_push(&self->tasks, task);
}

static hl_status start(clustering *self, const hl_file_groups *inputs, hl_error *err)
{
    hl_writer *writer = self->writer;
    hl_journal *journal = &writer->journal;
    hl_status status;
    if (self->job.is_resumed) {
        status = hl_clustering_remove_files(journal->table, &self->instant, err);
    } else {
        json_t *request = hl_clustering_plan_encode(journal->table, &self->plan);
        status = hl_journal_request(journal, HL_ACTION_CLUSTERING, request, &self->instant, err);
        json_decref(request);
    }
    if (status != HL_OK)
        return status;
    for (size_t i = 0; i < inputs->count; i++)
        inputs->items[i]->slice.is_clustering = true;
    self->job.time = self->instant.time;
    writer->clustering = (hl_running_clustering){self->instant.time, give_way, self};

    hl_keeper_request_notes(journal->keeper, &self->files.stored, &self->files.noting);
    hl_buf markers = {0};
    for (size_t i = 0; i < self->plan.groups.count; i++)
        add_task(self, &self->plan.groups.items[i], &markers);
    status = hl_journal_start(journal, &self->instant, NULL, err);
    if (status == HL_OK)
        status = hl_markers_write(journal->table, &self->instant.time, hl_buf_view(&markers), err);
    hl_buf_free(&markers);
    return status;
}

/* A stored plan has only names; the layout also knows sizes, and the order of logs. */
static void take_inputs(clustering *self, const hl_service_request *request, const hl_file_groups *inputs)
{
    hl_file_group *const *input = inputs->items;
    for (size_t i = 0; i < self->plan.groups.count; i++) {
        hl_file_slices *slices = &self->plan.groups.items[i].slices;
        for (hl_file_slice *slice = slices->items; slice != slices->items + slices->count; slice++) {
            hl_file_slice_free(slice);
            *slice = hl_file_slice_copy(&(*input++)->slice);
            hl_job_add_slice(&self->job, request, slice);
            self->job.work += hl_file_slice_merged_size(slice) * (self->plan.sort_by ? 2 : 1);
        }
    }
}

/* Takes `plan`. `pending` is its instant, if it has one; *out stays NULL if that can no longer be carried out. */
static hl_status make_job(const hl_service_request *request, hl_clustering_plan *plan, const hl_instant *pending,
                          hl_job **out, hl_error *err)
{
    hl_writer *writer = request->writer;
    clustering *self = hl_new(clustering);
    self->job = (hl_job){.run = run, .cancel = cancel, .complete = complete, .destroy = destroy, .is_resumed = pending};
    self->writer = writer;
    self->pool = writer->runtime->pool;
    self->instant = pending ? *pending : (hl_instant){0};
    self->job.time = self->instant.time;
    self->plan = *plan;
    self->schema_json = hl_text_copy(writer->schema.avro_json);
    pthread_mutex_init(&self->running, NULL);
    *out = &self->job;

    hl_file_groups inputs = {0};
    hl_status status = hl_file_context_init(&self->files, writer->journal.table, &writer->journal.timeline,
                                            &writer->schema.fields, &writer->settings, writer->runtime, err);
    if (status == HL_OK)
        status = find_inputs(self, &inputs, err);
    if (status == HL_OK)
        status = hl_sort_order_find(&self->files.carried, self->plan.sort_by, &self->order, err);
    if (status == HL_OK && !is_current(&self->plan, &inputs))
        status = hl_fail(err, HL_BAD_OPTION, "its file groups have changed since it was planned");

    if (status == HL_BAD_OPTION && pending && request->is_dry_run && !request->is_by_hand) {
        status = HL_OK; /* Giving it up is work too. */
    } else if (status == HL_BAD_OPTION && pending) {
        hl_log(HL_LOG_WARNING, "the pending clustering %s is given up: %s", pending->time.text, err->message);
        status = request->is_dry_run ? HL_OK : hl_clustering_withdraw(writer, pending, &self->plan, err);
        hl_job_free(*out);
        *out = NULL;
    } else if (status == HL_OK) {
        take_inputs(self, request, &inputs);
        status = request->is_dry_run ? HL_OK : start(self, &inputs, err);
    }
    hl_vec_free(&inputs);
    return status;
}

static hl_status plan_job(const hl_service_request *request, hl_job **out, hl_error *err)
{
    hl_writer *writer = request->writer;
    if (writer->layout.ignores_files || (!request->is_by_hand && !hl_clustering_is_on(writer->options)))
        return HL_OK;
    hl_status status = HL_OK;
    hl_clustering_plan plan = {0};
    while (status == HL_OK && !*out) {
        const hl_instant *pending = hl_timeline_oldest_pending(&writer->journal.timeline, HL_ACTION_CLUSTERING);
        if (!pending)
            break;
        status = hl_clustering_plan_read(writer->journal.table, pending, &plan, err);
        if (status == HL_OK)
            status = make_job(request, &plan, pending, out, err);
        else
            hl_clustering_plan_free(&plan);
        if (request->is_dry_run)
            break;
    }
    if (status != HL_OK || *out)
        return status;

    plan = (hl_clustering_plan){0};
    status = hl_clustering_choose(request, &plan, err);
    if (status == HL_OK && plan.groups.count)
        return make_job(request, &plan, NULL, out, err);
    hl_clustering_plan_free(&plan);
    return status;
}

const hl_service hl_clustering_service = {"clustering", plan_job, HL_CLAIM_CLUSTERING, .changes_groups = true};
