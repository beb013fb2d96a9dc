#include "services/clustering_policy.h"

#include "table/clustering_partitions.h"
#include "table/file_name.h"

#define STRATEGY "hoodie.clustering.plan.strategy."

enum {
    JAVA_COMMIT_COUNT = 4,
    JAVA_GROUP_LIMIT = 30,
    MANY_FILES = 32,
    LARGEST_SHARE = 8, /* Among many files, one that is more than an eighth of the whole waits for its like. */
    QUIET_FILES = 4,
    QUIET_MS = 3600000,
};

typedef struct chooser {
    const hl_service_request *request;
    hl_clustering_plan *plan;
    hl_clustering_sizes sizes;
    uint64_t group_bytes;
    size_t group_limit;
    bool takes_all; /* Without waiting for a file's worth to gather. */
    int64_t now_ms;
} chooser;

/* Archiving may have taken some of them, so this run's own count can be the greater. */
static int64_t commits_since_clustering(const hl_writer *writer)
{
    const hl_timeline *timeline = &writer->journal.timeline;
    int64_t count = 0;
    for (size_t i = timeline->count; i-- > 0;) {
        const hl_instant *instant = &timeline->items[i];
        if (instant->action == HL_ACTION_CLUSTERING || instant->action == HL_ACTION_REPLACECOMMIT)
            return count;
        count += instant->action <= HL_ACTION_DELTACOMMIT && hl_sealed_counts_as_completed(&writer->sealed, instant);
    }
    return HL_MAX(count, (int64_t)writer->index.stamp - HL_MAX(writer->clustered_stamp, (uint32_t)HL_FIRST_STAMP));
}

static int by_age(const void *left, const void *right)
{
    const hl_file_group *a = *(hl_file_group *const *)left;
    const hl_file_group *b = *(hl_file_group *const *)right;
    int order = hl_time_compare(&a->slice.base_instant, &b->slice.base_instant);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

static uint64_t total_bytes(const hl_file_groups *groups)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < groups->count; i++)
        bytes += hl_file_slice_merged_size(&groups->items[i]->slice);
    return bytes;
}

/* Empties `bin`. Sorting is worth doing by hand even where it leaves as many files. */
static void add_group(chooser *self, hl_file_groups *bin)
{
    hl_clustering_group group = {.output_count = (HL_MAX(total_bytes(bin), 1) - 1) / self->sizes.target_bytes + 1};
    bool is_worthwhile = group.output_count < bin->count || (self->plan->sort_by && self->request->is_by_hand);
    if (bin->count && is_worthwhile && self->plan->groups.count < self->group_limit) {
        for (size_t i = 0; i < bin->count; i++)
            hl_vec_push(&group.slices, hl_file_slice_copy(&bin->items[i]->slice));
        hl_vec_push(&self->plan->groups, group);
    }
    bin->count = 0;
}

/* Otherwise the outcome of the last such merge would be written again in each. */
static void drop_outsized(hl_file_groups *bin)
{
    for (size_t before = SIZE_MAX; bin->count < before;) {
        uint64_t limit = total_bytes(bin) / LARGEST_SHARE;
        before = bin->count;
        bin->count = 0;
        for (size_t i = 0; i < before; i++)
            if (hl_file_slice_merged_size(&bin->items[i]->slice) <= limit)
                bin->items[bin->count++] = bin->items[i];
    }
}

static bool is_quiet(const chooser *self, const hl_partition *partition)
{
    hl_time quiet_since = hl_time_from_ms(self->request->writer->journal.table, self->now_ms - QUIET_MS);
    for (size_t i = 0; i < partition->groups.count; i++)
        if (hl_time_compare(&partition->groups.items[i]->slice.base_instant, &quiet_since) > 0)
            return false;
    return true;
}

/* Files of one age stay together, so that incremental queries and filters on time still read few of them. */
static void pack(chooser *self, const hl_partition *partition, hl_file_groups *candidates)
{
    hl_file_groups bin = {0};
    uint64_t bytes = 0;
    hl_vec_sort(candidates, by_age);
    for (size_t i = 0; i < candidates->count; i++) {
        uint64_t size = hl_file_slice_merged_size(&candidates->items[i]->slice);
        if (bytes + size > self->group_bytes) {
            add_group(self, &bin);
            bytes = 0;
        }
        hl_vec_push(&bin, candidates->items[i]);
        bytes += size;
    }
    bool takes_rest = self->takes_all || (bin.count >= QUIET_FILES && is_quiet(self, partition));
    if (!takes_rest)
        drop_outsized(&bin);
    if (takes_rest || bin.count >= MANY_FILES)
        add_group(self, &bin);
    hl_vec_free(&bin);
}

/* Whether one clustering by the same fields made them all, and nothing has changed them since. */
static hl_status are_sorted(const chooser *self, const hl_file_groups *groups, bool *out, hl_error *err)
{
    const hl_journal *journal = &self->request->writer->journal;
    const hl_time *time = &groups->items[0]->slice.base_instant;
    const hl_instant *instant = hl_timeline_find(&journal->timeline, time);
    *out = instant && hl_instant_is_completed_write(instant);
    for (size_t i = 0; i < groups->count; i++)
        *out &=
            !groups->items[i]->slice.logs.count && hl_time_compare(&groups->items[i]->slice.base_instant, time) == 0;
    json_t *commit = NULL;
    hl_status status = *out ? hl_instant_read(journal->table, instant, HL_STATE_COMPLETED, &commit, err) : HL_OK;
    const char *sorted_by = hl_commit_extra(commit, HL_SORTED_BY_KEY);
    *out = sorted_by && strcmp(sorted_by, self->plan->sort_by) == 0;
    json_decref(commit);
    return status;
}

static hl_status refuse_buckets(const hl_service_request *request, hl_error *err)
{
    if (!request->is_by_hand)
        return HL_OK;
    return hl_fail(err, HL_BAD_OPTION,
                   "the table %s has a bucket index, which fixes each key's file group, so it cannot be clustered",
                   request->writer->storage->location);
}

static hl_status choose_in(chooser *self, const hl_partition *partition, hl_error *err)
{
    hl_file_groups candidates = {0};
    bool is_done = false;
    hl_status status = HL_OK;
    for (size_t i = 0; !is_done && i < partition->groups.count; i++) {
        hl_file_group *group = partition->groups.items[i];
        bool is_busy = !self->request->is_finishing && group->busy_until_ms > self->now_ms;
        /* Another engine's table does not say that it has buckets. */
        is_done = hl_file_id_looks_like_bucket(group->slice.file_id);
        if (is_done)
            status = refuse_buckets(self->request, err);
        else if (hl_file_group_has_files(group) && !group->slice.is_compacting && !group->slice.is_clustering &&
                 !is_busy && hl_file_slice_merged_size(&group->slice) < self->sizes.small_bytes)
            hl_vec_push(&candidates, group);
    }
    if (!is_done && candidates.count && self->plan->sort_by && self->request->is_by_hand)
        status = are_sorted(self, &candidates, &is_done, err);
    if (status == HL_OK && !is_done)
        pack(self, partition, &candidates);
    hl_vec_free(&candidates);
    return status;
}

/* Unasked, it keeps to the partitions that this run has written: a small write should not rewrite an old table. */
static hl_status choose_in_partitions(chooser *self, hl_error *err)
{
    hl_writer *writer = self->request->writer;
    bool is_ranked = hl_clustering_partitions_are_ranked(writer->options);
    hl_status status = self->takes_all || is_ranked ? hl_layout_open_all(&writer->layout, err) : HL_OK;
    hl_names paths = {0};
    for (size_t i = 0; i < writer->layout.partitions.count; i++) {
        const hl_partition *partition = writer->layout.partitions.items[i];
        if (self->takes_all || is_ranked ? partition->has_files : partition->used_stamp && partition->groups.count > 1)
            hl_names_add(&paths, partition->path);
    }
    if (status == HL_OK)
        status = hl_clustering_partitions_filter(writer->options, &paths, err);
    for (size_t i = 0; status == HL_OK && i < paths.count; i++) {
        hl_partition *partition;
        status = hl_layout_partition(&writer->layout, paths.items[i], &partition, err);
        if (status == HL_OK)
            status = choose_in(self, partition, err);
    }
    hl_names_free(&paths);
    return status;
}

/* Spelt as Java splits it. NULL for none. */
static char *sort_fields(const hl_options *options)
{
    const char *own = hl_options_get(options, HL_CLUSTERING_SORT_KEY);
    hl_names names = {0};
    hl_names_split(own ? own : hl_options_get(options, "sort-by"), ',', &names);
    char *list = names.count ? hl_names_join(&names, ",") : NULL;
    hl_names_free(&names);
    return list;
}

hl_status hl_clustering_choose(const hl_service_request *request, hl_clustering_plan *out, hl_error *err)
{
    const hl_writer *writer = request->writer;
    const hl_options *options = writer->options;
    if (writer->settings.buckets)
        return refuse_buckets(request, err);
    int64_t every = hl_options_number(options, "cluster-every");
    if (!every && hl_clustering_is_asked_for(options))
        every = JAVA_COMMIT_COUNT;
    if (!request->is_by_hand && every && commits_since_clustering(writer) < every)
        return HL_OK;

    out->sort_by = sort_fields(options);
    chooser self = {.request = request,
                    .plan = out,
                    .sizes = hl_clustering_sizes_of(options),
                    .group_bytes = (uint64_t)hl_options_number(options, STRATEGY "max.bytes.per.group"),
                    .group_limit = (size_t)hl_options_number(options, STRATEGY "max.num.groups"),
                    .takes_all = request->is_by_hand || every,
                    .now_ms = writer->journal.clock->now_ms(writer->journal.clock)};
    if (!self.group_limit)
        self.group_limit = request->is_by_hand ? SIZE_MAX : JAVA_GROUP_LIMIT;
    /* Only a sort gains from making several files at once: their ranges then do not overlap. */
    if (!out->sort_by || !self.takes_all)
        self.group_bytes = HL_MIN(self.group_bytes, self.sizes.target_bytes);
    if (out->sort_by && request->is_by_hand && !hl_options_get(options, "cluster-below"))
        self.sizes.small_bytes = UINT64_MAX;
    return choose_in_partitions(&self, err);
}
