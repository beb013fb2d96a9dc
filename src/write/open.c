/* Opening a table for writing, or planning a new one and then making it. */

#include "write/markers.h"
#include "write/merge_choice.h"
#include "write/overwrite.h"
#include "write/state.h"
#include "write/table_options.h"
#include "write/takeover.h"

/* Set once a table's stored keys, partitions and buckets are known to agree with its remembered options. */
#define CHECKED_PROPERTY "hoodlet.spelling.checked"

static void copy_names(const hl_names *from, hl_names *to)
{
    for (size_t i = 0; i < from->count; i++)
        hl_names_add(to, from->items[i]);
}

/* Without the properties, which can change under the threads that read the copy. */
static hl_table_config copy_config(const hl_table_config *config)
{
    hl_table_config copy = *config;
    copy.properties = (hl_properties){0};
    copy.key_fields = copy.partition_fields = copy.timestamp_partition_fields = copy.merge.ordering_fields =
        (hl_names){0};
    copy.name = hl_text_copy(config->name);
    copy.merge.delete_field = hl_text_copy(config->merge.delete_field);
    copy.merge.delete_marker = hl_text_copy(config->merge.delete_marker);
    copy.merge.unsupported = hl_text_copy(config->merge.unsupported);
    copy_names(&config->key_fields, &copy.key_fields);
    copy_names(&config->partition_fields, &copy.partition_fields);
    copy_names(&config->timestamp_partition_fields, &copy.timestamp_partition_fields);
    copy_names(&config->merge.ordering_fields, &copy.merge.ordering_fields);
    return copy;
}

static hl_status check_and_remember(hl_writer *writer, hl_error *err)
{
    hl_table *table = writer->journal.table;
    hl_properties changes = {0};
    hl_table_options_remember(writer->options, &table->config.properties, &changes);
    hl_merge_rule_remember(&writer->config.merge, &changes);
    /* Java's releases differ on this one shape of key, and a later one may have rewritten the table. */
    bool is_ambiguous = writer->config.key_generator == HL_KEYS_COMPLEX && writer->config.key_fields.count == 1;
    bool is_checked = hl_properties_get(&table->config.properties, CHECKED_PROPERTY) &&
                      !hl_properties_get(&changes, "hoodlet.index") &&
                      !hl_properties_get(&changes, "hoodlet." HL_OPTION_BUCKET_FIELDS);
    hl_status status = HL_OK;
    if (writer->schema.avro_json && (is_ambiguous || !is_checked)) {
        status = hl_takeover_check(&writer->files, &writer->keying, err);
        writer->names_lone_key_field = writer->keying.key.names_fields;
    }
    if (status == HL_OK && changes.count && !hl_options_boolean(writer->options, "dry-run"))
        status = hl_table_update(table, &changes, err);
    hl_properties_free(&changes);
    return status;
}

/* The options were checked before the wait for a turn, so that a refusal leaves not even a lock behind. */
static hl_status check_unchanged(hl_writer *writer, hl_error *err)
{
    const hl_properties *known = &writer->journal.table->config.properties;
    hl_table *now = NULL;
    hl_status status = hl_table_load(writer->storage, &now, err);
    bool is_same = status == HL_OK && now->config.properties.count == known->count;
    for (size_t i = 0; is_same && i < known->count; i++) {
        const char *value = hl_properties_get(&now->config.properties, known->items[i].key);
        is_same = value && strcmp(value, known->items[i].value) == 0;
    }
    hl_table_free(now);
    writer->turn.is_outdated = status == HL_OK && !is_same;
    return writer->turn.is_outdated ? hl_fail(err, HL_CONFLICT, "the table's properties have changed") : status;
}

/* Even a rollback would leave an index stale that is to be dropped. A restore cannot go beside a live engine. */
static hl_status recover(hl_writer *writer, hl_error *err)
{
    bool restores = hl_timeline_oldest_pending(&writer->journal.timeline, HL_ACTION_RESTORE) != NULL;
    hl_status status = restores ? hl_turn_check_no_java(writer, err) : HL_OK;
    if (status == HL_OK)
        status = hl_keeper_begin(writer->journal.keeper, err);
    return status == HL_OK ? hl_turn_recover(writer, err) : status;
}

static hl_status read_settings(hl_writer *writer, hl_error *err)
{
    hl_status status = hl_write_settings_read(writer->options, &writer->config, &writer->settings, err);
    return status == HL_OK && writer->manner & HL_WRITER_SPLIT
               ? hl_write_settings_check_split(writer->options, &writer->settings, err)
               : status;
}

/* Its coordinator has made every check. As a dry run, it keeps away from the locks and the timeline. */
static hl_status open_part(hl_writer *writer, hl_error *err)
{
    hl_properties_set(&writer->options->values, "dry-run", "true");
    hl_status status = hl_table_load(writer->storage, &writer->journal.table, err);
    if (status != HL_OK)
        return status;
    writer->config = copy_config(&writer->journal.table->config);
    writer->dialect = hl_dialect_of(writer->config.version);
    status = read_settings(writer, err);
    writer->settings.small_file_bytes = 0; /* Two parts would pad the same file. */
    return status == HL_OK ? hl_timeline_load(writer->journal.table, &writer->journal.timeline, err) : status;
}

/* Nothing is written until every check has passed. */
static hl_status open_existing(hl_writer *writer, bool writes_rows, hl_error *err)
{
    hl_table *table = writer->journal.table;
    hl_merge_choice_make(&table->config, writer->options, writes_rows);
    writer->config = copy_config(&table->config);
    writer->dialect = hl_dialect_of(table->config.version);
    writer->names_lone_key_field =
        writer->dialect.names_lone_key_field && table->config.key_generator == HL_KEYS_COMPLEX;
    bool only_looks = hl_options_boolean(writer->options, "dry-run");
    hl_status status = hl_table_check_writable(table, err);
    if (status == HL_OK)
        status = hl_table_options_recall(table, false, writer->options, err);
    if (status == HL_OK)
        status = read_settings(writer, err);
    if (status == HL_OK)
        status = hl_lifetimes_read(writer->options, &writer->lifetimes, err);
    /* Last, so that nobody is advised to drop an index in vain. */
    if (status == HL_OK)
        status = hl_keeper_check(writer->journal.keeper, err);
    if (status == HL_OK && !only_looks)
        status = hl_turn_begin_first(writer, err);
    if (status == HL_OK && !only_looks)
        status = check_unchanged(writer, err);
    if (status == HL_OK)
        status = only_looks ? hl_timeline_load(table, &writer->journal.timeline, err) : hl_turn_first_look(writer, err);
    /* It decides which schema the table has. */
    if (status == HL_OK && !only_looks && hl_timeline_oldest_pending(&writer->journal.timeline, HL_ACTION_RESTORE))
        status = recover(writer, err);
    if (status == HL_OK)
        status = hl_writer_load_schema(writer, err);
    if (status == HL_OK && writes_rows)
        status = check_and_remember(writer, err);
    if (status == HL_OK && !only_looks)
        status = recover(writer, err);
    if (status == HL_OK && !only_looks)
        status = hl_turn_sweep_drafts(writer, err);
    if (status == HL_OK && !only_looks)
        status = hl_keeper_settle(writer->journal.keeper, !writes_rows, err);
    hl_writer_refresh_files(writer);
    return status;
}

static hl_status plan_new(hl_writer *writer, hl_error *err)
{
    hl_status status = hl_table_options_suit_format(writer->options, err);
    if (status != HL_OK)
        return status;
    status = hl_table_options_to_config(writer->options, writer->storage->location, &writer->config, err);
    writer->dialect = hl_dialect_of(writer->config.version);
    writer->names_lone_key_field =
        writer->dialect.names_lone_key_field && writer->config.key_generator == HL_KEYS_COMPLEX;
    if (status == HL_OK)
        status = hl_lifetimes_read(writer->options, &writer->lifetimes, err);
    if (status == HL_OK)
        status = hl_keeper_check(writer->journal.keeper, err);
    return status == HL_OK ? read_settings(writer, err) : status;
}

/* The old table stays as it is until all the input has been read. */
static hl_status plan_overwrite(hl_writer *writer, hl_error *err)
{
    hl_status status = hl_journal_lock(&writer->journal, writer->storage, err);
    if (status == HL_OK)
        status = hl_table_options_recall(writer->journal.table, true, writer->options, err);
    hl_table_free(writer->journal.table);
    writer->journal.table = NULL;
    writer->erases_first = true;
    return status == HL_OK ? plan_new(writer, err) : status;
}

static hl_status open_table(hl_writer *writer, bool writes_rows, hl_error *err)
{
    bool overwrites = hl_options_is(writer->options, "mode", "overwrite");
    bool only_removes =
        hl_options_is(writer->options, "op", "delete") || hl_options_is(writer->options, "op", "delete_partition");
    if (overwrites && only_removes)
        return hl_fail(err, HL_BAD_OPTION,
                       "--mode overwrite would delete the whole table, so it does not go with --op %s",
                       hl_options_get(writer->options, "op"));
    hl_status status = hl_table_load(writer->storage, &writer->journal.table, err);
    if (status == HL_OK)
        return overwrites ? plan_overwrite(writer, err) : open_existing(writer, writes_rows, err);
    if (status != HL_NOT_FOUND || !writes_rows || only_removes)
        return status;
    status = overwrites ? hl_overwrite_check_empty(writer->storage, err) : HL_OK;
    return status == HL_OK ? plan_new(writer, err) : status;
}

static hl_writer *new_writer(hl_storage *storage, const hl_options *options, const hl_runtime *runtime, unsigned manner)
{
    hl_writer *writer = hl_new(hl_writer);
    *writer = (hl_writer){.storage = storage,
                          .runtime = runtime,
                          .options = hl_options_copy(options),
                          .manner = manner,
                          .turn.reserves = manner & HL_WRITER_RETRY,
                          .journal.clock = runtime->clock};
    writer->journal.keeper = hl_keeper_new(writer);
    writer->index = (hl_index){.settings = &writer->settings,
                               .config = &writer->config,
                               .keying = &writer->keying,
                               .layout = &writer->layout,
                               .spill = &writer->spill,
                               .sizing.settings = &writer->settings,
                               .stamp = HL_FIRST_STAMP};
    return writer;
}

static hl_status open_writer(hl_storage *storage, const hl_options *options, const hl_runtime *runtime, unsigned manner,
                             bool writes_rows, const hl_names *topics, hl_writer **out, hl_error *err)
{
    hl_writer *writer = *out = NULL;
    bool is_part = manner & HL_WRITER_PART;
    hl_status status;
    do {
        hl_writer_free(writer);
        writer = new_writer(storage, options, runtime, manner);
        if (topics)
            copy_names(topics, &writer->topics);
        hl_names_sort(&writer->topics);
        status = is_part ? open_part(writer, err) : hl_table_options_normalize(writer->options, err);
        if (status == HL_OK && !is_part)
            status = open_table(writer, writes_rows, err);
    } while (status == HL_CONFLICT ? writer->turn.is_outdated : hl_turn_has_lost_file(writer, status));
    if (status == HL_OK && topics)
        status = hl_position_begin(&writer->position, &writer->journal, err);
    if (!(manner & HL_WRITER_KEEPS_TURN))
        hl_writer_end_turn(writer);
    if (status != HL_OK) {
        hl_writer_free(writer);
        return status;
    }
    size_t directory_bytes = hl_runtime_share(runtime, HL_SHARE_DIRECTORY);
    writer->index.graves =
        (hl_graves){.period_ms = writer->settings.remember_deletes_ms, .memory_bytes = directory_bytes / 4};
    writer->layout =
        (hl_layout){.journal = &writer->journal,
                    .directory_bytes = writer->index.graves.period_ms ? directory_bytes / 4 * 3 : directory_bytes,
                    .ignores_files = writes_rows && hl_operation_replaces(writer->settings.operation),
                    /* Only the coordinator can tell whether the new partitions of all parts go together. */
                    .has_stored_paths = is_part};
    if (writes_rows && !(manner & (HL_WRITER_SPLIT | HL_WRITER_PART)))
        hl_write_settings_announce(&writer->settings, &writer->config);
    *out = writer;
    return HL_OK;
}

hl_status hl_writer_open(hl_storage *storage, const hl_options *options, const hl_runtime *runtime, hl_writer **out,
                         hl_error *err)
{
    return open_writer(storage, options, runtime, 0, true, NULL, out, err);
}

hl_status hl_writer_open_in_manner(hl_storage *storage, const hl_options *options, const hl_runtime *runtime,
                                   unsigned manner, hl_writer **out, hl_error *err)
{
    return open_writer(storage, options, runtime, manner, true, NULL, out, err);
}

hl_status hl_writer_open_for_stream(hl_storage *storage, const hl_options *options, const hl_runtime *runtime,
                                    unsigned manner, const hl_names *topics, hl_writer **out, hl_error *err)
{
    return open_writer(storage, options, runtime, manner, true, topics, out, err);
}

hl_status hl_writer_open_for_upkeep(hl_storage *storage, const hl_options *options, const hl_runtime *runtime,
                                    unsigned manner, hl_writer **out, hl_error *err)
{
    return open_writer(storage, options, runtime, manner, false, NULL, out, err);
}

hl_status hl_writer_make_table(hl_writer *writer, hl_error *err)
{
    hl_table_config config = writer->config;
    config.properties = (hl_properties){0};
    hl_table_options_remember(writer->options, &writer->config.properties, &config.properties);
    if (config.timestamp_partition_fields.count)
        hl_table_options_store_timebased(writer->options, &config.properties);
    hl_properties_set(&config.properties, "hoodlet.index", hl_options_text(writer->options, "index"));
    hl_properties_set(&config.properties, CHECKED_PROPERTY, "true");

    hl_status status = hl_turn_begin_first(writer, err);
    if (status == HL_OK && writer->erases_first)
        status = hl_overwrite_erase(writer->storage, err);
    hl_turn_release_claims(writer);
    if (status == HL_OK)
        status = hl_table_create(writer->storage, &config, &writer->journal.table, err);
    writer->turn.is_outdated = status == HL_EXISTS;
    if (status == HL_EXISTS)
        status = hl_fail(err, HL_CONFLICT, "another writer made the table %s while this one was reading its input",
                         writer->storage->location);
    hl_properties_free(&config.properties);
    if (status == HL_OK)
        status = hl_markers_sweep(writer->journal.table, &writer->journal.timeline, err);
    if (status == HL_OK)
        status = hl_turn_sweep_drafts(writer, err);
    return status == HL_OK ? hl_writer_bind_files(writer, err) : status;
}
