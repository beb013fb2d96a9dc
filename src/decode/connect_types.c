#include "decode/connect_types.h"

#include "base/text.h"

/* What Spark gives a database's numeric column that declares no scale. */
#define VARIABLE_DECIMAL_SCALE 18

#define DEBEZIUM_TIME "io.debezium.time."
#define CONNECT_DATA "org.apache.kafka.connect.data."

/* The names that change a column's type. Any other leaves the type that values are sent in. */
static const struct {
    const char *name;
    hl_type type;
    int scale;
} semantic_types[] = {
    {DEBEZIUM_TIME "Date", HL_TYPE_DATE, 0},
    {DEBEZIUM_TIME "IsoDate", HL_TYPE_DATE, 0},
    {CONNECT_DATA "Date", HL_TYPE_DATE, 0},
    {DEBEZIUM_TIME "Timestamp", HL_TYPE_TIMESTAMP_NTZ, 3},
    {DEBEZIUM_TIME "MicroTimestamp", HL_TYPE_TIMESTAMP_NTZ, 6},
    {DEBEZIUM_TIME "NanoTimestamp", HL_TYPE_TIMESTAMP_NTZ, 9},
    {CONNECT_DATA "Timestamp", HL_TYPE_TIMESTAMP_NTZ, 3},
    {DEBEZIUM_TIME "ZonedTimestamp", HL_TYPE_TIMESTAMP, 0},
    {DEBEZIUM_TIME "IsoTimestamp", HL_TYPE_TIMESTAMP, 0},
    {"io.debezium.data.VariableScaleDecimal", HL_TYPE_DECIMAL, VARIABLE_DECIMAL_SCALE},
};

static bool apply_semantic_type(hl_view name, hl_field *field)
{
    for (size_t i = 0; i < HL_COUNT(semantic_types); i++) {
        if (hl_view_equal(name, hl_view_of(semantic_types[i].name))) {
            field->type = semantic_types[i].type;
            field->scale = semantic_types[i].scale;
            field->precision = field->type == HL_TYPE_DECIMAL ? HL_MAX_DECIMAL_PRECISION : 0;
            return true;
        }
    }
    return false;
}

static hl_view text_at(const hl_token *object, const char *name)
{
    const hl_token *member = hl_token_member(object, name);
    return member && member->kind != HL_TOKEN_NULL ? member->text : (hl_view){0};
}

static hl_status read_decimal(const hl_token *schema, hl_field *out, hl_error *err)
{
    const hl_token *parameters = hl_token_member(schema, "parameters");
    int64_t scale;
    int64_t precision;
    if (!hl_parse_int64(text_at(parameters, "scale"), &scale) || scale != (int16_t)scale)
        return hl_fail(err, HL_BAD_INPUT, "a decimal has no valid scale");
    if (!hl_parse_int64(text_at(parameters, "connect.decimal.precision"), &precision) || precision < 1)
        precision = HL_MAX_DECIMAL_PRECISION;
    out->type = HL_TYPE_DECIMAL;
    out->precision = (int)HL_MIN(precision, HL_MAX_DECIMAL_PRECISION);
    out->scale = (int)scale;
    return HL_OK;
}

static hl_status read_json_type(const hl_token *schema, int depth, hl_field *out, hl_error *err);

static hl_status read_json_fields(const hl_token *fields, int depth, hl_field *out, hl_error *err)
{
    if (!fields || fields->kind != HL_TOKEN_ARRAY)
        return hl_fail(err, HL_BAD_INPUT, "a struct has no list of fields");
    HL_FOR_EACH_INSIDE (item, fields) {
        hl_field field;
        char *name = hl_text_of_view(text_at(item, "field"));
        hl_status status = read_json_type(item, depth + 1, &field, err);
        if (status == HL_OK && out->child_count == HL_MAX_FIELDS)
            status = hl_fail(err, HL_BAD_INPUT, "there are more than %d fields", HL_MAX_FIELDS);
        hl_field_rename(&field, name);
        hl_field_add(out, field);
        free(name);
        if (status != HL_OK)
            return status;
    }
    return HL_OK;
}

static hl_status read_json_type(const hl_token *schema, int depth, hl_field *out, hl_error *err)
{
    static const struct {
        const char *name;
        hl_type type;
    } plain_types[] = {
        {"boolean", HL_TYPE_BOOLEAN}, {"int8", HL_TYPE_INT},      {"int16", HL_TYPE_INT},
        {"int32", HL_TYPE_INT},       {"int64", HL_TYPE_LONG},    {"float", HL_TYPE_FLOAT},
        {"float32", HL_TYPE_FLOAT},   {"double", HL_TYPE_DOUBLE}, {"float64", HL_TYPE_DOUBLE},
        {"string", HL_TYPE_STRING},   {"bytes", HL_TYPE_BINARY},
    };
    hl_view type = text_at(schema, "type");
    *out = hl_field_make("", HL_TYPE_STRUCT);
    if (depth >= HL_MAX_NESTING)
        return hl_fail(err, HL_BAD_INPUT, "types are nested more than %d deep", HL_MAX_NESTING);
    if (apply_semantic_type(text_at(schema, "name"), out))
        return HL_OK;
    if (hl_view_equal(text_at(schema, "name"), hl_view_of(CONNECT_DATA "Decimal")))
        return read_decimal(schema, out, err);
    for (size_t i = 0; i < HL_COUNT(plain_types); i++) {
        if (hl_view_equal(type, hl_view_of(plain_types[i].name))) {
            out->type = plain_types[i].type;
            return HL_OK;
        }
    }
    if (hl_view_equal(type, hl_view_of("struct")))
        return read_json_fields(hl_token_member(schema, "fields"), depth, out, err);
    bool is_map = hl_view_equal(type, hl_view_of("map"));
    if (!is_map && !hl_view_equal(type, hl_view_of("array")))
        return hl_fail(err, HL_BAD_INPUT, "there is no type '%.*s'", HL_VIEW_ARGS(type));
    hl_field item;
    hl_status status = read_json_type(hl_token_member(schema, is_map ? "values" : "items"), depth + 2, &item, err);
    hl_field_free(out);
    *out = is_map ? hl_field_make_map("", hl_field_make("", HL_TYPE_STRING), item) : hl_field_make_array("", item);
    return status;
}

hl_status hl_connect_field_of_json(const hl_token *schema, hl_field *out, hl_error *err)
{
    hl_status status = read_json_type(schema, 0, out, err);
    if (status != HL_OK)
        hl_error_add_context(err, "the schema in the message");
    return status;
}

static hl_field field_of_avro(const hl_avro_type *type, const char *name)
{
    type = hl_avro_without_null(type);
    if (type->kind == HL_AVRO_ARRAY)
        return hl_field_make_array(name, field_of_avro(type->members[0].type, ""));
    if (type->kind == HL_AVRO_MAP)
        return hl_field_make_map(name, hl_field_make("", HL_TYPE_STRING), field_of_avro(type->members[0].type, ""));
    /* Connect has no unions, so one that is left can only be kept as text. */
    hl_field field = hl_field_make(name, type->is_wide ? HL_TYPE_STRING : type->column_type);
    field.precision = HL_MIN(type->precision, HL_MAX_DECIMAL_PRECISION);
    field.scale = type->scale;
    if (type->connect_name && apply_semantic_type(hl_view_of(type->connect_name), &field))
        return field;
    for (size_t i = 0; type->kind == HL_AVRO_RECORD && i < type->member_count; i++)
        hl_field_add(&field, field_of_avro(type->members[i].type, type->members[i].name));
    return field;
}

hl_status hl_connect_field_of_avro(const hl_avro_type *type, hl_field *out, hl_error *err)
{
    (void)err;
    *out = field_of_avro(type, "");
    return HL_OK;
}

static void settle_scales(hl_field *field)
{
    if (field->type != HL_TYPE_DECIMAL) {
        field->scale = 0;
    } else if (field->scale < 0 || field->scale > field->precision) {
        field->precision = HL_MAX_DECIMAL_PRECISION;
        field->scale = HL_MIN(HL_MAX(field->scale, 0), HL_MAX_DECIMAL_PRECISION);
    }
    for (size_t i = 0; i < field->child_count; i++)
        settle_scales(&field->children[i]);
}

hl_field hl_connect_column(const hl_field *declared)
{
    hl_field column = hl_field_copy(declared);
    settle_scales(&column);
    return column;
}
