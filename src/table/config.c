#include <strings.h>

#include "table/config_file.h"

#define PARTITION_FIELDS "hoodie.table.partition.fields"
/* Before version 8 the table's own key has no room for types, so they are kept under the writer's. */
#define TYPED_PARTITION_FIELDS "hoodie.datasource.write.partitionpath.field"
#define KEY_GENERATOR_PACKAGE "org.apache.hudi.keygen."

static const struct {
    const char *type;
    const char *class_stem;
} key_generators[] = {
    [HL_KEYS_SIMPLE] = {"SIMPLE", "Simple"},
    [HL_KEYS_COMPLEX] = {"COMPLEX", "Complex"},
    [HL_KEYS_UNPARTITIONED] = {"NON_PARTITION", "Nonpartitioned"},
    [HL_KEYS_TIMESTAMP] = {"TIMESTAMP", "TimestampBased"},
    [HL_KEYS_CUSTOM] = {"CUSTOM", "Custom"},
};

const char *hl_config_text(const hl_table_config *config, const char *key)
{
    const char *value = hl_properties_get(&config->properties, key);
    return value && *value ? value : NULL;
}

bool hl_config_boolean(const hl_table_config *config, const char *key, bool fallback)
{
    const char *value = hl_config_text(config, key);
    return value ? strcasecmp(value, "true") == 0 : fallback;
}

static bool is_set_to(const hl_table_config *config, const char *key, const char *wanted)
{
    const char *value = hl_config_text(config, key);
    return value && strcasecmp(value, wanted) == 0;
}

static hl_status require(const hl_table_config *config, const char *key, const char *only, hl_error *err)
{
    const char *value = hl_config_text(config, key);
    if (!value || strcasecmp(value, only) == 0)
        return HL_OK;
    return hl_fail(err, HL_UNSUPPORTED, "%s=%s is not supported; only %s is", key, value, only);
}

static hl_status interpret_version(hl_table_config *config, hl_error *err)
{
    const char *text = hl_config_text(config, "hoodie.table.version");
    int64_t version = is_set_to(config, "hoodie.timeline.layout.version", "2") ? HL_FIRST_LAYOUT_2_VERSION : 0;
    if (text && (!hl_parse_int64(hl_view_trim(hl_view_of(text)), &version) || version < 0))
        return hl_fail(err, HL_CORRUPT, "hoodie.table.version=%s is not a version number", text);
    if (version > HL_NEWEST_VERSION)
        return hl_fail(err, HL_UNSUPPORTED, "hoodie.table.version=%s is not supported; the newest table version is %d",
                       text, HL_NEWEST_VERSION);
    config->version = (int)version;
    return HL_OK;
}

static hl_status check_readable(const hl_table_config *config, hl_error *err)
{
    const char *bootstrap = hl_config_text(config, "hoodie.bootstrap.base.path");
    if (bootstrap)
        return hl_fail(err, HL_UNSUPPORTED, "bootstrapped tables are not supported (hoodie.bootstrap.base.path=%s)",
                       bootstrap);
    const char *type = hl_config_text(config, "hoodie.table.type");
    if (type && strcasecmp(type, "COPY_ON_WRITE") != 0 && strcasecmp(type, "MERGE_ON_READ") != 0)
        return hl_fail(err, HL_UNSUPPORTED, "hoodie.table.type=%s is neither COPY_ON_WRITE nor MERGE_ON_READ", type);
    hl_status status =
        require(config, "hoodie.table.base.file.format", config->is_metadata_table ? "HFILE" : "PARQUET", err);
    if (status == HL_OK)
        status = require(config, "hoodie.table.ro.file.format", "PARQUET", err);
    if (status == HL_OK)
        status = require(config, "hoodie.table.format", "native", err);
    return status;
}

/* Each generator has a twin for engines without Spark, which spells keys alike. */
static bool is_spelt(const char *text, const char *stem, const char *twin, const char *end)
{
    if (strncasecmp(text, stem, strlen(stem)) != 0)
        return false;
    text += strlen(stem);
    return strcmp(hl_text_starts_with(text, twin) ? text + strlen(twin) : text, end) == 0;
}

static hl_key_generator find_key_generator(const hl_table_config *config)
{
    const char *class_name = hl_config_text(config, "hoodie.table.keygenerator.class");
    const char *type = hl_config_text(config, "hoodie.table.keygenerator.type");
    for (size_t i = 0; i < HL_COUNT(key_generators); i++) {
        bool is_named = class_name ? hl_text_starts_with(class_name, KEY_GENERATOR_PACKAGE) &&
                                         is_spelt(class_name + strlen(KEY_GENERATOR_PACKAGE),
                                                  key_generators[i].class_stem, "Avro", "KeyGenerator")
                                   : type && is_spelt(type, key_generators[i].type, "_AVRO", "");
        if (is_named)
            return (hl_key_generator)i;
    }
    return HL_KEYS_UNKNOWN;
}

static void interpret_partition_fields(hl_table_config *config)
{
    const char *typed = config->key_generator == HL_KEYS_CUSTOM ? hl_config_text(config, TYPED_PARTITION_FIELDS) : NULL;
    hl_names_split(typed ? typed : hl_config_text(config, PARTITION_FIELDS), ',', &config->partition_fields);
    for (size_t i = 0; i < config->partition_fields.count; i++) {
        char *field = config->partition_fields.items[i];
        char *type = strchr(field, ':');
        if (type)
            *type++ = '\0';
        if (type ? strcasecmp(type, "TIMESTAMP") == 0 : config->key_generator == HL_KEYS_TIMESTAMP)
            hl_names_add(&config->timestamp_partition_fields, field);
    }
}

hl_status hl_config_interpret(hl_table_config *config, hl_error *err)
{
    hl_status status = interpret_version(config, err);
    if (status == HL_OK)
        status = check_readable(config, err);
    if (status != HL_OK)
        return status;
    config->name = hl_text_copy(hl_config_text(config, "hoodie.table.name"));
    config->is_merge_on_read = is_set_to(config, "hoodie.table.type", "MERGE_ON_READ");
    config->key_generator = find_key_generator(config);
    hl_names_split(hl_config_text(config, "hoodie.table.recordkey.fields"), ',', &config->key_fields);
    interpret_partition_fields(config);
    config->is_hive_style = hl_config_boolean(config, "hoodie.datasource.write.hive_style_partitioning", false);
    config->is_url_encoded = hl_config_boolean(config, "hoodie.datasource.write.partitionpath.urlencode", false);
    config->has_meta_values = hl_config_boolean(config, "hoodie.populate.meta.fields", true);
    config->drops_partition_columns =
        hl_config_boolean(config, "hoodie.datasource.write.drop.partition.columns", false);
    config->has_utc_timeline = is_set_to(config, "hoodie.table.timeline.timezone", "UTC");
    hl_merge_rule_interpret(config);
    return HL_OK;
}

static char *folder_under(const char *parent, const hl_table_config *config, const char *key, const char *fallback)
{
    const char *name = hl_config_text(config, key);
    return hl_path_join(parent, name ? name : fallback);
}

hl_dialect hl_dialect_of(int version)
{
    return (hl_dialect){
        .has_completion_times = version >= HL_FIRST_LAYOUT_2_VERSION,
        .has_kryo_deletes = version <= 5,
        .has_ordered_deletes = version >= 9,
        .reads_widened_columns = version >= 6,
        .reads_widened_members = version >= 8,
        .names_lone_key_field = version <= 5 || version >= 9,
        .has_inclusive_spark_begin = version == 8,
        .has_record_index = version >= 6,
        .has_typed_stats = version >= 9,
    };
}

hl_dialect hl_config_dialect(const hl_table_config *config)
{
    hl_dialect dialect = hl_dialect_of(config->version);
    if (dialect.has_completion_times) {
        dialect.timeline_dir = folder_under(".hoodie", config, "hoodie.timeline.path", "timeline");
        dialect.archive_dir = folder_under(dialect.timeline_dir, config, "hoodie.timeline.history.path", "history");
    } else {
        dialect.timeline_dir = hl_text_copy(".hoodie");
        dialect.archive_dir = folder_under(".hoodie", config, "hoodie.archivelog.folder", "archived");
    }
    return dialect;
}

/* Takes `value`, and leaves an empty one out. */
static void set_taken(hl_properties *out, const char *key, char *value)
{
    if (*value)
        hl_properties_set(out, key, value);
    free(value);
}

static void set_boolean(hl_properties *out, const char *key, bool value)
{
    hl_properties_set(out, key, value ? "true" : "false");
}

static void spell_keys(const hl_table_config *config, bool is_layout_2, hl_properties *out)
{
    set_taken(out, "hoodie.table.recordkey.fields", hl_names_join(&config->key_fields, ","));
    set_taken(out, PARTITION_FIELDS, hl_names_join(&config->partition_fields, ","));
    if (config->key_generator == HL_KEYS_CUSTOM) {
        hl_buf typed = {0};
        for (size_t i = 0; i < config->partition_fields.count; i++) {
            const char *field = config->partition_fields.items[i];
            hl_buf_printf(&typed, "%s%s:%s", i ? "," : "", field,
                          hl_names_contain(&config->timestamp_partition_fields, field) ? "TIMESTAMP" : "SIMPLE");
        }
        set_taken(out, is_layout_2 ? PARTITION_FIELDS : TYPED_PARTITION_FIELDS, hl_buf_take_text(&typed));
    }
    if (config->key_generator != HL_KEYS_UNKNOWN && is_layout_2)
        hl_properties_set(out, "hoodie.table.keygenerator.type", key_generators[config->key_generator].type);
    else if (config->key_generator != HL_KEYS_UNKNOWN)
        set_taken(out, "hoodie.table.keygenerator.class",
                  hl_format(KEY_GENERATOR_PACKAGE "%sKeyGenerator", key_generators[config->key_generator].class_stem));
    set_boolean(out, "hoodie.datasource.write.hive_style_partitioning", config->is_hive_style);
    set_boolean(out, "hoodie.datasource.write.partitionpath.urlencode", config->is_url_encoded);
    set_boolean(out, "hoodie.datasource.write.drop.partition.columns", config->drops_partition_columns);
}

static void spell_version(int version, hl_properties *out)
{
    bool is_layout_2 = version >= HL_FIRST_LAYOUT_2_VERSION;
    set_taken(out, "hoodie.table.version", hl_format("%d", version));
    hl_properties_set(out, "hoodie.timeline.layout.version", is_layout_2 ? "2" : "1");
    hl_properties_set(out, "hoodie.archivelog.folder", is_layout_2 ? "history" : "archived");
    if (is_layout_2) {
        set_taken(out, "hoodie.table.initial.version", hl_format("%d", version));
        hl_properties_set(out, "hoodie.timeline.path", "timeline");
        hl_properties_set(out, "hoodie.timeline.history.path", "history");
    }
}

void hl_config_spell_metadata(const hl_table_config *data, hl_properties *out)
{
    set_taken(out, "hoodie.table.name", hl_format("%s_metadata", data->name));
    hl_properties_set(out, "hoodie.table.type", "MERGE_ON_READ");
    spell_version(data->version, out);
    hl_properties_set(out, "hoodie.table.base.file.format", "HFILE");
    hl_properties_set(out, "hoodie.table.recordkey.fields", "key");
    hl_properties_set(out, "hoodie.compaction.payload.class", "org.apache.hudi.metadata.HoodieMetadataPayload");
    set_boolean(out, "hoodie.populate.meta.fields", false);
    set_boolean(out, "hoodie.datasource.write.drop.partition.columns", false);
    if (data->version >= HL_FIRST_LAYOUT_2_VERSION) {
        hl_properties_set(out, "hoodie.table.keygenerator.type", "HOODIE_TABLE_METADATA");
        hl_properties_set(out, "hoodie.record.merge.mode", "CUSTOM");
        hl_properties_set(out, "hoodie.record.merge.strategy.id", "00000000-0000-0000-0000-000000000000");
    } else {
        hl_properties_set(out, "hoodie.table.keygenerator.class",
                          "org.apache.hudi.metadata.HoodieTableMetadataKeyGenerator");
    }
    /* Java reads the zone of whichever table it opened last. */
    if (data->has_utc_timeline)
        hl_properties_set(out, "hoodie.table.timeline.timezone", "UTC");
}

hl_status hl_config_spell(const hl_table_config *config, hl_properties *out, hl_error *err)
{
    if (!hl_version_is_writable(config->version))
        return hl_fail(err, HL_BAD_OPTION, "a new table has version 5, 6, 8 or 9, not %d", config->version);
    if (!config->name || !*config->name)
        return hl_fail(err, HL_BAD_OPTION, "a new table needs a name");
    bool is_layout_2 = config->version >= HL_FIRST_LAYOUT_2_VERSION;
    hl_properties_set(out, "hoodie.table.name", config->name);
    hl_properties_set(out, "hoodie.table.type", config->is_merge_on_read ? "MERGE_ON_READ" : "COPY_ON_WRITE");
    hl_properties_set(out, "hoodie.table.timeline.timezone", "UTC");
    spell_version(config->version, out);
    if (config->version >= 9)
        hl_properties_set(out, "hoodie.table.format", "native");
    spell_keys(config, is_layout_2, out);
    return hl_merge_rule_spell(config, out, err);
}

void hl_table_config_free(hl_table_config *config)
{
    hl_properties_free(&config->properties);
    free(config->name);
    hl_names_free(&config->key_fields);
    hl_names_free(&config->partition_fields);
    hl_names_free(&config->timestamp_partition_fields);
    hl_names_free(&config->merge.ordering_fields);
    free(config->merge.delete_field);
    free(config->merge.delete_marker);
    free(config->merge.unsupported);
    *config = (hl_table_config){0};
}
