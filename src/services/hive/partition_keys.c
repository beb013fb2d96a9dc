#include "services/hive/partition_keys.h"

#include "base/calendar.h"
#include "table/partition_value.h"
#include "write/catalog_options.h"

#define EXTRACTOR HL_OPTION_HIVE_SYNC "partition_extractor_class"
#define FIELDS HL_OPTION_HIVE_SYNC "partition_fields"
#define DEFAULT_PARTITION "__HIVE_DEFAULT_PARTITION__"

static const char *const extractor_names[] = {
    [HL_EXTRACT_SINGLE] = "single", [HL_EXTRACT_MULTI] = "multi", [HL_EXTRACT_HIVE_STYLE] = "hive-style",
    [HL_EXTRACT_DAY] = "day",       [HL_EXTRACT_HOUR] = "hour",   [HL_EXTRACT_NONE] = "none",
};

hl_hive_keys hl_hive_keys_choose(const hl_table_config *config, const hl_options *options)
{
    hl_hive_keys keys = {.decodes = hl_options_boolean(options, "hoodie.meta.sync.decode_partition")};
    hl_names_split(hl_options_get(options, FIELDS), ',', &keys.names);
    for (size_t i = 0, given = keys.names.count; !given && i < config->partition_fields.count; i++)
        hl_names_add(&keys.names, config->partition_fields.items[i]);
    keys.extractor = keys.names.count > 1    ? HL_EXTRACT_MULTI
                     : config->is_hive_style ? HL_EXTRACT_HIVE_STYLE
                                             : HL_EXTRACT_SINGLE;
    for (size_t i = 0; i < HL_COUNT(extractor_names); i++)
        if (hl_options_is(options, EXTRACTOR, extractor_names[i]))
            keys.extractor = (hl_hive_extractor)i;
    if (keys.extractor == HL_EXTRACT_NONE)
        hl_names_free(&keys.names);
    return keys;
}

static hl_view without_label(hl_view text)
{
    const char *equals = memchr(text.data, '=', text.size);
    return equals ? hl_view_at(equals + 1, (size_t)(text.data + text.size - equals - 1)) : text;
}

static void add_value(hl_view text, bool decodes, hl_names *out)
{
    hl_buf value = {0};
    if (decodes)
        hl_partition_unescape(text, &value);
    else
        hl_buf_append_view(&value, text);
    hl_vec_push(out, hl_buf_take_text(&value));
}

static void add_segments(const char *path, bool decodes, hl_names *out)
{
    for (const char *at = path; *at; at += *at == '/') {
        size_t size = strcspn(at, "/");
        add_value(without_label(hl_view_at(at, size)), decodes, out);
        at += size;
    }
}

static void add_time(const char *folder, size_t part_count, hl_names *out)
{
    hl_names parts = {0};
    add_segments(folder, false, &parts);
    int64_t numbers[4] = {0};
    bool is_time = parts.count == part_count;
    for (size_t i = 0; is_time && i < part_count; i++)
        is_time = hl_parse_int64(hl_view_of(parts.items[i]), &numbers[i]) && numbers[i] >= 0 && numbers[i] <= 9999;
    hl_civil_time time = {(int)numbers[0], (int)numbers[1], (int)numbers[2], (int)numbers[3]};
    if (is_time && hl_civil_is_valid(&time))
        hl_vec_push(out, part_count == 3
                             ? hl_format("%04d-%02d-%02d", time.year, time.month, time.day)
                             : hl_format("%04d-%02d-%02d-%02d", time.year, time.month, time.day, time.hour));
    hl_names_free(&parts);
}

static void add_dashed(const char *folder, bool decodes, hl_names *out)
{
    char *dashed = hl_text_copy(folder);
    for (char *slash = dashed; (slash = strchr(slash, '/'));)
        *slash = '-';
    add_value(hl_view_of(dashed), decodes, out);
    free(dashed);
}

hl_status hl_hive_values_of_folder(const hl_hive_keys *keys, const char *folder, hl_names *out, hl_error *err)
{
    hl_view unlabelled = without_label(hl_view_of(folder));
    bool is_default = hl_view_equal(unlabelled, hl_view_of(DEFAULT_PARTITION));
    if (keys->extractor == HL_EXTRACT_SINGLE)
        add_dashed(folder, keys->decodes, out);
    else if (keys->extractor == HL_EXTRACT_HIVE_STYLE)
        add_value(unlabelled, keys->decodes, out);
    /* A null time has one folder however deep the others are. Java's sync fails on it. */
    else if (is_default)
        while (out->count < keys->names.count)
            hl_names_add(out, DEFAULT_PARTITION);
    else if (keys->extractor == HL_EXTRACT_MULTI)
        add_segments(folder, keys->decodes, out);
    else
        add_time(folder, keys->extractor == HL_EXTRACT_DAY ? 3 : 4, out);
    if (out->count == keys->names.count && !hl_names_contain(out, ""))
        return HL_OK;
    char *names = hl_names_join(&keys->names, ", ");
    hl_error_set(
        err, HL_BAD_INPUT,
        "the folder '%.300s' does not give one value for each partition key (%.300s) by the rule '%s'; see " FIELDS
        " and " EXTRACTOR,
        folder, names, extractor_names[keys->extractor]);
    free(names);
    return HL_BAD_INPUT;
}
