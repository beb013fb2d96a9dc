/* Reading every column of every live row, as a query would. */

#include <pthread.h>

#include "base/log.h"
#include "read/merge.h"
#include "services/verify_keys.h"
#include "services/verify_metadata.h"
#include "services/verify_places.h"
#include "table/schema.h"
#include "write/settings.h"

/* What reading one file group came to. */
typedef struct outcome {
    hl_status status;
    char *message;
    size_t rows;
    hl_misplaced misplaced;
} outcome;

typedef struct reading {
    hl_checkup *checkup;
    hl_table_schema schema;
    hl_field stored;
    hl_place_rules rules;
    uint64_t total_bytes;

    const hl_file_slice *slices; /* Those within which a key must be unique, */
    outcome *outcomes;           /* and one of these for each. */

    pthread_mutex_t lock; /* Guards the rest. */
    hl_key_census *census;
    uint64_t done_bytes;
} reading;

static hl_column spell_keys(const hl_place_rules *rules, const hl_batch *rows)
{
    hl_column keys = hl_column_of(HL_TYPE_STRING);
    for (size_t row = 0; row < rows->length; row++) {
        if (rules->knows_keys && hl_record_key_append(&rules->keying.key, rows, row, &keys.values))
            hl_column_end_bytes(&keys);
        else
            hl_column_append_null(&keys);
    }
    return keys;
}

static size_t number_in_table(const reading *self, size_t number)
{
    return (size_t)(&self->slices[number] - self->checkup->slices.items);
}

static hl_status check_batch(reading *self, size_t number, const hl_batch *stored, hl_error *err)
{
    hl_batch rows = *stored;
    rows.children += HL_META_COUNT;
    rows.child_count -= HL_META_COUNT;
    bool has_keys = self->checkup->table->config.has_meta_values;
    hl_column spelt = has_keys ? (hl_column){0} : spell_keys(&self->rules, &rows);
    const hl_column *keys = has_keys ? &stored->children[HL_META_RECORD_KEY] : &spelt;
    self->outcomes[number].rows += rows.length;
    if (self->checkup->metadata)
        hl_metadata_audit_add_rows(self->checkup->metadata, number_in_table(self, number), &self->stored, stored);
    hl_misplaced_count(&self->rules, &self->slices[number], &rows, keys, &self->outcomes[number].misplaced);
    pthread_mutex_lock(&self->lock);
    hl_status status = hl_key_census_add(self->census, keys, err);
    pthread_mutex_unlock(&self->lock);
    hl_column_free(&spelt);
    return status;
}

static void count_progress(reading *self, const hl_file_slice *slice)
{
    const hl_verify_observer *observer = self->checkup->observer;
    pthread_mutex_lock(&self->lock);
    self->done_bytes += hl_file_slice_merged_size(slice);
    if (observer)
        observer->report(observer->context, (double)self->done_bytes / (double)HL_MAX(self->total_bytes, 1));
    pthread_mutex_unlock(&self->lock);
}

static hl_status read_slice(void *context, size_t number, hl_error *err)
{
    reading *self = context;
    const hl_runtime *runtime = self->checkup->runtime;
    const hl_merge_request request = {.table = self->checkup->table,
                                      .timeline = &self->checkup->timeline,
                                      .slice = &self->slices[number],
                                      .stored = &self->stored,
                                      .wanted = &self->stored,
                                      .memory_bytes = hl_runtime_share(runtime, HL_SHARE_MERGE) / runtime->threads};
    hl_merge *merge = NULL;
    hl_batch rows = {0};
    hl_status status = hl_merge_open(&request, &merge, err);
    while (status == HL_OK && (status = hl_merge_next(merge, &rows, err)) == HL_OK && rows.length)
        status = check_batch(self, number, &rows, err);
    hl_column_free(&rows);
    hl_merge_free(merge);
    if (self->checkup->metadata)
        hl_metadata_audit_end_slice(self->checkup->metadata, number_in_table(self, number), &self->stored,
                                    status == HL_OK);
    count_progress(self, request.slice);
    if (status == HL_OK || status == HL_IO || status == HL_UNREACHABLE)
        return status;
    self->outcomes[number].status = status;
    self->outcomes[number].message = hl_text_copy(err->message);
    return HL_OK;
}

/* A file that was there for the listing and is gone now is a loss only if the table still needs it. */
static hl_status is_superseded(const hl_checkup *checkup, const hl_file_slice *slice, bool *out, hl_error *err)
{
    hl_timeline timeline = {0};
    hl_file_view *view = NULL;
    hl_file_slices slices = {0};
    hl_names problems = {0};
    hl_status status = hl_timeline_load(checkup->table, &timeline, err);
    if (status == HL_OK)
        status = hl_file_view_open(checkup->table, &timeline, NULL, &view, err);
    if (status == HL_OK)
        status = hl_file_view_survey(view, slice->partition, &slices, &problems, err);
    *out = true;
    for (size_t i = 0; i < problems.count; i++)
        if (slice->base.name && strstr(problems.items[i], slice->base.name))
            *out = false;
    for (size_t i = 0; i < slices.count; i++)
        if (strcmp(slices.items[i].file_id, slice->file_id) == 0 &&
            hl_time_compare(&slices.items[i].base.time, &slice->base.time) == 0 &&
            slices.items[i].logs.count >= slice->logs.count)
            *out = false;
    hl_names_free(&problems);
    hl_file_slices_free(&slices);
    hl_file_view_free(view);
    hl_vec_free(&timeline);
    return status;
}

static void add_unread(hl_checkup *checkup, const char *partition, const char *reason)
{
    hl_checkup_add(checkup, HL_WARNING, "unread-rows", partition, hl_format("rows were not checked: %s", reason))
        ->advice = hl_text_copy("Check them with the engine that writes the table.");
}

static hl_status report(hl_checkup *checkup, const hl_file_slice *slice, const outcome *result, hl_error *err)
{
    bool has_moved_on = false;
    hl_status status = result->status == HL_NOT_FOUND ? is_superseded(checkup, slice, &has_moved_on, err) : HL_OK;
    if (result->status == HL_OK) {
        checkup->summary->file_groups++;
        checkup->summary->rows += result->rows;
    } else if (result->status == HL_UNSUPPORTED) {
        add_unread(checkup, slice->partition, result->message);
    } else if (has_moved_on) {
        hl_log(HL_LOG_INFO, "the file group %s was rewritten and cleaned meanwhile, and is not checked",
               slice->file_id);
    } else {
        hl_checkup_add_lost_file(checkup, slice->partition, result->status == HL_NOT_FOUND, result->message);
    }
    return status;
}

static hl_status read_slices(reading *self, size_t first, size_t count, const char *partition, hl_error *err)
{
    hl_checkup *checkup = self->checkup;
    self->slices = checkup->slices.items + first;
    self->outcomes = hl_alloc(count, sizeof *self->outcomes);
    self->census = hl_key_census_new(checkup->runtime);
    hl_status status = hl_pool_run(checkup->runtime->pool, count, read_slice, self, err);
    for (size_t i = 0; i < count; i++) {
        if (status == HL_OK)
            status = report(checkup, &self->slices[i], &self->outcomes[i], err);
        hl_misplaced_report(&self->outcomes[i].misplaced, &self->slices[i], checkup);
        free(self->outcomes[i].message);
    }
    if (status == HL_OK)
        status = hl_key_census_report(self->census, checkup, partition, err);
    hl_key_census_free(self->census);
    free(self->outcomes);
    return status;
}

static hl_status read_table(reading *self, hl_error *err)
{
    hl_checkup *checkup = self->checkup;
    self->stored = hl_schema_with_meta(&self->schema.fields);
    hl_place_rules_bind(checkup, &self->schema.fields, &self->rules);
    for (size_t i = 0; i < checkup->slices.count; i++)
        self->total_bytes += hl_file_slice_merged_size(&checkup->slices.items[i]);
    if (hl_index_is_global(hl_options_text(checkup->options, "index")))
        return read_slices(self, 0, checkup->slices.count, NULL, err);
    hl_status status = HL_OK;
    for (size_t first = 0, count; status == HL_OK && first < checkup->slices.count; first += count) {
        count = hl_checkup_partition_size(checkup, first);
        status = read_slices(self, first, count, checkup->slices.items[first].partition, err);
    }
    return status;
}

hl_status hl_verify_rows(hl_checkup *checkup, hl_error *err)
{
    if (checkup->slices.count == 0)
        return HL_OK;
    reading self = {.checkup = checkup, .lock = PTHREAD_MUTEX_INITIALIZER};
    hl_status status = hl_table_check_column_names(checkup->table, err);
    if (status == HL_OK)
        status = hl_table_schema_load(checkup->table, &checkup->timeline, NULL, &self.schema, err);
    if (status == HL_OK) {
        status = read_table(&self, err);
    } else if (status == HL_UNSUPPORTED) {
        add_unread(checkup, NULL, err->message);
        status = HL_OK;
    }
    hl_place_rules_free(&self.rules);
    hl_field_free(&self.stored);
    hl_table_schema_free(&self.schema);
    return status;
}
