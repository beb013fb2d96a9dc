#include "read/snapshot.h"

#include "table/archive.h"
#include "table/member.h"
#include "table/retention.h"
#include "table/schema.h"

/* A restore that has begun will be carried through, and the states on its way may lack files. */
static hl_status anticipate_restore(hl_snapshot *snapshot, hl_error *err)
{
    hl_timeline *timeline = &snapshot->timeline;
    const hl_instant *restore = hl_timeline_oldest_pending(timeline, HL_ACTION_RESTORE);
    json_t *plan = NULL;
    hl_status status = restore ? hl_instant_read(snapshot->table, restore, HL_STATE_REQUESTED, &plan, err) : HL_OK;
    const json_t *writes = json_object_get(plan, "instantsToRollback");
    for (size_t i = 0; i < json_array_size(writes); i++) {
        const hl_time time = hl_member_time(json_array_get(writes, i), "commitTime");
        /* As a plain write that is pending, it has no plan to be read, and none of its files count. */
        hl_instant *write = (hl_instant *)hl_timeline_find(timeline, &time);
        if (write && hl_action_writes_data(write->action))
            *write = (hl_instant){.time = time, .action = HL_ACTION_COMMIT, .state = HL_STATE_REQUESTED};
    }
    json_decref(plan);
    return status;
}

hl_status hl_snapshot_load(hl_storage *storage, const hl_runtime *runtime, hl_snapshot **out, hl_error *err)
{
    hl_snapshot *snapshot = hl_new(hl_snapshot);
    snapshot->runtime = runtime;
    hl_status status = hl_table_load(storage, &snapshot->table, err);
    if (status == HL_OK)
        status = hl_timeline_load(snapshot->table, &snapshot->timeline, err);
    if (status == HL_OK)
        status = anticipate_restore(snapshot, err);
    if (status != HL_OK)
        hl_snapshot_free(snapshot);
    *out = status == HL_OK ? snapshot : NULL;
    return status;
}

/* The table is read as it stood when the range ended, so a commit that began before that and finished later is out. */
static void select_completed(hl_snapshot *snapshot, const hl_query *query, hl_timeline *instants)
{
    bool has_end = hl_time_is_set(&query->end);
    for (size_t i = 0; i < instants->count; i++) {
        hl_instant *instant = &instants->items[i];
        if (!hl_instant_is_completed_write(instant))
            continue;
        if (has_end && hl_time_compare(&instant->completed, &query->end) > 0) {
            instant->state = HL_STATE_INFLIGHT;
            continue;
        }
        int order = hl_time_compare(&instant->completed, &query->begin);
        if (order > 0 || (order == 0 && snapshot->table->dialect.has_inclusive_spark_begin))
            hl_timeline_put(&snapshot->changes.commits, instant);
        if (has_end && hl_time_compare(&instant->time, &snapshot->as_of) > 0)
            snapshot->as_of = instant->time;
    }
}

hl_status hl_snapshot_set_query(hl_snapshot *snapshot, const hl_query *query, hl_error *err)
{
    snapshot->is_read_optimized = query->is_read_optimized;
    snapshot->metadata_use = query->metadata_use;
    snapshot->is_incremental = hl_time_is_set(&query->begin);
    if (!query->has_spark_bounds || !snapshot->table->dialect.has_completion_times) {
        snapshot->as_of = snapshot->is_incremental ? query->end : query->as_of;
        snapshot->changes.after = query->begin;
        return HL_OK;
    }
    hl_timeline archive = {0};
    hl_status status = hl_archive_load(snapshot->table, &archive, err);
    select_completed(snapshot, query, &archive);
    select_completed(snapshot, query, &snapshot->timeline);
    hl_vec_free(&archive);
    return status;
}

/* As in Spark, time travel shows the columns of that time, and an incremental query today's. */
static hl_status load_schema(hl_snapshot *snapshot, hl_error *err)
{
    hl_table_schema schema = {0};
    hl_status status = hl_table_check_column_names(snapshot->table, err);
    if (status == HL_OK)
        status = hl_table_schema_load(snapshot->table, &snapshot->timeline,
                                      snapshot->is_incremental ? NULL : hl_snapshot_as_of(snapshot), &schema, err);
    snapshot->schema = hl_schema_with_meta(&schema.fields);
    hl_table_schema_free(&schema);
    return status;
}

static hl_status read_instants(hl_snapshot *snapshot, hl_error *err)
{
    hl_table *table = snapshot->table;
    const hl_time *as_of = hl_snapshot_as_of(snapshot);
    hl_status status = as_of ? hl_timeline_check_retained(table, &snapshot->timeline, as_of, err) : HL_OK;
    hl_field_free(&snapshot->schema);
    if (status == HL_OK)
        status = load_schema(snapshot, err);
    return status == HL_OK ? hl_file_view_open(table, &snapshot->timeline, as_of, &snapshot->view, err) : status;
}

/* Whether a writer has archived commits of the snapshot's, which are then forgotten. */
static bool has_lost_commits(hl_snapshot *snapshot)
{
    size_t before = snapshot->timeline.count;
    hl_error ignored;
    return hl_timeline_drop_archived(snapshot->table, &snapshot->timeline, &ignored) == HL_OK &&
           snapshot->timeline.count < before;
}

hl_status hl_snapshot_plan(hl_snapshot *snapshot, hl_error *err)
{
    hl_table *table = snapshot->table;
    if (snapshot->is_incremental && !table->config.has_meta_values)
        return hl_fail(err, HL_UNSUPPORTED,
                       "%s does not record which commit wrote a row (hoodie.populate.meta.fields=false), so it has no "
                       "incremental queries",
                       table->storage->location);
    hl_status status = read_instants(snapshot, err);
    while (status == HL_NOT_FOUND && has_lost_commits(snapshot)) {
        /* As of this timeline it may still list files that a forgotten commit replaced. */
        snapshot->metadata_use = HL_METADATA_UNUSED;
        status = read_instants(snapshot, err);
    }
    if (status == HL_OK && snapshot->is_incremental)
        status = hl_changes_locate(&snapshot->changes, table, &snapshot->timeline, hl_snapshot_as_of(snapshot), err);
    return status;
}

hl_status hl_snapshot_open(hl_storage *storage, const hl_options *options, const hl_runtime *runtime, hl_snapshot **out,
                           hl_error *err)
{
    hl_query query;
    *out = NULL;
    hl_status status = hl_query_parse(options, &query, err);
    if (status == HL_OK)
        status = hl_snapshot_load(storage, runtime, out, err);
    if (status == HL_OK)
        status = hl_snapshot_set_query(*out, &query, err);
    if (status == HL_OK)
        status = hl_snapshot_plan(*out, err);
    if (status != HL_OK) {
        hl_snapshot_free(*out);
        *out = NULL;
    }
    return status;
}

const hl_field *hl_snapshot_schema(const hl_snapshot *snapshot)
{
    return &snapshot->schema;
}

void hl_snapshot_free(hl_snapshot *snapshot)
{
    if (!snapshot)
        return;
    hl_changes_free(&snapshot->changes);
    hl_file_view_free(snapshot->view);
    hl_field_free(&snapshot->schema);
    hl_vec_free(&snapshot->timeline);
    hl_table_free(snapshot->table);
    free(snapshot);
}
