#include "write/settings.h"

#include "base/log.h"
#include "table/clustering_partitions.h"
#include "write/clustering_settings.h"
#include "write/table_options.h"

static const struct {
    const char *option;
    const char *java;
} operations[] = {
    [HL_OP_UPSERT] = {"upsert", "UPSERT"},
    [HL_OP_UPDATE] = {"update", "UPSERT"},
    [HL_OP_DELETE] = {"delete", "DELETE"},
    [HL_OP_INSERT] = {"insert", "INSERT"},
    [HL_OP_BULK_INSERT] = {"bulk_insert", "BULK_INSERT"},
    [HL_OP_INSERT_OVERWRITE] = {"insert_overwrite", "INSERT_OVERWRITE"},
    [HL_OP_INSERT_OVERWRITE_TABLE] = {"insert_overwrite_table", "INSERT_OVERWRITE_TABLE"},
    [HL_OP_DELETE_PARTITION] = {"delete_partition", "DELETE_PARTITION"},
};

const char *hl_operation_name(hl_operation operation)
{
    return operations[operation].java;
}

static hl_operation operation_of(const hl_options *options, const hl_table_config *config)
{
    for (size_t i = 0; i < HL_COUNT(operations); i++)
        if (hl_options_is(options, "op", operations[i].option))
            return (hl_operation)i;
    return config->key_fields.count && !hl_options_boolean(options, "drop-duplicates") ? HL_OP_UPSERT : HL_OP_INSERT;
}

bool hl_index_is_global(const char *index)
{
    return hl_text_starts_with(index, "global") || strcmp(index, "record") == 0;
}

static hl_status check_index(const hl_options *options, const hl_table_config *config,
                             const hl_write_settings *settings, hl_error *err)
{
    bool is_bucket = hl_options_is(options, "index", "bucket");
    if (hl_options_is(options, "index", "hbase"))
        return hl_fail(err, HL_BAD_OPTION,
                       "the HBASE index is not supported. Hudi's successor to it is the record index: --index record");
    if (settings->uses_record_index && config->key_fields.count == 0)
        return hl_fail(err, HL_BAD_OPTION, "--index record needs --key");
    if (is_bucket && !settings->buckets)
        return hl_fail(err, HL_BAD_OPTION,
                       "--index bucket needs --buckets, which can never change; allow one for each "
                       "gigabyte that a partition will hold");
    if (!is_bucket && settings->buckets)
        return hl_fail(err, HL_BAD_OPTION, "--buckets needs --index bucket");
    if (is_bucket && config->key_fields.count == 0)
        return hl_fail(err, HL_BAD_OPTION, "--index bucket needs --key");
    if (settings->is_global && config->merge.fill == HL_FILL_NULLS)
        return hl_fail(err, HL_BAD_OPTION,
                       "partial updates cannot follow a key to another partition, so they do not go with --index %s",
                       hl_options_text(options, "index"));
    return HL_OK;
}

/* Java's bloom index asks each filter for a whole batch of keys, hence its rate. A query asks for a few, and a third of
 * the bits and hashes will do. */
static double bloom_rate_of(const hl_options *options)
{
    if (!hl_options_boolean(options, "hoodie.parquet.bloom.filter.enabled"))
        return 0;
    if (hl_options_get(options, "hoodie.index.bloom.fpp"))
        return HL_MIN(HL_MAX(hl_options_fraction(options, "hoodie.index.bloom.fpp"), 1e-15), 0.5);
    return hl_text_ends_with(hl_options_text(options, "index"), "bloom") ? 1e-9 : 1e-3;
}

/* Padding a file of the usual limit takes about as long as a short trigger leaves for the whole commit. */
static uint64_t small_file_bytes_of(const hl_options *options)
{
    bool is_hurried = hl_options_number(options, "trigger") < 1000 && !hl_options_get(options, "small-file-limit");
    return is_hurried ? HL_MIB : (uint64_t)hl_options_number(options, "small-file-limit");
}

hl_status hl_write_settings_read(const hl_options *options, const hl_table_config *config, hl_write_settings *out,
                                 hl_error *err)
{
    hl_operation operation = operation_of(options, config);
    *out = (hl_write_settings){
        .operation = operation,
        .partitions_to_delete = operation == HL_OP_DELETE_PARTITION ? hl_options_get(options, "partitions") : NULL,
        .drops_duplicates = hl_options_boolean(options, "drop-duplicates"),
        .deletes_everywhere = hl_options_is(options, "format", "debezium") && operation != HL_OP_DELETE_PARTITION,
        .is_global = hl_index_is_global(hl_options_text(options, "index")),
        .uses_record_index = hl_options_is(options, "index", "record"),
        .buckets = (size_t)hl_options_number(options, "buckets"),
        .remember_deletes_ms = hl_options_number(options, "remember-deletes"),
        .max_file_bytes = (uint64_t)hl_options_number(options, "max-file-size"),
        .small_file_bytes = small_file_bytes_of(options),
        .shares_padding = !hl_options_get(options, "small-file-limit"),
        .clustered_below_bytes = hl_clustering_is_on(options) ? hl_clustering_sizes_of(options).small_bytes : 0,
        .max_new_partitions = (size_t)hl_options_number(options, "max-new-partitions"),
        .codec = hl_options_text(options, "compression"),
        .bloom_false_positive_rate = bloom_rate_of(options),
    };
    /* As in Java, inserts into a merge-on-read bucket go to its log, where readers merge them by key. */
    bool appends_to_logs = out->buckets && config->is_merge_on_read && !hl_operation_replaces(operation);
    out->merges_by_key = operation <= HL_OP_DELETE || out->drops_duplicates || appends_to_logs;

    if (config->key_fields.count == 0 && (operation == HL_OP_UPSERT || out->drops_duplicates))
        return hl_fail(err, HL_BAD_OPTION, "%s needs --key",
                       out->drops_duplicates ? "--drop-duplicates" : "--op upsert");
    if (out->drops_duplicates && operation != HL_OP_INSERT && operation != HL_OP_BULK_INSERT)
        return hl_fail(err, HL_BAD_OPTION, "--drop-duplicates goes with --op insert, not %s",
                       operations[operation].option);
    if (operation == HL_OP_DELETE_PARTITION && config->partition_fields.count == 0)
        return hl_fail(err, HL_BAD_OPTION, "--op delete_partition needs a table with partitions");
    if (operation != HL_OP_DELETE_PARTITION && hl_options_get(options, "partitions"))
        return hl_fail(err, HL_BAD_OPTION, "--partitions goes with --op delete_partition, not %s",
                       operations[operation].option);
    if (out->remember_deletes_ms && !config->merge.orders_base)
        return hl_fail(err, HL_BAD_OPTION, "--remember-deletes needs merging by event time, so --order-by");
    if (!config->has_meta_values || config->drops_partition_columns)
        return hl_fail(err, HL_UNSUPPORTED, "the table has %s, which Hoodlet reads but does not write",
                       config->has_meta_values ? "hoodie.datasource.write.drop.partition.columns=true"
                                               : "hoodie.populate.meta.fields=false");
    hl_status status = hl_clustering_partitions_check(options, err);
    return status == HL_OK ? check_index(options, config, out, err) : status;
}

hl_status hl_write_settings_check_split(const hl_options *options, const hl_write_settings *settings, hl_error *err)
{
    const struct {
        bool is_asked;
        const char *what;
        const char *remedy;
    } barred[] = {
        {hl_options_is(options, "mode", "overwrite"), "--mode overwrite", "use --op insert_overwrite_table"},
        {hl_options_get(options, "sql"), "--sql", "transform the rows beforehand"},
        {hl_options_get(options, "dead-letters"), "--dead-letters", "leave the bad rows out beforehand"},
        {settings->deletes_everywhere, "--format debezium", "give rows, with deletes flagged in _hoodie_is_deleted"},
        {settings->remember_deletes_ms, "--remember-deletes", "use hoodlet write or hoodlet ingest"},
    };
    for (size_t i = 0; i < HL_COUNT(barred); i++)
        if (barred[i].is_asked)
            return hl_fail(err, HL_BAD_OPTION, "%s cannot be obeyed from several executors; %s", barred[i].what,
                           barred[i].remedy);
    if (settings->buckets || !settings->merges_by_key)
        return HL_OK;
    return hl_fail(err, HL_BAD_OPTION,
                   "the %s index cannot be written from several executors by %s, which looks keys up. The bucket "
                   "index can (--index bucket --buckets N, for a new table), and any index takes --op insert, "
                   "bulk_insert, insert_overwrite and insert_overwrite_table",
                   hl_options_text(options, "index"),
                   settings->drops_duplicates ? "--drop-duplicates" : operations[settings->operation].option);
}

static void describe_merging(const hl_write_settings *settings, const hl_table_config *config, hl_buf *out)
{
    char *key = hl_names_join(&config->key_fields, ",");
    char *ordering = hl_names_join(&config->merge.ordering_fields, ",");
    bool is_table_wide = settings->is_global || config->partition_fields.count == 0;
    hl_buf_printf(out, " by %s, unique %s", key, is_table_wide ? "across the table" : "within each partition");
    if (settings->operation != HL_OP_DELETE && config->merge.orders_base)
        hl_buf_printf(out, "; event-time merging: the greater %s wins", ordering);
    else if (settings->operation != HL_OP_DELETE)
        hl_buf_append_text(out, "; commit-time merging: the later write wins");
    if (config->merge.fill == HL_FILL_NULLS)
        hl_buf_append_text(out, "; partial updates");
    if (settings->remember_deletes_ms)
        hl_buf_append_text(out, "; deletes are remembered");
    free(key);
    free(ordering);
}

void hl_write_settings_describe(const hl_write_settings *settings, const hl_table_config *config, hl_buf *out)
{
    hl_buf_printf(out, "%s, version %d; %s", config->is_merge_on_read ? "merge-on-read" : "copy-on-write",
                  config->version, operations[settings->operation].option);
    if (settings->merges_by_key && config->key_fields.count)
        describe_merging(settings, config, out);
}

void hl_write_settings_announce(const hl_write_settings *settings, const hl_table_config *config)
{
    hl_buf rules = {0};
    hl_write_settings_describe(settings, config, &rules);
    hl_log(HL_LOG_INFO, "%s: %s", config->name, hl_buf_text(&rules));
    hl_buf_free(&rules);
}
