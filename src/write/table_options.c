#include "write/table_options.h"

#include <strings.h>

#include "base/option_table.h"
#include "write/catalog_options.h"
#include "write/metadata/options.h"
#include "write/settings.h"

#define PAYLOAD_CLASS "hoodie.datasource.write.payload.class"
#define DUPLICATE_POLICY "hoodie.datasource.insert.dup.policy"
#define OWN_PREFIX "hoodlet."

static const char *const generator_names[] = {
    [HL_KEYS_SIMPLE] = "simple",       [HL_KEYS_COMPLEX] = "complex", [HL_KEYS_UNPARTITIONED] = "non_partition",
    [HL_KEYS_TIMESTAMP] = "timestamp", [HL_KEYS_CUSTOM] = "custom",   [HL_KEYS_UNKNOWN] = NULL,
};

/* Hudi's properties hold these, or they are for one run only. */
static const char *const not_remembered[] = {
    "drop-metadata-indexes",
    HL_OPTION_METADATA,
    HL_OPTION_COLUMN_STATS,
    HL_OPTION_PARTITION_STATS,
    HL_OPTION_RECORD_INDEX,
    "type",
    "key",
    "partition-by",
    "partition-format",
    "hive-style",
    "url-encode",
    "name",
    "table-version",
    "merge",
    "partial-updates",
    "keep-unavailable",
    HL_OPTION_KEY_GENERATOR,
    PAYLOAD_CLASS,
    "op",
    "drop-duplicates",
    DUPLICATE_POLICY,
    "partitions",
};

/* They say what the table's input means, so a later run that left them out would store other values. */
static const char *const remembered_input[] = {"timezone", "timestamp-format", "date-format", "timestamp-unit",
                                               "rename-fields"};

static bool is_among(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return true;
    return false;
}

static bool is_timebased(const hl_option_info *info)
{
    return hl_text_starts_with(info->name, HL_OPTION_TIMEBASED) || strcmp(info->name, "partition-format") == 0;
}

static bool is_remembered(const hl_option_info *info)
{
    if (hl_catalog_option_is_remembered(info))
        return true;
    if (strcmp(info->group, "table") == 0)
        return !is_timebased(info) && !is_among(info->name, not_remembered, HL_COUNT(not_remembered));
    return strcmp(info->group, "service") == 0 || is_among(info->name, remembered_input, HL_COUNT(remembered_input));
}

/* Java stores these under the keys that its jobs use. The caller owns the result. */
static char *timebased_property(const hl_option_info *info, bool is_old_spelling)
{
    const char *tail = strchr(info->name, '.') ? info->name + strlen(HL_OPTION_TIMEBASED) : "output.dateformat";
    return hl_format("%s%s", is_old_spelling ? "hoodie.deltastreamer.keygen.timebased." : HL_OPTION_TIMEBASED, tail);
}

/* So that `a, b` equals `a,b`, and `day:TIMESTAMP` equals `day:timestamp`. The caller owns the result. */
static char *canonical_list(const char *list, bool keeps_types)
{
    hl_names names = {0};
    hl_names_split(list, ',', &names);
    for (size_t i = 0; i < names.count; i++) {
        char *colon = strrchr(names.items[i], ':');
        if (colon && keeps_types && strcasecmp(colon, ":timestamp") == 0)
            memcpy(colon, ":timestamp", sizeof ":timestamp");
        else if (colon && (strcasecmp(colon, ":timestamp") == 0 || strcasecmp(colon, ":simple") == 0))
            *colon = '\0';
    }
    char *joined = hl_names_join(&names, ",");
    hl_names_free(&names);
    return joined;
}

static hl_status apply_payload_class(hl_options *options, const char *class_name, hl_error *err)
{
    static const struct {
        const char *name;
        const char *merge;
        bool is_partial;
    } payloads[] = {
        {"org.apache.hudi.common.model.DefaultHoodieRecordPayload", "event-time", false},
        {"org.apache.hudi.common.model.EventTimeAvroPayload", "event-time", false},
        {"org.apache.hudi.common.model.PartialUpdateAvroPayload", "event-time", true},
        {"org.apache.hudi.common.model.OverwriteWithLatestAvroPayload", "commit-time", false},
        {"org.apache.hudi.common.model.OverwriteNonDefaultsWithLatestAvroPayload", "commit-time", true},
    };
    for (size_t i = 0; i < HL_COUNT(payloads); i++) {
        if (strcmp(payloads[i].name, class_name) != 0)
            continue;
        const char *merge = hl_options_get(options, "merge");
        if (merge && strcmp(merge, payloads[i].merge) != 0)
            return hl_fail(err, HL_BAD_OPTION, "the payload class %s merges by %s, but the merge mode is %s",
                           class_name, payloads[i].merge, merge);
        hl_properties_set(&options->values, "merge", payloads[i].merge);
        if (payloads[i].is_partial)
            hl_properties_set(&options->values, "partial-updates", "true");
        return HL_OK;
    }
    return hl_fail(err, HL_BAD_OPTION,
                   PAYLOAD_CLASS
                   " is %s, which needs Java code; --merge and --partial-updates give the rules there are",
                   class_name);
}

hl_status hl_table_options_normalize(hl_options *options, hl_error *err)
{
    static const char *const lists[] = {"key", "order-by", "partition-by", HL_OPTION_BUCKET_FIELDS};
    for (size_t i = 0; i < HL_COUNT(lists); i++) {
        const char *given = hl_options_get(options, lists[i]);
        char *canonical = given ? canonical_list(given, true) : NULL;
        hl_properties_set(&options->values, lists[i], canonical);
        free(canonical);
    }
    /* Java's upserts pay no heed to it. */
    if (hl_options_is(options, DUPLICATE_POLICY, "drop") &&
        (!hl_options_get(options, "op") || hl_options_is(options, "op", "insert")))
        hl_properties_set(&options->values, "drop-duplicates", "true");
    const char *payload = hl_options_get(options, PAYLOAD_CLASS);
    hl_status status = payload ? apply_payload_class(options, payload, err) : HL_OK;
    return status == HL_OK ? hl_catalog_options_normalize(options, err) : status;
}

static void set_list(hl_properties *values, const char *name, const hl_names *names, const hl_names *times)
{
    hl_buf list = {0};
    for (size_t i = 0; i < names->count; i++)
        hl_buf_printf(&list, "%s%s%s", i ? "," : "", names->items[i],
                      times && hl_names_contain(times, names->items[i]) ? ":timestamp" : "");
    hl_properties_set(values, name, hl_buf_text(&list));
    hl_buf_free(&list);
}

/* The options that cannot change once a table exists. */
static void read_fixed(const hl_table_config *config, hl_properties *out)
{
    char *version = hl_format("%d", config->version);
    hl_properties_set(out, "table-version", version);
    free(version);
    hl_properties_set(out, "type", config->is_merge_on_read ? "mor" : "cow");
    hl_properties_set(out, "name", config->name);
    set_list(out, "key", &config->key_fields, NULL);
    set_list(out, "order-by", &config->merge.ordering_fields, NULL);
    set_list(out, "partition-by", &config->partition_fields,
             config->key_generator == HL_KEYS_CUSTOM ? &config->timestamp_partition_fields : NULL);
    hl_properties_set(out, HL_OPTION_KEY_GENERATOR, generator_names[config->key_generator]);
    hl_properties_set(out, "hive-style", config->is_hive_style ? "true" : "false");
    hl_properties_set(out, "url-encode", config->is_url_encoded ? "true" : "false");
    hl_properties_set(out, "merge", config->merge.orders_base ? "event-time" : "commit-time");
    hl_properties_set(out, "partial-updates", config->merge.fill == HL_FILL_NULLS ? "true" : "false");
    hl_properties_set(out, "keep-unavailable", config->merge.fill == HL_FILL_UNAVAILABLE ? "true" : "false");
    if (config->timestamp_partition_fields.count == 0 && config->key_generator != HL_KEYS_UNKNOWN)
        hl_properties_set(out, "partition-format", "");
}

static void read_stored(const hl_table_config *config, hl_properties *fixed, hl_properties *changeable)
{
    read_fixed(config, fixed);
    const hl_option_info *info;
    for (size_t i = 0; (info = hl_option_at(i)); i++) {
        for (int is_old = 1; is_old >= 0 && is_timebased(info); is_old--) {
            char *key = timebased_property(info, is_old);
            const char *value = hl_properties_get(&config->properties, key);
            if (value)
                hl_properties_set(fixed, info->name, value);
            free(key);
        }
        char *key = hl_format(OWN_PREFIX "%s", info->name);
        const char *value = is_remembered(info) ? hl_properties_get(&config->properties, key) : NULL;
        bool places_keys =
            is_among(info->name, (const char *const[]){"index", "buckets", HL_OPTION_BUCKET_FIELDS, "order-by"}, 4);
        /* An ordering field that Hudi stores outranks the one that we noted for a table that merges without it. */
        if (value && (strcmp(info->name, "order-by") != 0 || config->merge.ordering_fields.count == 0))
            hl_properties_set(places_keys ? fixed : changeable, info->name, value);
        free(key);
    }
}

/* Indexes of one family put keys in the same places, so a table can change between them. */
static int index_family(const char *index)
{
    return hl_index_is_global(index) ? 1 : strcmp(index, "bucket") == 0 ? 2 : 0;
}

static bool agrees(const char *name, const char *given, const char *stored)
{
    if (strcmp(name, "index") == 0)
        return index_family(given) == index_family(stored);
    if (strcmp(name, "partition-by") != 0)
        return hl_option_find(name)->kind == HL_OPTION_CHOICE ? strcasecmp(given, stored) == 0
                                                              : strcmp(given, stored) == 0;
    char *given_names = canonical_list(given, false);
    char *stored_names = canonical_list(stored, false);
    bool is_same = strcmp(given_names, stored_names) == 0;
    free(given_names);
    free(stored_names);
    return is_same;
}

static hl_status refuse(const hl_table *table, const hl_options *options, const hl_property *stored, hl_error *err)
{
    const char *spelling = hl_properties_get(&options->spellings, stored->key);
    const char *shown = spelling ? spelling : stored->key;
    return hl_fail(err, HL_BAD_OPTION,
                   "%s%s is '%s', but the table %s has %s%s%s; leave the option out, or write to a new table",
                   strchr(shown, '.') ? "" : "--", shown, hl_options_get(options, stored->key),
                   table->storage->location, *stored->value ? "'" : "none", stored->value, *stored->value ? "'" : "");
}

static hl_status take_stored(const hl_property *stored, hl_options *options, hl_error *err)
{
    const hl_option_spec *spec = hl_option_find(stored->key);
    if (!*stored->value && spec->kind != HL_OPTION_TEXT)
        return HL_OK;
    hl_status status = hl_options_set(options, stored->key, stored->value, err);
    if (status != HL_OK)
        hl_error_add_context(err, "in the table's hoodie.properties");
    return status;
}

hl_status hl_table_options_recall(const hl_table *table, bool may_differ, hl_options *options, hl_error *err)
{
    hl_properties fixed = {0};
    hl_properties changeable = {0};
    read_stored(&table->config, &fixed, &changeable);
    if (may_differ) {
        /* These follow from the others, which may be about to change. */
        hl_properties_set(&fixed, HL_OPTION_KEY_GENERATOR, NULL);
        if (hl_options_get(options, "order-by"))
            hl_properties_set(&fixed, "merge", NULL);
        if (hl_options_get(options, "partition-by")) {
            hl_properties_set(&fixed, "partition-format", NULL);
            hl_properties_set(&fixed, HL_OPTION_TIMEBASED "timestamp.type", NULL);
        }
        if (hl_options_get(options, "index"))
            hl_properties_set(&fixed, "buckets", NULL);
    }
    /* Spark jobs name an ordering field even where the later write wins. */
    if (hl_options_is(options, "merge", "commit-time") && table->config.merge.ordering_fields.count == 0)
        hl_properties_set(&fixed, "order-by", NULL);

    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < fixed.count; i++) {
        const char *given = hl_options_get(options, fixed.items[i].key);
        if (!given)
            status = take_stored(&fixed.items[i], options, err);
        else if (!may_differ && !agrees(fixed.items[i].key, given, fixed.items[i].value))
            status = refuse(table, options, &fixed.items[i], err);
    }
    for (size_t i = 0; status == HL_OK && i < changeable.count; i++)
        if (!hl_options_get(options, changeable.items[i].key))
            status = take_stored(&changeable.items[i], options, err);
    hl_properties_free(&fixed);
    hl_properties_free(&changeable);
    return status;
}

void hl_table_options_remember(const hl_options *options, const hl_properties *stored, hl_properties *out)
{
    const hl_option_info *info;
    for (size_t i = 0; (info = hl_option_at(i)); i++) {
        const char *value = is_remembered(info) ? hl_options_get(options, info->name) : NULL;
        if (!value || !*value ||
            (strcmp(info->name, "order-by") == 0 && !hl_options_is(options, "merge", "commit-time")))
            continue;
        char *key = hl_format(OWN_PREFIX "%s", info->name);
        const char *known = hl_properties_get(stored, key);
        if (!known || strcmp(known, value) != 0)
            hl_properties_set(out, key, value);
        free(key);
    }
}

void hl_table_options_store_timebased(const hl_options *options, hl_properties *out)
{
    const hl_option_info *info;
    for (size_t i = 0; (info = hl_option_at(i)); i++) {
        /* Hudi 0.12 knows only the old spelling. */
        for (int is_old = 0; is_old <= hl_options_is(options, "table-version", "5") && is_timebased(info); is_old++) {
            char *key = timebased_property(info, is_old);
            hl_properties_set(out, key, hl_options_get(options, info->name));
            free(key);
        }
    }
}

static hl_key_generator choose_generator(const hl_options *options, const hl_table_config *config, bool has_format)
{
    for (hl_key_generator generator = 0; generator < HL_KEYS_UNKNOWN; generator++)
        if (hl_options_is(options, HL_OPTION_KEY_GENERATOR, generator_names[generator]))
            return generator;
    if (config->partition_fields.count == 0)
        return HL_KEYS_UNPARTITIONED;
    bool is_simple = config->partition_fields.count == 1 && config->key_fields.count <= 1;
    if (has_format || config->timestamp_partition_fields.count)
        return is_simple && config->timestamp_partition_fields.count == 0 ? HL_KEYS_TIMESTAMP : HL_KEYS_CUSTOM;
    return is_simple ? HL_KEYS_SIMPLE : HL_KEYS_COMPLEX;
}

static hl_status read_partitioning(const hl_options *options, hl_table_config *config, hl_error *err)
{
    const char *format = hl_options_get(options, "partition-format");
    bool has_format = format && *format;
    hl_names_split(hl_options_get(options, "partition-by"), ',', &config->partition_fields);
    hl_names *fields = &config->partition_fields;
    hl_names *times = &config->timestamp_partition_fields;
    for (size_t i = 0; i < fields->count; i++) {
        if (hl_text_ends_with(fields->items[i], ":timestamp")) {
            fields->items[i][strlen(fields->items[i]) - strlen(":timestamp")] = '\0';
            hl_names_add(times, fields->items[i]);
        }
    }
    hl_key_generator generator = config->key_generator = choose_generator(options, config, has_format);
    bool can_format = generator == HL_KEYS_TIMESTAMP || generator == HL_KEYS_CUSTOM;
    if (has_format && can_format && fields->count == 1 && times->count == 0)
        hl_names_add(times, fields->items[0]);

    if (has_format && (times->count == 0 || !can_format))
        return hl_fail(err, HL_BAD_OPTION,
                       "--partition-format needs a time field in --partition-by; with several fields, "
                       "mark it, as in city,ts:timestamp");
    if (!has_format && (times->count || generator == HL_KEYS_TIMESTAMP))
        return hl_fail(err, HL_BAD_OPTION, "partitioning by time needs --partition-format, such as yyyy-MM-dd");
    if (generator == HL_KEYS_UNPARTITIONED && fields->count)
        return hl_fail(err, HL_BAD_OPTION,
                       "the key generator is for tables without partitions, but --partition-by is given");
    if ((generator == HL_KEYS_SIMPLE || generator == HL_KEYS_TIMESTAMP) &&
        (fields->count != 1 || config->key_fields.count > 1))
        return hl_fail(err, HL_BAD_OPTION, "the %s key generator takes one key field and one partition field",
                       generator_names[generator]);
    return HL_OK;
}

static void set_default(hl_options *options, const char *name, const char *value)
{
    if (!hl_options_get(options, name))
        hl_properties_set(&options->values, name, value);
}

hl_status hl_table_options_suit_format(hl_options *options, hl_error *err)
{
    const char *partitions = hl_options_get(options, "partition-by");
    if (!hl_options_is(options, "format", "debezium"))
        return HL_OK;
    if (!hl_options_get(options, "key"))
        return hl_fail(err, HL_BAD_OPTION, "--format debezium needs --key, with the source table's primary key");
    if (!hl_options_is(options, "merge", "commit-time"))
        set_default(options, "order-by", "_event_lsn");
    /* The source has one row for a key, though an update may move it to another partition. */
    if (partitions && *partitions && !hl_options_get(options, "buckets"))
        set_default(options, "index", "global_simple");
    bool can_keep = hl_options_is(options, "table-version", "9") && !hl_options_boolean(options, "partial-updates");
    set_default(options, "keep-unavailable", can_keep ? "true" : "false");
    return HL_OK;
}

static hl_status check_key_fields(const hl_names *fields, hl_error *err)
{
    for (size_t i = 1; i < fields->count; i++)
        if (hl_names_contain(&(hl_names){.items = fields->items, .count = i}, fields->items[i]))
            return hl_fail(err, HL_BAD_OPTION, "--key names the field %s twice", fields->items[i]);
    return HL_OK;
}

hl_status hl_table_options_to_config(const hl_options *options, const char *location, hl_table_config *out,
                                     hl_error *err)
{
    const char *name = hl_options_get(options, "name");
    const char *slash = strrchr(location, '/');
    *out = (hl_table_config){
        .version = (int)strtol(hl_options_text(options, "table-version"), NULL, 10),
        .name = hl_text_copy(name && *name ? name
                             : slash       ? slash + 1
                                           : location),
        .is_merge_on_read = hl_options_is(options, "type", "mor"),
        .is_hive_style = hl_options_boolean(options, "hive-style"),
        .is_url_encoded = hl_options_boolean(options, "url-encode"),
        .has_meta_values = true,
        .has_utc_timeline = true,
        .merge.fill = hl_options_boolean(options, "partial-updates") ? HL_FILL_NULLS : HL_FILL_NOTHING,
    };
    if (hl_options_boolean(options, "keep-unavailable")) {
        if (out->merge.fill != HL_FILL_NOTHING || out->version < 9)
            return hl_fail(err, HL_BAD_OPTION, "--keep-unavailable needs table version 9, and no --partial-updates");
        out->merge.fill = HL_FILL_UNAVAILABLE;
    }
    hl_names_split(hl_options_get(options, "key"), ',', &out->key_fields);
    /* Given an ordering field, Hudi 0.x orders logs by it under any rule, so a commit-time table stores none. */
    if (!hl_options_is(options, "merge", "commit-time"))
        hl_names_split(hl_options_get(options, "order-by"), ',', &out->merge.ordering_fields);
    out->merge.orders_logs = out->merge.orders_base = out->merge.ordering_fields.count > 0;

    if (hl_options_is(options, "merge", "event-time") && !out->merge.orders_base)
        return hl_fail(err, HL_BAD_OPTION, "merging by event time needs --order-by");
    hl_status status = read_partitioning(options, out, err);
    if (status == HL_OK)
        status = check_key_fields(&out->key_fields, err);
    return status == HL_OK ? hl_table_check_config(out, err) : status;
}
