#include "format/avro_type.h"

#include "base/text.h"

typedef struct parser {
    hl_avro_schema *schema;
    json_t *named; /* Full name to position in `schema->types`; null while a record is still being defined. */
    hl_error *err;
} parser;

const char *hl_avro_kind_name(hl_avro_kind kind)
{
    static const char *const names[] = {"null",   "boolean", "int",  "long",  "float", "double", "bytes",
                                        "string", "record",  "enum", "fixed", "array", "map",    "union"};
    return names[kind];
}

/* HL_AVRO_UNION, which has no name in a schema, if it is none of Avro's own. */
static hl_avro_kind kind_named(const char *name)
{
    hl_avro_kind kind = HL_AVRO_NULL;
    while (kind < HL_AVRO_UNION && strcmp(name, hl_avro_kind_name(kind)) != 0)
        kind++;
    return kind;
}

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static hl_avro_type *add_type(parser *p, hl_avro_kind kind)
{
    static const hl_type column_types[] = {
        [HL_AVRO_NULL] = HL_TYPE_STRING,  [HL_AVRO_BOOLEAN] = HL_TYPE_BOOLEAN, [HL_AVRO_INT] = HL_TYPE_INT,
        [HL_AVRO_LONG] = HL_TYPE_LONG,    [HL_AVRO_FLOAT] = HL_TYPE_FLOAT,     [HL_AVRO_DOUBLE] = HL_TYPE_DOUBLE,
        [HL_AVRO_BYTES] = HL_TYPE_BINARY, [HL_AVRO_STRING] = HL_TYPE_STRING,   [HL_AVRO_RECORD] = HL_TYPE_STRUCT,
        [HL_AVRO_ENUM] = HL_TYPE_STRING,  [HL_AVRO_FIXED] = HL_TYPE_BINARY,    [HL_AVRO_ARRAY] = HL_TYPE_ARRAY,
        [HL_AVRO_MAP] = HL_TYPE_MAP,      [HL_AVRO_UNION] = HL_TYPE_STRING,
    };
    hl_avro_type *type = hl_new(hl_avro_type);
    type->kind = kind;
    type->column_type = column_types[kind];
    type->null_branch = -1;
    type->takes_no_bytes = kind == HL_AVRO_NULL;
    hl_vec_push(&p->schema->types, type);
    return type;
}

/* Avro's rule is that a logical type which is unknown or invalid leaves the plain type. */
static void apply_logical_type(hl_avro_type *type, const json_t *json)
{
    static const struct {
        const char *name;
        hl_avro_kind kind;
        hl_type column_type;
        bool is_millis;
    } times[] = {
        {"date", HL_AVRO_INT, HL_TYPE_DATE, false},
        {"timestamp-micros", HL_AVRO_LONG, HL_TYPE_TIMESTAMP, false},
        {"timestamp-millis", HL_AVRO_LONG, HL_TYPE_TIMESTAMP, true},
        {"local-timestamp-micros", HL_AVRO_LONG, HL_TYPE_TIMESTAMP_NTZ, false},
        {"local-timestamp-millis", HL_AVRO_LONG, HL_TYPE_TIMESTAMP_NTZ, true},
    };
    type->logical = text_at(json, "logicalType");
    if (!type->logical)
        return;
    for (size_t i = 0; i < HL_COUNT(times); i++) {
        if (type->kind == times[i].kind && strcmp(type->logical, times[i].name) == 0) {
            type->column_type = times[i].column_type;
            type->is_millis = times[i].is_millis;
        }
    }
    json_int_t precision = json_integer_value(json_object_get(json, "precision"));
    json_int_t scale = json_integer_value(json_object_get(json, "scale"));
    if (type->column_type == HL_TYPE_BINARY && strcmp(type->logical, "decimal") == 0 && precision > 0 &&
        precision <= INT32_MAX && scale >= 0 && scale <= precision) {
        type->column_type = HL_TYPE_DECIMAL;
        type->precision = (int)precision;
        type->scale = (int)scale;
        type->limit = 1;
        for (int i = 0; i < HL_MIN(type->precision, HL_MAX_DECIMAL_PRECISION); i++)
            type->limit *= 10;
    }
}

/* Takes in what the members add up to. Checked at every level, so references cannot multiply past the limits. */
static hl_status measure(parser *p, hl_avro_type *type)
{
    bool has_fields = type->kind == HL_AVRO_RECORD || type->is_wide;
    type->takes_no_bytes = type->kind == HL_AVRO_RECORD;
    for (size_t i = 0; i < type->member_count; i++) {
        const hl_avro_type *member = type->members[i].type;
        type->field_count += member->field_count + has_fields;
        type->depth = HL_MAX(type->depth, member->depth);
        type->takes_no_bytes = type->takes_no_bytes && member->takes_no_bytes;
    }
    type->depth += type->kind != HL_AVRO_UNION || type->is_wide;
    if (type->depth > HL_MAX_NESTING + 1) /* The outermost record is not nested. */
        return hl_fail(p->err, HL_UNSUPPORTED, "types are nested more than %d deep", HL_MAX_NESTING);
    if (type->field_count > HL_MAX_FIELDS)
        return hl_fail(p->err, HL_UNSUPPORTED, "there are more than %d fields", HL_MAX_FIELDS);
    return HL_OK;
}

static hl_status parse_type(parser *p, const json_t *json, const char *space, const hl_avro_type **out);

static void add_members(hl_avro_type *type, size_t count)
{
    type->members = hl_alloc(count + 1, sizeof *type->members);
    type->member_count = count;
}

/* Spark's rules: int with long is long, float with double is double, and any other mixture is a struct. */
static void choose_union_column(hl_avro_type *type)
{
    size_t count = type->member_count - (type->null_branch >= 0);
    unsigned column_types = 0;
    for (size_t i = 0; i < type->member_count; i++) {
        if ((ptrdiff_t)i != type->null_branch) {
            type->column_type = type->members[i].type->column_type;
            column_types |= 1U << type->column_type;
        }
    }
    if (count == 2 && column_types == (1U << HL_TYPE_INT | 1U << HL_TYPE_LONG)) {
        type->column_type = HL_TYPE_LONG;
    } else if (count == 2 && column_types == (1U << HL_TYPE_FLOAT | 1U << HL_TYPE_DOUBLE)) {
        type->column_type = HL_TYPE_DOUBLE;
    } else if (count > 1) {
        type->column_type = HL_TYPE_STRUCT;
        type->is_wide = true;
    }
}

static hl_status parse_union(parser *p, const json_t *json, const char *space, hl_avro_type *type)
{
    if (json_array_size(json) == 0)
        return hl_fail(p->err, HL_BAD_INPUT, "a union has no branches");
    add_members(type, json_array_size(json));
    for (size_t i = 0; i < type->member_count; i++) {
        hl_status status = parse_type(p, json_array_get(json, i), space, &type->members[i].type);
        if (status != HL_OK)
            return status;
        hl_avro_kind kind = type->members[i].type->kind;
        if (kind == HL_AVRO_UNION || (kind == HL_AVRO_NULL && type->null_branch >= 0))
            return hl_fail(p->err, HL_BAD_INPUT, "a union holds another %s", hl_avro_kind_name(kind));
        if (kind == HL_AVRO_NULL)
            type->null_branch = (ptrdiff_t)i;
    }
    choose_union_column(type);
    return measure(p, type);
}

static hl_status parse_field(parser *p, const json_t *json, const char *space, json_t *seen, hl_avro_member *out)
{
    out->name = text_at(json, "name");
    out->default_value = json_object_get(json, "default");
    out->aliases = json_object_get(json, "aliases");
    if (!out->name)
        return hl_fail(p->err, HL_BAD_INPUT, "a field has no name");
    if (json_object_get(seen, out->name))
        return hl_fail(p->err, HL_BAD_INPUT, "there are two fields named %s", out->name);
    json_object_set_new(seen, out->name, json_null());
    hl_status status = parse_type(p, json_object_get(json, "type"), space, &out->type);
    if (status != HL_OK && strlen(p->err->message) < sizeof p->err->message / 4)
        hl_error_add_context(p->err, "field %s", out->name);
    return status;
}

static hl_status parse_record(parser *p, const json_t *json, const char *full_name, hl_avro_type *type)
{
    const json_t *fields = json_object_get(json, "fields");
    if (!json_is_array(fields))
        return hl_fail(p->err, HL_BAD_INPUT, "record %s has no list of fields", full_name);
    const char *last_dot = strrchr(full_name, '.');
    char *space = hl_text_of_view(hl_view_at(full_name, last_dot ? (size_t)(last_dot - full_name) : 0));
    json_t *seen = json_object();
    add_members(type, json_array_size(fields));
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < type->member_count; i++)
        status = parse_field(p, json_array_get(fields, i), space, seen, &type->members[i]);
    json_decref(seen);
    free(space);
    return status == HL_OK ? measure(p, type) : status;
}

static hl_status parse_enum(parser *p, const json_t *json, const char *full_name, hl_avro_type *type)
{
    type->symbols = json_object_get(json, "symbols");
    bool is_valid = json_is_array(type->symbols);
    for (size_t i = 0; i < json_array_size(type->symbols); i++)
        is_valid = is_valid && json_is_string(json_array_get(type->symbols, i));
    return is_valid ? HL_OK : hl_fail(p->err, HL_BAD_INPUT, "enum %s has no list of symbols", full_name);
}

static hl_status parse_fixed(parser *p, const json_t *json, const char *full_name, hl_avro_type *type)
{
    const json_t *size = json_object_get(json, "size");
    if (!json_is_integer(size) || json_integer_value(size) < 0 || json_integer_value(size) > INT32_MAX)
        return hl_fail(p->err, HL_BAD_INPUT, "fixed %s has no valid size", full_name);
    type->size = (size_t)json_integer_value(size);
    type->takes_no_bytes = type->size == 0;
    return HL_OK;
}

static char *qualify(const char *name, const char *space)
{
    return strchr(name, '.') || !*space ? hl_format("%s", name) : hl_format("%s.%s", space, name);
}

/* `type` is the newest of the schema's types. */
static hl_status parse_named(parser *p, const json_t *json, const char *space, hl_avro_type *type)
{
    const char *name = text_at(json, "name");
    const char *own_space = text_at(json, "namespace");
    if (!name)
        return hl_fail(p->err, HL_BAD_INPUT, "a type of kind %s has no name", hl_avro_kind_name(type->kind));
    char *full_name = qualify(name, own_space ? own_space : space);
    size_t position = p->schema->types.count - 1;
    json_object_set_new(p->named, full_name, json_null());
    hl_status status;
    if (type->kind == HL_AVRO_RECORD)
        status = parse_record(p, json, full_name, type);
    else if (type->kind == HL_AVRO_ENUM)
        status = parse_enum(p, json, full_name, type);
    else
        status = parse_fixed(p, json, full_name, type);
    json_object_set_new(p->named, full_name, json_integer((json_int_t)position));
    free(full_name);
    return status;
}

static hl_status resolve(parser *p, const char *name, const char *space, const hl_avro_type **out)
{
    char *full_name = qualify(name, space);
    const json_t *position = json_object_get(p->named, full_name);
    free(full_name);
    if (!position) /* Like Java, which then tries outside any namespace. */
        position = json_object_get(p->named, name);
    if (!position)
        return hl_fail(p->err, HL_BAD_INPUT, "there is no type named %s", name);
    if (json_is_null(position))
        return hl_fail(p->err, HL_UNSUPPORTED, "record %s is recursive, which no column can be", name);
    HL_ASSERT(p->schema->types.items);
    *out = p->schema->types.items[json_integer_value(position)];
    return HL_OK;
}

/* Jansson's limit on nesting bounds this recursion. */
static hl_status parse_type(parser *p, const json_t *json, const char *space, const hl_avro_type **out)
{
    if (json_is_array(json)) {
        hl_avro_type *type = add_type(p, HL_AVRO_UNION);
        *out = type;
        return parse_union(p, json, space, type);
    }
    const char *name = json_is_object(json) ? text_at(json, "type") : json_string_value(json);
    if (!name)
        return hl_fail(p->err, HL_BAD_INPUT, "a type must be a name, a list, or an object whose \"type\" is a name");
    hl_avro_kind kind = kind_named(name);
    if (kind == HL_AVRO_UNION || (kind > HL_AVRO_STRING && !json_is_object(json)))
        return resolve(p, name, space, out);

    hl_avro_type *type = add_type(p, kind);
    *out = type;
    apply_logical_type(type, json);
    type->connect_name = text_at(json, "connect.name");
    if (kind <= HL_AVRO_STRING)
        return HL_OK;
    if (kind != HL_AVRO_ARRAY && kind != HL_AVRO_MAP)
        return parse_named(p, json, space, type);
    add_members(type, 1);
    const json_t *item = json_object_get(json, kind == HL_AVRO_ARRAY ? "items" : "values");
    hl_status status = parse_type(p, item, space, &type->members[0].type);
    return status == HL_OK ? measure(p, type) : status;
}

hl_status hl_avro_schema_load(hl_view json, hl_avro_schema *out, hl_error *err)
{
    json_error_t syntax;
    *out = (hl_avro_schema){0};
    out->json = json_loadb(json.data ? json.data : "", json.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, &syntax);
    if (!out->json)
        return hl_fail(err, HL_BAD_INPUT, "Avro schema: line %d, column %d: %s", syntax.line, syntax.column,
                       syntax.text);
    parser p = {out, json_object(), err};
    hl_status status = parse_type(&p, out->json, "", &out->root);
    json_decref(p.named);
    if (status != HL_OK)
        hl_error_add_context(err, "Avro schema");
    return status;
}

hl_status hl_avro_schema_load_record(hl_view json, hl_avro_schema *out, hl_error *err)
{
    hl_status status = hl_avro_schema_load(json, out, err);
    if (status == HL_OK && out->root->kind != HL_AVRO_RECORD)
        return hl_fail(err, HL_BAD_INPUT, "Avro schema: rows need a record, not %s",
                       hl_avro_kind_name(out->root->kind));
    return status;
}

void hl_avro_schema_free(hl_avro_schema *schema)
{
    for (size_t i = 0; i < schema->types.count; i++) {
        free(schema->types.items[i]->members);
        free(schema->types.items[i]);
    }
    hl_vec_free(&schema->types);
    json_decref(schema->json);
    *schema = (hl_avro_schema){0};
}
