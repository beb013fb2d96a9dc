#include "decode/rules.h"

#include <utf8proc.h>

#include "base/options.h"
#include "decode/schema_text.h"

static hl_status compile_pattern(const hl_options *options, const char *name, hl_time_pattern **out, hl_error *err)
{
    const char *text = hl_options_get(options, name);
    hl_status status = text ? hl_time_pattern_compile(text, out, err) : HL_OK;
    if (status != HL_OK)
        hl_error_add_context(err, "--%s", name);
    return status;
}

static int epoch_scale_of(const hl_options *options)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    for (int i = 0; i < (int)HL_COUNT(units); i++)
        if (hl_options_is(options, "timestamp-unit", units[i]))
            return 3 * i - 3;
    return 0;
}

/* Shells and properties files make control characters hard to type, so \t and \u0001 stand for them. */
static hl_status read_delimiter(const hl_options *options, hl_buf *out, hl_error *err)
{
    const char *given = hl_options_get(options, "delimiter");
    bool is_code = given && strlen(given) == 6 && hl_text_starts_with(given, "\\u") &&
                   strspn(given + 2, "0123456789abcdefABCDEF") == 4;
    if (is_code)
        out->size =
            (size_t)utf8proc_encode_char((int32_t)strtol(given + 2, NULL, 16), (uint8_t *)hl_buf_reserve(out, 4));
    else
        hl_buf_append_text(out, !given ? "," : strcmp(given, "\\t") == 0 ? "\t" : given);
    return out->size ? HL_OK : hl_fail(err, HL_BAD_OPTION, "--delimiter is empty");
}

static hl_status read_layout(const hl_options *options, hl_input_rules *rules, hl_error *err)
{
    const char *given = hl_options_get(options, "schema");
    hl_status status = given ? hl_schema_text_load(given, &rules->layout, err) : HL_OK;
    if (status != HL_OK) {
        hl_error_add_context(err, "--schema");
        return status;
    }
    for (size_t i = 0; i < rules->layout.child_count; i++)
        if (hl_type_is_nested(rules->layout.children[i].type))
            return hl_fail(err, HL_BAD_OPTION, "--schema: field %s is nested, and --format %s has only plain values",
                           rules->layout.children[i].name, hl_options_text(options, "format"));
    if (rules->format == HL_FORMAT_DELIMITED)
        return read_delimiter(options, &rules->delimiter, err);
    if (rules->layout.child_count > 1)
        return hl_fail(err, HL_BAD_OPTION, "--format text has one field, but --schema has %zu; --sql can make more",
                       rules->layout.child_count);
    if (!given) {
        rules->layout = hl_schema_make();
        hl_field_add(&rules->layout, hl_field_make("value", HL_TYPE_STRING));
    }
    return HL_OK;
}

static hl_status read_format(const hl_options *options, hl_input_rules *rules, hl_error *err)
{
    static const char *const names[] = {[HL_FORMAT_JSON] = "json",
                                        [HL_FORMAT_DELIMITED] = "delimited",
                                        [HL_FORMAT_TEXT] = "text",
                                        [HL_FORMAT_AVRO] = "avro",
                                        [HL_FORMAT_DEBEZIUM] = "debezium"};
    for (size_t i = 0; i < HL_COUNT(names); i++)
        if (hl_options_is(options, "format", names[i]))
            rules->format = (hl_message_format)i;
    const char *given = hl_options_get(options, "schema");
    hl_status status = hl_registry_open(options, &rules->registry, err);
    if (status == HL_OK && (rules->format == HL_FORMAT_DELIMITED || rules->format == HL_FORMAT_TEXT))
        return read_layout(options, rules, err);
    if (status == HL_OK && rules->format == HL_FORMAT_AVRO && given)
        hl_schema_text_load_avro(given, &rules->avro);
    return status;
}

hl_status hl_input_rules_init(const hl_options *options, hl_input_rules *out, hl_error *err)
{
    const char *operation = hl_options_get(options, "op");
    bool is_transformed = hl_options_get(options, "sql") || options->batch_function;
    *out = (hl_input_rules){
        .decimal_handling = hl_options_is(options, "decimal-handling", "precise") ? HL_DECIMALS_PRECISE
                            : hl_options_get(options, "decimal-handling")         ? HL_DECIMALS_STRING
                                                                                  : HL_DECIMALS_UNKNOWN,
        .refuses_unavailable =
            hl_options_get(options, "keep-unavailable") && !hl_options_boolean(options, "keep-unavailable"),
        .epoch_scale = epoch_scale_of(options),
        .has_epoch_unit = hl_options_get(options, "timestamp-unit"),
        .has_decimal_comma = hl_options_boolean(options, "decimal-comma"),
        .is_lenient = hl_options_boolean(options, "lenient"),
        .renames_fields = hl_options_boolean(options, "rename-fields"),
        /* A transform may need any field to work the key out. */
        .reads_only_keys = operation && hl_text_starts_with(operation, "delete") && !is_transformed,
    };
    out->heeds_unlisted_deletes = !out->reads_only_keys && !is_transformed;
    out->evolves = hl_options_boolean(options, "evolve") && !out->reads_only_keys;
    hl_names_split(hl_options_get(options, "key"), ',', &out->key_paths);
    hl_names_split(hl_options_get(options, "order-by"), ',', &out->ordering_paths);
    hl_names_split(hl_options_get(options, "partition-by"), ',', &out->partition_paths);
    for (size_t i = 0; i < out->partition_paths.count; i++)
        *strchrnul(out->partition_paths.items[i], ':') = '\0'; /* As in day:TIMESTAMP. */

    const char *zone = hl_options_get(options, "timezone");
    hl_status status = zone ? hl_zone_open(zone, &out->zone, err) : HL_OK;
    if (status == HL_OK)
        status = compile_pattern(options, "timestamp-format", &out->timestamp_pattern, err);
    if (status == HL_OK)
        status = compile_pattern(options, "date-format", &out->date_pattern, err);
    return status == HL_OK ? read_format(options, out, err) : status;
}

void hl_input_rules_free(hl_input_rules *rules)
{
    hl_buf_free(&rules->delimiter);
    hl_field_free(&rules->layout);
    hl_avro_schema_free(&rules->avro);
    hl_registry_free(rules->registry);
    hl_zone_free(rules->zone);
    hl_time_pattern_free(rules->timestamp_pattern);
    hl_time_pattern_free(rules->date_pattern);
    hl_names_free(&rules->key_paths);
    hl_names_free(&rules->partition_paths);
    hl_names_free(&rules->ordering_paths);
    *rules = (hl_input_rules){0};
}

static bool leads_to_any(const char *path, const hl_names *paths)
{
    size_t length = strlen(path);
    for (size_t i = 0; i < paths->count; i++)
        if (hl_text_starts_with(paths->items[i], path) && strchr(".", paths->items[i][length]))
            return true;
    return false;
}

unsigned hl_input_rules_roles(const hl_input_rules *rules, const char *path)
{
    return (leads_to_any(path, &rules->key_paths) ? HL_ROLE_KEY : 0) |
           (leads_to_any(path, &rules->partition_paths) ? HL_ROLE_PARTITION : 0) |
           (leads_to_any(path, &rules->ordering_paths) ? HL_ROLE_ORDERING : 0);
}

static bool avro_allows(int32_t code, bool is_first)
{
    return code == '_' || (code >= 'a' && code <= 'z') || (code >= 'A' && code <= 'Z') ||
           (code >= '0' && code <= '9' && !is_first);
}

void hl_respell_name(hl_view name, hl_buf *out)
{
    if (!name.size)
        hl_buf_append_text(out, "_x");
    for (size_t at = 0; at < name.size;) {
        int32_t code;
        ptrdiff_t size = utf8proc_iterate((const uint8_t *)name.data + at, (ptrdiff_t)(name.size - at), &code);
        if (size < 0) {
            code = (uint8_t)name.data[at];
            size = 1;
        }
        /* Short and long codes are told apart, or " 20" and U+2020 would get one name. */
        if (avro_allows(code, at == 0))
            hl_buf_append_byte(out, code);
        else if (code <= 0xff)
            hl_buf_printf(out, "_x%02X", (unsigned)code);
        else
            hl_buf_printf(out, code <= 0xffff ? "_u%04X" : "_U%06X", (unsigned)code);
        at += (size_t)size;
    }
}

void hl_input_rules_column_name(const hl_input_rules *rules, hl_view name, hl_buf *out)
{
    /* A NUL is always respelt, because names are C strings from here on. */
    if (rules->renames_fields || (name.size && memchr(name.data, '\0', name.size)))
        hl_respell_name(name, out);
    else
        hl_buf_append_view(out, name);
}

uint32_t hl_input_rules_find_column(const hl_input_rules *rules, const hl_members *columns, hl_view name,
                                    hl_buf *column_name)
{
    /* A column that an earlier run renamed is found without `--rename-fields` too. */
    column_name->size = 0;
    hl_respell_name(name, column_name);
    uint32_t member = hl_members_find(columns, hl_buf_view(column_name));
    if (member)
        return member;
    column_name->size = 0;
    hl_input_rules_column_name(rules, name, column_name);
    return hl_members_find(columns, hl_buf_view(column_name));
}

bool hl_is_meta_column_name(const char *name)
{
    static const char *const names[] = {"_hoodie_commit_time", "_hoodie_commit_seqno", "_hoodie_record_key",
                                        "_hoodie_partition_path", "_hoodie_file_name"};
    for (size_t i = 0; i < HL_COUNT(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

char *hl_dotted_name(const char *parent, const char *name)
{
    return hl_format("%s%s%s", parent, *parent ? "." : "", name);
}
