#include "base/options.h"
#include "inspect/inspect.h"
#include "table/archive.h"
#include "table/commit.h"
#include "table/member.h"

/* The last is only there when one instant is asked for. */
static const hl_result_column columns[] = {
    {"instant", HL_TYPE_STRING},   {"action", HL_TYPE_STRING},    {"state", HL_TYPE_STRING},
    {"completed", HL_TYPE_STRING}, {"archived", HL_TYPE_BOOLEAN}, {"operation", HL_TYPE_STRING},
    {"rows", HL_TYPE_LONG},        {"inserts", HL_TYPE_LONG},     {"updates", HL_TYPE_LONG},
    {"deletes", HL_TYPE_LONG},     {"bytes", HL_TYPE_LONG},       {"files", HL_TYPE_LONG},
    {"metadata", HL_TYPE_STRING},
};

/* The write stats behind the columns from `rows` to `bytes`. */
static const char *const summed_stats[] = {"numWrites", "numInserts", "numUpdateWrites", "numDeletes",
                                           "totalWriteBytes"};

typedef struct entry {
    hl_instant instant;
    bool is_archived;
    char *operation;
    bool has_sums;
    uint64_t sums[HL_COUNT(summed_stats)];
    bool has_files;
    uint64_t files; /* Written, or by a clean or rollback, removed. */
    char *metadata;
} entry;

typedef struct listing {
    hl_time only; /* If set, the time that was asked for. */
    const hl_timeline *active;
    HL_VEC(entry) entries;
} listing;

static void sum_stats(const json_t *commit, entry *out)
{
    const char *partition;
    json_t *stats;
    out->has_sums = out->has_files = true;
    json_object_foreach(json_object_get(commit, "partitionToWriteStats"), partition, stats)
    {
        out->files += json_array_size(stats);
        for (size_t i = 0; i < json_array_size(stats); i++)
            for (size_t sum = 0; sum < HL_COUNT(summed_stats); sum++)
                out->sums[sum] += hl_member_count(json_array_get(stats, i), summed_stats[sum]);
    }
}

static void add_entry(listing *self, const hl_instant *instant, bool is_archived, const json_t *content)
{
    entry added = {*instant, is_archived, hl_text_copy(hl_commit_operation(content))};
    if (content && hl_instant_is_completed_write(instant)) {
        sum_stats(content, &added);
    } else {
        added.has_files = json_object_get(content, "totalFilesDeleted") != NULL;
        added.files = hl_member_count(content, "totalFilesDeleted");
    }
    if (hl_time_is_set(&self->only) && json_object_size(content) > 0)
        added.metadata = json_dumps(content, JSON_INDENT(2));
    hl_vec_push(&self->entries, added);
}

static bool is_wanted(const listing *self, const hl_instant *instant)
{
    return !hl_time_is_set(&self->only) || hl_time_compare(&instant->time, &self->only) == 0;
}

static hl_status add_archived(void *context, const hl_instant *instant, const json_t *content, hl_error *err)
{
    (void)err;
    listing *self = context;
    if (is_wanted(self, instant) && !hl_timeline_find(self->active, &instant->time))
        add_entry(self, instant, true, content);
    return HL_OK;
}

/* An instant that is pending shows its plan. */
static hl_status add_active(hl_table *table, const hl_instant *instant, listing *self, hl_error *err)
{
    json_t *content = NULL;
    bool is_completed = instant->state == HL_STATE_COMPLETED;
    hl_status status = HL_OK;
    if (is_completed || hl_time_is_set(&self->only))
        status = hl_instant_read(table, instant, is_completed ? HL_STATE_COMPLETED : HL_STATE_REQUESTED, &content, err);
    add_entry(self, instant, false, content);
    json_decref(content);
    return status == HL_NOT_FOUND ? HL_OK : status; /* Archived or rolled back since the listing. */
}

static int compare_entries(const void *left, const void *right)
{
    const hl_instant *a = &((const entry *)left)->instant;
    const hl_instant *b = &((const entry *)right)->instant;
    int order = hl_time_compare(&a->time, &b->time);
    return order ? order : (int)a->action - (int)b->action;
}

static void add_count(hl_result *out, bool is_known, uint64_t count)
{
    if (is_known)
        hl_result_add_long(out, (int64_t)count);
    else
        hl_result_add_null(out);
}

static void add_row(const hl_table *table, const entry *row, bool has_metadata, hl_result *out)
{
    const hl_instant *instant = &row->instant;
    hl_result_add_text(out, instant->time.text);
    hl_result_add_text(out, hl_action_name(table, instant->action, instant->state));
    hl_result_add_text(out, hl_state_name(instant->state));
    hl_result_add_unless_empty(out, instant->completed.text);
    hl_result_add_boolean(out, row->is_archived);
    hl_result_add_unless_empty(out, row->operation);
    for (size_t sum = 0; sum < HL_COUNT(summed_stats); sum++)
        add_count(out, row->has_sums, row->sums[sum]);
    add_count(out, row->has_files, row->files);
    if (has_metadata)
        hl_result_add_text(out, row->metadata);
}

static hl_status gather(const hl_subject *subject, listing *self, hl_error *err)
{
    if (subject->name && !hl_time_parse(hl_view_of(subject->name), &self->only))
        return hl_fail(err, HL_BAD_OPTION, "'%.100s' is not an instant; give its digits, as the timeline lists them",
                       subject->name);
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < self->active->count; i++)
        if (is_wanted(self, &self->active->items[i]))
            status = add_active(subject->table, &self->active->items[i], self, err);
    if (status == HL_OK && (subject->name ? self->entries.count == 0 : hl_options_boolean(subject->options, "all")))
        status =
            hl_archive_visit(subject->table, &(hl_archive_visitor){add_archived, self, .wants_content = true}, err);
    if (status == HL_OK && subject->name && self->entries.count == 0)
        return hl_fail(err, HL_NOT_FOUND, "%s has no instant %s, active or archived", subject->table->storage->location,
                       subject->name);
    return status;
}

hl_status hl_report_timeline(const hl_subject *subject, hl_result *out, hl_error *err)
{
    bool has_metadata = subject->name != NULL;
    *out = hl_result_make(columns, HL_COUNT(columns) - !has_metadata);
    listing self = {.active = subject->timeline};
    hl_status status = gather(subject, &self, err);
    hl_vec_sort(&self.entries, compare_entries);
    for (size_t i = 0; i < self.entries.count; i++) {
        entry *row = &self.entries.items[i];
        if (i == 0 || compare_entries(row - 1, row) != 0)
            add_row(subject->table, row, has_metadata, out);
        free(row->operation);
        free(row->metadata);
    }
    hl_vec_free(&self.entries);
    return status;
}
