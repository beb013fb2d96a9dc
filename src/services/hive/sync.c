#include "services/hive/sync.h"

#include "services/hive/entry.h"
#include "services/hive/partitions.h"
#include "write/catalog_options.h"

/* One run. */
typedef struct visit {
    hl_hive_sync *sync;
    hl_timeline timeline;
    hl_hive_mark mark;
    hl_hive_definition definition;
    hl_metastore metastore;

    /* The views of a table are usually equally far behind, so they share one look at storage. */
    bool has_folders;
    hl_hive_mark folders_since;
    hl_hive_folders folders;
} visit;

/* After these the connection is still good, and the rest of the work may succeed. */
static bool is_refusal(hl_status status)
{
    return status == HL_IO || status == HL_CONFLICT || status == HL_BAD_INPUT;
}

static hl_status ensure_database(visit *self, hl_error *err)
{
    const char *name = self->definition.database;
    hl_status status = hl_metastore_find_database(&self->metastore, name, err);
    if (status != HL_NOT_FOUND)
        return status;
    if (!hl_options_boolean(self->sync->options, HL_OPTION_HIVE_SYNC "auto_create_database"))
        return hl_fail(err, HL_NOT_FOUND,
                       "there is no database %s, and " HL_OPTION_HIVE_SYNC "auto_create_database is false", name);
    status = hl_metastore_create_database(&self->metastore, name, err);
    return status == HL_EXISTS ? HL_OK : status;
}

/* Replaces *stored. */
static hl_status fetch(visit *self, const hl_thrift *wanted, hl_thrift *stored, hl_error *err)
{
    hl_thrift_free(stored);
    hl_status status = hl_metastore_get_table(&self->metastore, self->definition.database,
                                              hl_thrift_text(wanted, HL_HMS_TABLE_NAME), stored, err);
    return status == HL_OK ? hl_hive_entry_check(stored, wanted, err) : status;
}

static hl_status create(visit *self, const hl_thrift *wanted, hl_thrift *stored, hl_catalog_change *change,
                        hl_error *err)
{
    hl_status status = ensure_database(self, err);
    if (status == HL_OK)
        status = hl_metastore_create_table(&self->metastore, wanted, err);
    change->is_created = status == HL_OK;
    return status == HL_OK || status == HL_EXISTS ? fetch(self, wanted, stored, err) : status;
}

static hl_status find_folders(visit *self, const hl_hive_mark *since, hl_error *err)
{
    if (self->has_folders && hl_hive_mark_equal(since, &self->folders_since))
        return HL_OK;
    hl_hive_folders_free(&self->folders);
    hl_status status = hl_hive_folders_since(self->sync->table, &self->timeline, since, &self->sync->is_cancelled,
                                             &self->folders, err);
    self->has_folders = status == HL_OK;
    self->folders_since = *since;
    return status;
}

/* A folder that cannot be registered goes to `trouble`: it must not hold the others back. */
static hl_status match_partitions(visit *self, const hl_thrift *stored, struct hl_hive_memory *memory,
                                  hl_catalog_change *change, hl_error *trouble, hl_error *err)
{
    hl_hive_mark since = self->sync->compares_all ? (hl_hive_mark){0} : hl_hive_entry_mark(stored);
    if (!hl_hive_mark_equal(&since, &memory->left))
        hl_intern_clear(&memory->known);
    hl_hive_partitions work = {&self->metastore,          stored,        self->sync->table, &self->definition.keys,
                               &self->sync->is_cancelled, &memory->known};
    hl_status status = find_folders(self, &since, err);
    if (status == HL_OK)
        status = hl_hive_partitions_match(&work, &self->folders, err);
    change->partitions_added = work.added;
    change->partitions_dropped = work.dropped;
    if (work.unfit)
        hl_error_set(trouble, HL_BAD_INPUT, "%zu partition%s left out: %.1000s", work.unfit,
                     work.unfit == 1 ? " is" : "s are", work.first_unfit.message);
    return status;
}

/* If Hive refuses the columns, Spark's copy of them and the mark are stored all the same. */
static hl_status update(visit *self, const hl_thrift *wanted, hl_thrift *stored, hl_catalog_change *change,
                        hl_error *trouble, hl_error *err)
{
    bool has_changed = hl_hive_entry_update_parameters(stored, wanted, &self->mark);
    hl_thrift with_columns = hl_thrift_copy(stored);
    hl_status status = HL_OK;
    if (hl_hive_entry_update_columns(&with_columns, wanted)) {
        status = hl_metastore_alter_table(&self->metastore, &with_columns, self->definition.keys.names.count > 0, err);
        change->has_new_columns = status == HL_OK;
    }
    hl_thrift_free(&with_columns);
    if (status == HL_IO) {
        hl_error_set(trouble, HL_IO,
                     "its columns are out of date: %.1000s. If the metastore has "
                     "hive.metastore.disallow.incompatible.col.type.changes on, drop the table there, which deletes no "
                     "file of an external table, and it is registered afresh",
                     err->message);
        status = HL_OK;
    }
    if (status == HL_OK && has_changed && !change->has_new_columns)
        status = hl_metastore_alter_table(&self->metastore, stored, false, err);
    return status;
}

/* The mark is stored last, so work that is cut short is done again. */
static hl_status sync_view(visit *self, size_t index, hl_thrift *stored, hl_error *err)
{
    const hl_thrift *wanted = &self->definition.tables[index];
    struct hl_hive_memory *memory = &self->sync->memories[index];
    hl_catalog_change change = {self->definition.database, hl_thrift_text(wanted, HL_HMS_TABLE_NAME)};
    hl_error trouble = {HL_OK};
    hl_status status = stored->type ? HL_OK : create(self, wanted, stored, &change, err);
    if (status == HL_OK && self->definition.keys.names.count)
        status = match_partitions(self, stored, memory, &change, &trouble, err);
    /* A change replaces the whole Table, so it starts from a fresh one if time has passed. */
    if (status == HL_OK && (change.partitions_added || change.partitions_dropped || self->folders.is_whole))
        status = fetch(self, wanted, stored, err);
    if (status == HL_OK)
        status = update(self, wanted, stored, &change, &trouble, err);
    if (status != HL_OK)
        return status;
    memory->left = self->mark;
    if (self->sync->observer.report && (trouble.status == HL_OK || change.is_created || change.partitions_added))
        self->sync->observer.report(self->sync->observer.context, &change);
    *err = trouble;
    return trouble.status;
}

static void name_view(const visit *self, size_t index, hl_error *err)
{
    hl_error_add_context(err, "%s.%s", self->definition.database,
                         hl_thrift_text(&self->definition.tables[index], HL_HMS_TABLE_NAME));
}

/* If one of the names is another table's, none is used: T_rt beside a stranger's T would mislead. */
static hl_status fetch_all(visit *self, hl_thrift *stored, hl_error *err)
{
    for (size_t i = 0; i < self->definition.table_count; i++) {
        hl_status status = fetch(self, &self->definition.tables[i], &stored[i], err);
        if (status != HL_OK && status != HL_NOT_FOUND) {
            name_view(self, i, err);
            return status;
        }
    }
    return HL_OK;
}

static hl_status sync_views(visit *self, hl_error *err)
{
    hl_thrift stored[HL_HIVE_MAX_TABLES] = {0};
    hl_status status = fetch_all(self, stored, err);
    bool goes_on = status == HL_OK;
    for (size_t i = 0; goes_on && i < self->definition.table_count; i++) {
        hl_error failure;
        hl_status outcome = sync_view(self, i, &stored[i], &failure);
        goes_on = outcome == HL_OK || is_refusal(outcome);
        if (outcome != HL_OK && (status == HL_OK || !goes_on)) {
            status = outcome;
            *err = failure;
            name_view(self, i, err);
        }
    }
    for (size_t i = 0; i < HL_COUNT(stored); i++)
        hl_thrift_free(&stored[i]);
    return status;
}

hl_status hl_hive_sync_run(hl_hive_sync *sync, hl_error *err)
{
    const char *uris = hl_options_get(sync->options, "hive-sync");
    visit self = {.sync = sync};
    hl_table_schema schema = {0};
    hl_status status = hl_timeline_load(sync->table, &self.timeline, err);
    self.mark = hl_hive_mark_of(&self.timeline);
    if (status == HL_OK)
        status = hl_table_schema_load(sync->table, &self.timeline, NULL, &schema, err);
    if (status == HL_OK && schema.fields.child_count) {
        status = hl_hive_define(sync->table, &schema.fields, sync->options, &self.definition, err);
        if (status == HL_OK)
            status = hl_metastore_open(uris, hl_options_number(sync->options, "hive-timeout"), &sync->is_cancelled,
                                       &self.metastore, err);
        if (status == HL_OK)
            status = sync_views(&self, err);
    }
    if (status != HL_OK)
        hl_error_add_context(err, "syncing to the Hive metastore %s", uris);
    hl_metastore_close(&self.metastore);
    hl_hive_definition_free(&self.definition);
    hl_hive_folders_free(&self.folders);
    hl_table_schema_free(&schema);
    hl_vec_free(&self.timeline);
    return status;
}

void hl_hive_sync_free(hl_hive_sync *sync)
{
    for (size_t i = 0; i < HL_COUNT(sync->memories); i++)
        hl_intern_free(&sync->memories[i].known);
}
