/* A schema as the JSON that Spark's Hudi writer makes. Java matches records and fixeds by their full names when it
 * resolves our schema against its own, so the names matter as much as the types. */

#include <strings.h>

#include "base/text.h"
#include "format/avro.h"
#include "format/avro_type.h"
#include "format/avro_wire.h"

static bool is_name_character(char c, bool is_first)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (!is_first && c >= '0' && c <= '9');
}

static bool is_avro_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!is_name_character(*at, at == name))
            return false;
    return *name != '\0';
}

/* As Hudi does it: two underscores for each character that cannot stand where it is. */
static char *sanitize(const char *name)
{
    hl_buf clean = {0};
    for (const char *at = name; *at; at++) {
        if (is_name_character(*at, at == name))
            hl_buf_append_byte(&clean, *at);
        else if ((*at & 0xc0) != 0x80)
            hl_buf_append_text(&clean, "__");
    }
    if (clean.size == 0)
        hl_buf_append_text(&clean, "__");
    return hl_buf_take_text(&clean);
}

static bool is_meta_column(const char *name)
{
    static const char *const names[] = {"_hoodie_commit_time",    "_hoodie_commit_seqno", "_hoodie_record_key",
                                        "_hoodie_partition_path", "_hoodie_file_name",    "_hoodie_operation"};
    for (size_t i = 0; i < HL_COUNT(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static int compare_ignoring_case(const void *a, const void *b)
{
    return strcasecmp(*(char *const *)a, *(char *const *)b);
}

static hl_status check_names(const hl_field *record, hl_error *err)
{
    hl_status status = HL_OK;
    HL_VEC(const char *) names = {0};
    for (size_t i = 0; status == HL_OK && i < record->child_count; i++) {
        const char *name = record->children[i].name;
        hl_vec_push(&names, name);
        if (!is_avro_name(name))
            status = hl_fail(err, HL_BAD_INPUT,
                             "\"%s\" cannot name a field of a Hudi table: Avro allows only the letters A to Z, digits "
                             "and _, and no digit first",
                             name);
    }
    hl_vec_sort(&names, compare_ignoring_case);
    for (size_t i = 1; status == HL_OK && i < names.count; i++)
        if (strcasecmp(names.items[i - 1], names.items[i]) == 0)
            status = hl_fail(err, HL_BAD_INPUT, "Spark cannot tell the fields %s and %s apart, as it ignores case",
                             names.items[i - 1], names.items[i]);
    hl_vec_free(&names);
    return status;
}

static hl_status print_type(const hl_field *field, const char *name, const char *space, hl_buf *out, hl_error *err);

static hl_status print_record(const hl_field *record, const char *name, const char *space, hl_buf *out, hl_error *err)
{
    hl_status status = check_names(record, err);
    char *full_name = hl_format("%s.%s", space, name);
    hl_buf_printf(out, "{\"type\":\"record\",\"name\":\"%s\",\"namespace\":\"%s\",\"fields\":[", name, space);
    for (size_t i = 0; status == HL_OK && i < record->child_count; i++) {
        const hl_field *child = &record->children[i];
        hl_buf_printf(out, "%s{\"name\":\"%s\",\"type\":", i ? "," : "", child->name);
        status = print_type(child, child->name, full_name, out, err);
        hl_buf_append_text(out, is_meta_column(child->name) ? ",\"doc\":\"\"" : "");
        hl_buf_append_text(out, child->nullable ? ",\"default\":null}" : "}");
    }
    hl_buf_append_text(out, "]}");
    free(full_name);
    return status;
}

static hl_status print_repeated(const hl_field *field, const char *name, const char *space, hl_buf *out, hl_error *err)
{
    const hl_field *item = &field->children[0];
    if (field->type == HL_TYPE_MAP) {
        if (item->children[0].type != HL_TYPE_STRING)
            return hl_fail(err, HL_BAD_INPUT, "field %s is a map with %s keys, and Hudi stores only string keys", name,
                           hl_type_name(item->children[0].type));
        item = &item->children[1];
    }
    hl_buf_append_text(out,
                       field->type == HL_TYPE_MAP ? "{\"type\":\"map\",\"values\":" : "{\"type\":\"array\",\"items\":");
    hl_status status = print_type(item, name, space, out, err);
    hl_buf_append_byte(out, '}');
    return status;
}

/* `name` is that of the nearest field of a record, and `space` is the full name of that record. */
static hl_status print_type(const hl_field *field, const char *name, const char *space, hl_buf *out, hl_error *err)
{
    static const char *const plain[] = {
        [HL_TYPE_BOOLEAN] = "\"boolean\"",
        [HL_TYPE_INT] = "\"int\"",
        [HL_TYPE_LONG] = "\"long\"",
        [HL_TYPE_FLOAT] = "\"float\"",
        [HL_TYPE_DOUBLE] = "\"double\"",
        [HL_TYPE_DATE] = "{\"type\":\"int\",\"logicalType\":\"date\"}",
        [HL_TYPE_TIMESTAMP] = "{\"type\":\"long\",\"logicalType\":\"timestamp-micros\"}",
        [HL_TYPE_TIMESTAMP_NTZ] = "{\"type\":\"long\",\"logicalType\":\"local-timestamp-micros\"}",
        [HL_TYPE_STRING] = "\"string\"",
        [HL_TYPE_BINARY] = "\"bytes\"",
    };
    if (field->type == HL_TYPE_STRUCT && field->child_count == 0)
        return hl_fail(err, HL_BAD_INPUT, "field %s is a struct without fields, which Parquet cannot store", name);
    hl_status status = HL_OK;
    hl_buf_append_text(out, field->nullable ? "[\"null\"," : "");
    if (field->type == HL_TYPE_STRUCT)
        status = print_record(field, name, space, out, err);
    else if (hl_type_is_repeated(field->type))
        status = print_repeated(field, name, space, out, err);
    else if (field->type == HL_TYPE_DECIMAL)
        hl_buf_printf(out,
                      "{\"type\":\"fixed\",\"name\":\"fixed\",\"namespace\":\"%s.%s\",\"size\":%zu,"
                      "\"logicalType\":\"decimal\",\"precision\":%d,\"scale\":%d}",
                      space, name, hl_avro_decimal_size(field->precision), field->precision, field->scale);
    else
        hl_buf_append_text(out, plain[field->type]);
    hl_buf_append_text(out, field->nullable ? "]" : "");
    return status;
}

hl_status hl_avro_schema_print(const hl_field *schema, const char *table_name, hl_buf *out, hl_error *err)
{
    if (schema->child_count == 0)
        return hl_fail(err, HL_BAD_INPUT, "the schema has no fields");
    char *table = sanitize(table_name);
    char *name = hl_format("%s_record", table);
    char *space = hl_format("hoodie.%s", table);
    hl_avro_schema reread = {0};
    size_t start = out->size;

    hl_status status = print_record(schema, name, space, out, err);
    /* Meta columns can push a schema past the limits, and nothing may be written that could not be read. */
    if (status == HL_OK)
        status = hl_avro_schema_load(hl_view_at(out->data + start, out->size - start), &reread, err);
    if (status != HL_OK)
        out->size = start;
    hl_avro_schema_free(&reread);
    free(space);
    free(name);
    free(table);
    return status;
}
