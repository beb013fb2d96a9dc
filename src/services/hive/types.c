#include "services/hive/types.h"

#include <jansson.h>
#include <utf8proc.h>

#include "base/text.h"

static const struct {
    const char *hive;
    const char *spark;
} scalar_names[] = {
    [HL_TYPE_BOOLEAN] = {"boolean", "boolean"},
    [HL_TYPE_INT] = {"int", "integer"},
    [HL_TYPE_LONG] = {"bigint", "long"},
    [HL_TYPE_FLOAT] = {"float", "float"},
    [HL_TYPE_DOUBLE] = {"double", "double"},
    [HL_TYPE_DATE] = {"date", "date"},
    [HL_TYPE_TIMESTAMP] = {"timestamp", "timestamp"},
    [HL_TYPE_TIMESTAMP_NTZ] = {"timestamp", "timestamp_ntz"},
    [HL_TYPE_STRING] = {"string", "string"},
    [HL_TYPE_BINARY] = {"binary", "binary"},
};

char *hl_hive_lower_case(const char *name)
{
    hl_buf lower = {0};
    utf8proc_int32_t letter;
    for (utf8proc_ssize_t size; *name && (size = utf8proc_iterate((const uint8_t *)name, -1, &letter)) > 0;
         name += size)
        lower.size += (size_t)utf8proc_encode_char(utf8proc_tolower(letter), (uint8_t *)hl_buf_reserve(&lower, 4));
    hl_buf_append_text(&lower, name);
    return hl_buf_take_text(&lower);
}

static void print_hive_type(const hl_field *field, bool has_timestamps, hl_buf *out)
{
    bool is_time = field->type == HL_TYPE_TIMESTAMP || field->type == HL_TYPE_TIMESTAMP_NTZ;
    if (field->type == HL_TYPE_DECIMAL) {
        hl_buf_printf(out, "decimal(%d,%d)", field->precision, field->scale);
    } else if (!hl_type_is_nested(field->type)) {
        hl_buf_append_text(out, scalar_names[is_time && !has_timestamps ? HL_TYPE_LONG : field->type].hive);
    } else {
        const hl_field *parent = field->type == HL_TYPE_MAP ? &field->children[0] : field;
        hl_buf_append_text(out, field->type == HL_TYPE_MAP     ? "map<"
                                : field->type == HL_TYPE_ARRAY ? "array<"
                                                               : "struct<");
        for (size_t i = 0; i < parent->child_count; i++) {
            hl_buf_append(out, ",", i > 0);
            if (field->type == HL_TYPE_STRUCT)
                hl_buf_printf(out, "%s:", parent->children[i].name);
            print_hive_type(&parent->children[i], has_timestamps, out);
        }
        hl_buf_append_byte(out, '>');
    }
}

char *hl_hive_type_of(const hl_field *field, bool has_timestamps)
{
    hl_buf type = {0};
    print_hive_type(field, has_timestamps, &type);
    char *lower = hl_hive_lower_case(hl_buf_text(&type));
    hl_buf_free(&type);
    return lower;
}

static json_t *spark_type(const hl_field *field)
{
    if (field->type == HL_TYPE_DECIMAL)
        return json_sprintf("decimal(%d,%d)", field->precision, field->scale);
    if (field->type == HL_TYPE_ARRAY)
        return json_pack("{ss so sb}", "type", "array", "elementType", spark_type(field->children), "containsNull",
                         field->children->nullable);
    if (field->type == HL_TYPE_MAP) {
        const hl_field *entry = field->children->children;
        return json_pack("{ss so so sb}", "type", "map", "keyType", spark_type(&entry[0]), "valueType",
                         spark_type(&entry[1]), "valueContainsNull", entry[1].nullable);
    }
    if (field->type != HL_TYPE_STRUCT)
        return json_string(scalar_names[field->type].spark);
    json_t *fields = json_array();
    for (const hl_field *child = field->children; child && child != field->children + field->child_count; child++)
        json_array_append_new(fields, json_pack("{ss so sb s{}}", "name", child->name, "type", spark_type(child),
                                                "nullable", child->nullable, "metadata"));
    return json_pack("{ss so}", "type", "struct", "fields", fields);
}

char *hl_hive_spark_schema(const hl_field *schema)
{
    json_t *type = spark_type(schema);
    char *text = json_dumps(type, JSON_COMPACT | JSON_ENSURE_ASCII);
    json_decref(type);
    HL_ASSERT(text);
    return text;
}
