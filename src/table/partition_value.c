#include "table/partition_value.h"

#include <ctype.h>

#include "base/calendar.h"
#include "table/config_file.h"
#include "table/file_name.h"

/* Each value lies between `field=` and the next field's `/field=`, and may hold slashes unless they mimic that. */
static bool find_hive_value(const hl_names *fields, const char *path, size_t index, hl_view *out)
{
    char *rooted = hl_format("/%s", path);
    size_t start = 0;
    size_t end = strlen(rooted);
    size_t previous = 0;
    bool is_clear = true;
    for (size_t i = 0; is_clear && i < fields->count; i++) {
        char *label = hl_format("/%s=", fields->items[i]);
        const char *found = strstr(rooted, label);
        size_t at = found ? (size_t)(found - rooted) : 0;
        is_clear = found && (i == 0 ? at == 0 : at >= previous && !strstr(found + 1, label));
        previous = at + strlen(label);
        start = i == index ? previous : start;
        end = i == index + 1 ? at : end;
        free(label);
    }
    free(rooted);
    if (is_clear)
        *out = hl_view_at(path + start - 1, end - start);
    return is_clear;
}

/* A lone field has the whole path; of several, none may hold a slash. */
static bool find_plain_value(size_t field_count, const char *path, size_t index, hl_view *out)
{
    *out = hl_view_of(path);
    size_t segments = 0;
    for (const char *at = path; field_count > 1 && *at; segments++) {
        size_t size = strcspn(at, "/");
        if (segments == index)
            *out = hl_view_at(at, size);
        at += size + (at[size] == '/');
    }
    return *path && (field_count == 1 || segments == field_count);
}

void hl_partition_unescape(hl_view text, hl_buf *out)
{
    for (size_t i = 0; i < text.size; i++) {
        const char *at = text.data + i;
        if (*at == '%' && i + 2 < text.size && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            hl_buf_append_byte(out, (int)strtol((char[]){at[1], at[2], '\0'}, NULL, 16));
            i += 2;
        } else {
            hl_buf_append_byte(out, *at);
        }
    }
}

static bool find_text(const hl_table_config *config, const char *path, const char *column, hl_buf *out)
{
    const hl_names *fields = &config->partition_fields;
    size_t index = 0;
    while (index < fields->count && strcmp(fields->items[index], column) != 0)
        index++;
    hl_view text;
    if (index == fields->count || !(config->is_hive_style ? find_hive_value(fields, path, index, &text)
                                                          : find_plain_value(fields->count, path, index, &text)))
        return false;
    if (config->is_url_encoded)
        hl_partition_unescape(text, out);
    else
        hl_buf_append_view(out, text);
    return true;
}

/* Where rows go whose value is null or empty. */
static bool is_default(const hl_table_config *config, const char *text)
{
    return strcmp(text, "__HIVE_DEFAULT_PARTITION__") == 0 || (config->version < 5 && strcmp(text, "default") == 0);
}

static bool parse_date(hl_view text, int64_t *days)
{
    int64_t year, month, day;
    if (text.size != strlen("2024-01-15") || text.data[4] != '-' || text.data[7] != '-' ||
        !hl_parse_int64(hl_view_at(text.data, 4), &year) || !hl_parse_int64(hl_view_at(text.data + 5, 2), &month) ||
        !hl_parse_int64(hl_view_at(text.data + 8, 2), &day))
        return false;
    hl_civil_time date = {(int)year, (int)month, (int)day};
    if (!hl_civil_is_valid(&date))
        return false;
    *days = hl_civil_to_days(&date);
    return true;
}

/* Only the types that every Java writer spells alike. The result borrows `text`. */
static bool parse_value(const char *text, hl_type type, hl_scalar *out)
{
    hl_view view = hl_view_of(text);
    int64_t number = 0;
    bool is_parsed = type == HL_TYPE_STRING;
    if (type == HL_TYPE_INT || type == HL_TYPE_LONG) {
        is_parsed = hl_parse_int64(view, &number) && (type == HL_TYPE_LONG || number == (int32_t)number);
    } else if (type == HL_TYPE_DATE) {
        is_parsed = parse_date(view, &number);
    } else if (type == HL_TYPE_BOOLEAN) {
        number = strcmp(text, "true") == 0;
        is_parsed = number || strcmp(text, "false") == 0;
    }
    *out = (hl_scalar){.type = type, .integer = number, .bytes = view};
    return is_parsed;
}

/* Whether the folder's name is the column's value, and not something made from it. */
static bool is_spelt_as_is(const hl_table_config *config, const char *column)
{
    /* A custom generator whose field types were not recorded may be formatting any of them. */
    bool is_known = config->key_generator == HL_KEYS_SIMPLE || config->key_generator == HL_KEYS_COMPLEX ||
                    (config->key_generator == HL_KEYS_CUSTOM && config->timestamp_partition_fields.count > 0);
    return is_known && !hl_names_contain(&config->timestamp_partition_fields, column) &&
           !hl_config_boolean(config, "hoodie.datasource.write.slash.separated.date.partitioning", false);
}

/* A path loses a value's doubled, leading and trailing slashes. */
static bool survives_in_path(const hl_predicate *predicate)
{
    bool survives = true;
    for (size_t i = 0; survives && i < predicate->value_count; i++) {
        if (predicate->values[i].type != HL_TYPE_STRING)
            continue;
        char *text = hl_text_of_view(predicate->values[i].bytes);
        char *in_path = hl_partition_normalize(text);
        survives = strcmp(text, in_path) == 0;
        free(in_path);
        free(text);
    }
    return survives;
}

static bool value_may_match(const hl_predicate *predicate, const char *text, hl_type type)
{
    hl_scalar value;
    return !parse_value(text, type, &value) ||
           hl_predicate_may_match(predicate, &(hl_value_range){value, value, .may_have_values = true});
}

static bool text_may_match(const hl_table_config *config, const hl_predicate *predicate, const char *text, hl_type type)
{
    if (!is_default(config, text))
        return value_may_match(predicate, text, type);
    return predicate->comparison == HL_IS_NULL ||
           (type == HL_TYPE_STRING && (value_may_match(predicate, "", type) || value_may_match(predicate, text, type)));
}

bool hl_partition_may_match(const hl_table *table, const hl_field *schema, const char *partition,
                            const hl_predicate *predicates, size_t count)
{
    const hl_table_config *config = &table->config;
    hl_buf text = {0};
    bool may_match = true;
    for (size_t i = 0; may_match && i < count; i++) {
        const hl_field *field = hl_field_child(schema, predicates[i].column);
        text.size = 0;
        if (field && is_spelt_as_is(config, field->name) && find_text(config, partition, field->name, &text) &&
            survives_in_path(&predicates[i]))
            may_match = text_may_match(config, &predicates[i], hl_buf_text(&text), field->type);
    }
    hl_buf_free(&text);
    return may_match;
}

bool hl_partition_column_is_dropped(const hl_table *table, const char *column)
{
    return table->config.drops_partition_columns && hl_names_contain(&table->config.partition_fields, column);
}

static void append_value(const hl_scalar *value, size_t count, hl_column *column)
{
    if (value->type == HL_TYPE_STRING) {
        hl_column_append_repeated(column, value->bytes, count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (value->type == HL_TYPE_BOOLEAN)
            hl_column_append_boolean(column, value->integer != 0);
        else if (value->type == HL_TYPE_LONG)
            hl_column_append_int64(column, (int64_t)value->integer);
        else
            hl_column_append_int32(column, (int32_t)value->integer);
    }
}

hl_status hl_partition_append_value(const hl_table *table, const char *partition, const hl_field *field, size_t count,
                                    hl_column *column, hl_error *err)
{
    hl_buf text = {0};
    hl_scalar value;
    hl_status status = HL_OK;
    bool is_found = find_text(&table->config, partition, field->name, &text);
    if (is_found && is_default(&table->config, hl_buf_text(&text)))
        hl_column_append_nulls(column, count);
    else if (is_found && parse_value(hl_buf_text(&text), field->type, &value))
        append_value(&value, count, column);
    else
        status = hl_fail(err, HL_UNSUPPORTED,
                         "%s keeps column %s only in its folder names (hoodie.datasource.write.drop.partition.columns="
                         "true), and '%s' does not say which %s it is",
                         table->storage->location, field->name, partition, hl_type_name(field->type));
    hl_buf_free(&text);
    return status;
}
