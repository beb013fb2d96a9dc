#include "decode/schema_text.h"

#include <jansson.h>
#include <unistd.h>

#include "base/local_file.h"
#include "base/text.h"
#include "decode/utf8.h"
#include "format/avro.h"

static bool has_type(const json_t *json, const char *name)
{
    const char *type = json_string_value(json_object_get(json, "type"));
    return type && strcmp(type, name) == 0;
}

static hl_status read_spark_type(const json_t *json, int depth, hl_field *out, hl_error *err);

/* The type under `type_key`, which is nullable unless `nullable_key` says not. */
static hl_status read_spark_member(const json_t *json, const char *type_key, const char *nullable_key, int depth,
                                   hl_field *out, hl_error *err)
{
    hl_status status = read_spark_type(json_object_get(json, type_key), depth, out, err);
    out->nullable = !json_is_false(json_object_get(json, nullable_key));
    return status;
}

static hl_status read_spark_fields(const json_t *fields, int depth, hl_field *parent, hl_error *err)
{
    if (!json_array_size(fields) || json_array_size(fields) > HL_MAX_FIELDS)
        return hl_fail(err, HL_BAD_OPTION, "a struct needs \"fields\", from 1 to %d of them", HL_MAX_FIELDS);
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < json_array_size(fields); i++) {
        const json_t *json = json_array_get(fields, i);
        const char *name = json_string_value(json_object_get(json, "name"));
        if (!name || hl_field_child(parent, name))
            return hl_fail(err, HL_BAD_OPTION, "field %zu needs a \"name\" of its own", i + 1);
        hl_field field;
        status = read_spark_member(json, "type", "nullable", depth, &field, err);
        hl_field_rename(&field, name);
        hl_field_add(parent, field);
        if (status != HL_OK)
            hl_error_add_context(err, "field %s", name);
    }
    return status;
}

/* *out is to be freed on failure too. */
static hl_status read_spark_type(const json_t *json, int depth, hl_field *out, hl_error *err)
{
    hl_field first = {0};
    hl_field second = {0};
    hl_status status;
    *out = (hl_field){0};
    if (depth >= HL_MAX_NESTING)
        return hl_fail(err, HL_BAD_OPTION, "types are nested more than %d deep", HL_MAX_NESTING);
    if (json_is_string(json))
        return hl_ddl_parse_type(hl_view_of(json_string_value(json)), out, err);
    if (has_type(json, "struct")) {
        *out = hl_schema_make();
        status = read_spark_fields(json_object_get(json, "fields"), depth + 1, out, err);
    } else if (has_type(json, "array")) {
        status = read_spark_member(json, "elementType", "containsNull", depth + 1, &first, err);
        *out = hl_field_make_array("", first);
    } else if (has_type(json, "map")) {
        status = read_spark_type(json_object_get(json, "keyType"), depth + 2, &first, err);
        if (status == HL_OK)
            status = read_spark_member(json, "valueType", "valueContainsNull", depth + 2, &second, err);
        *out = hl_field_make_map("", first, second);
    } else {
        status = hl_fail(err, HL_BAD_OPTION, "expected a type's name, or an object of type struct, array or map");
    }
    return status;
}

static hl_status parse_json(hl_view text, hl_field *out, hl_error *err)
{
    json_error_t problem;
    json_t *json = json_loadb(text.data, text.size, 0, &problem);
    hl_status status;
    if (!json)
        status = hl_fail(err, HL_BAD_OPTION, "line %d, column %d: %s", problem.line, problem.column, problem.text);
    else if (has_type(json, "struct"))
        status = read_spark_type(json, 0, out, err);
    else if (has_type(json, "record"))
        status = hl_avro_schema_parse(text, out, err);
    else
        status = hl_fail(err, HL_BAD_OPTION, "a schema in JSON has the \"type\" record (Avro) or struct (Spark)");
    json_decref(json);
    return status;
}

static hl_status parse(hl_view text, hl_field *out, hl_error *err)
{
    text = hl_without_byte_order_mark(text);
    hl_view content = hl_view_trim(text);
    return content.size && *content.data == '{' ? parse_json(text, out, err) : hl_ddl_parse_schema(text, out, err);
}

/* Every schema has a space, a colon or a backtick, so a single word can only be a path. */
static bool is_path(const char *text)
{
    return (*text && !strpbrk(text, " \t\n:`{")) || access(text, F_OK) == 0 || hl_text_ends_with(text, ".avsc") ||
           hl_text_ends_with(text, ".json");
}

void hl_schema_text_load_avro(const char *text_or_path, hl_avro_schema *out)
{
    hl_buf file = {0};
    hl_error ignored; /* hl_schema_text_load tells of it. */
    bool is_read = is_path(text_or_path) && hl_local_file_read(text_or_path, 16 * HL_MIB, &file, &ignored) == HL_OK;
    hl_view text = is_read ? hl_buf_view(&file) : hl_view_of(text_or_path);
    if (hl_avro_schema_load_record(hl_without_byte_order_mark(text), out, &ignored) != HL_OK)
        hl_avro_schema_free(out);
    hl_buf_free(&file);
}

hl_status hl_schema_text_load(const char *text_or_path, hl_field *out, hl_error *err)
{
    hl_buf file = {0};
    *out = (hl_field){0};
    bool is_file = is_path(text_or_path);
    hl_status status = is_file ? hl_local_file_read(text_or_path, 16 * HL_MIB, &file, err) : HL_OK;
    if (status == HL_OK) {
        status = parse(is_file ? hl_view_at(hl_buf_text(&file), file.size) : hl_view_of(text_or_path), out, err);
        if (status != HL_OK && is_file)
            hl_error_add_context(err, "%s", text_or_path);
    }
    hl_buf_free(&file);
    if (status == HL_OK)
        return HL_OK;
    hl_field_free(out);
    return err->status = HL_BAD_OPTION;
}
