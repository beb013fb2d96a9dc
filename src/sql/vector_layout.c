#include "sql/from_vector.h"

static bool column_type_of(duck_type_id type, hl_type *out)
{
    static const struct {
        hl_type type;
        duck_type_id sources[12];
    } types[] = {
        {HL_TYPE_BOOLEAN, {DUCK_BOOLEAN}},
        {HL_TYPE_INT, {DUCK_TINYINT, DUCK_SMALLINT, DUCK_INTEGER, DUCK_UTINYINT, DUCK_USMALLINT, DUCK_SQLNULL}},
        {HL_TYPE_LONG, {DUCK_BIGINT, DUCK_UINTEGER}},
        {HL_TYPE_FLOAT, {DUCK_FLOAT}},
        {HL_TYPE_DOUBLE, {DUCK_DOUBLE}},
        {HL_TYPE_DECIMAL, {DUCK_DECIMAL, DUCK_UBIGINT, DUCK_HUGEINT}},
        {HL_TYPE_DATE, {DUCK_DATE}},
        {HL_TYPE_TIMESTAMP, {DUCK_TIMESTAMP_TZ}},
        {HL_TYPE_TIMESTAMP_NTZ, {DUCK_TIMESTAMP, DUCK_TIMESTAMP_S, DUCK_TIMESTAMP_MS}},
        {HL_TYPE_STRING,
         {DUCK_VARCHAR, DUCK_ENUM, DUCK_UUID, DUCK_TIME, DUCK_TIME_NS, DUCK_TIME_TZ, DUCK_INTERVAL, DUCK_TIMESTAMP_NS,
          DUCK_BIT, DUCK_UHUGEINT, DUCK_BIGNUM}},
        {HL_TYPE_BINARY, {DUCK_BLOB}},
        {HL_TYPE_STRUCT, {DUCK_STRUCT, DUCK_UNION}},
        {HL_TYPE_ARRAY, {DUCK_LIST, DUCK_ARRAY}},
        {HL_TYPE_MAP, {DUCK_MAP}},
    };
    for (size_t i = 0; i < HL_COUNT(types); i++)
        for (const duck_type_id *source = types[i].sources; *source; source++)
            if (*source == type) {
                *out = types[i].type;
                return true;
            }
    return false;
}

/* Rows become JSON objects and Parquet groups, where a name that is empty or repeated would hide a value. */
static void add_named(hl_field *parent, const char *name, hl_field child)
{
    char *stem = *name ? hl_text_copy(name) : hl_format("v%zu", parent->child_count + 1);
    hl_field_rename(&child, stem);
    for (size_t suffix = 1; hl_field_child(parent, child.name); suffix++) {
        char *numbered = hl_format("%s_%zu", stem, suffix);
        hl_field_rename(&child, numbered);
        free(numbered);
    }
    hl_field_add(parent, child);
    free(stem);
}

static void make_children(hl_vector_layout *layout, size_t count)
{
    layout->children = hl_alloc(count, sizeof *layout->children);
    layout->child_count = count;
}

static hl_status describe(duck_type *type, size_t depth, hl_vector_layout *layout, hl_field *field, hl_error *err);

/* A union is stored as a struct: its tag, then its members, of which all but one are null. */
static hl_status describe_members(duck_type *type, size_t depth, hl_vector_layout *layout, hl_field *field,
                                  hl_error *err)
{
    size_t first = layout->type == DUCK_UNION;
    make_children(layout, hl_duck.struct_type_child_count(type) - first);
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < layout->child_count; i++) {
        hl_field member = {0};
        status =
            describe(hl_duck.struct_type_child_type(type, first + i), depth + 1, &layout->children[i], &member, err);
        char *name = hl_duck.struct_type_child_name(type, first + i);
        add_named(field, name, member);
        hl_duck.free(name);
    }
    return status;
}

static hl_status describe_elements(duck_type *type, size_t depth, hl_vector_layout *layout, hl_field *field,
                                   hl_error *err)
{
    bool is_array = layout->type == DUCK_ARRAY;
    layout->array_size = is_array ? hl_duck.array_type_array_size(type) : 0;
    make_children(layout, 1);
    hl_field element = {0};
    hl_status status = describe(is_array ? hl_duck.array_type_child_type(type) : hl_duck.list_type_child_type(type),
                                depth + 1, layout->children, &element, err);
    hl_field_free(field);
    if (status == HL_OK && layout->type == DUCK_MAP) {
        *field = hl_field_make_map("", hl_field_copy(&element.children[0]), hl_field_copy(&element.children[1]));
        hl_field_free(&element);
    } else {
        *field = hl_field_make_array("", element);
    }
    return status;
}

static void describe_plain(duck_type *type, hl_vector_layout *layout, hl_field *field)
{
    if (layout->type == DUCK_DECIMAL) {
        layout->storage = hl_duck.decimal_internal_type(type);
        field->precision = hl_duck.decimal_width(type);
        field->scale = hl_duck.decimal_scale(type);
    } else if (field->type == HL_TYPE_DECIMAL) {
        field->precision = layout->type == DUCK_UBIGINT ? 20 : HL_MAX_DECIMAL_PRECISION;
        field->is_integer = true;
    } else if (layout->type == DUCK_ENUM) {
        layout->storage = hl_duck.enum_internal_type(type);
        for (uint32_t i = 0, count = hl_duck.enum_dictionary_size(type); i < count; i++) {
            char *value = hl_duck.enum_dictionary_value(type, i);
            hl_names_add(&layout->enum_values, value);
            hl_duck.free(value);
        }
    }
}

/* Takes `type`. */
static hl_status describe(duck_type *type, size_t depth, hl_vector_layout *layout, hl_field *field, hl_error *err)
{
    hl_status status = HL_OK;
    layout->type = layout->storage = hl_duck.get_type_id(type);
    *field = hl_field_make("", HL_TYPE_INT);
    if (depth >= HL_MAX_NESTING)
        status = hl_fail(err, HL_UNSUPPORTED, "its type is nested more than %d deep", HL_MAX_NESTING);
    else if (!column_type_of(layout->type, &field->type))
        status = hl_fail(err, HL_UNSUPPORTED, "its type cannot be returned; cast it to VARCHAR or JSON");
    else if (field->type == HL_TYPE_STRUCT)
        status = describe_members(type, depth, layout, field, err);
    else if (hl_type_is_repeated(field->type))
        status = describe_elements(type, depth, layout, field, err);
    else
        describe_plain(type, layout, field);
    hl_duck.destroy_logical_type(&type);
    return status;
}

hl_status hl_vector_layout_of_result(duck_result *result, hl_vector_layout *layout, hl_field *schema, hl_error *err)
{
    size_t count = hl_duck.column_count(result);
    if (count > HL_MAX_FIELDS)
        return hl_fail(err, HL_UNSUPPORTED, "the result has %zu columns, and the limit is %d", count, HL_MAX_FIELDS);
    *schema = hl_schema_make();
    make_children(layout, count);
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < count; i++) {
        hl_field column = {0};
        status = describe(hl_duck.column_logical_type(result, i), 1, &layout->children[i], &column, err);
        add_named(schema, hl_duck.column_name(result, i), column);
        if (status != HL_OK)
            hl_error_add_context(err, "column %s", schema->children[i].name);
    }
    return status;
}

void hl_vector_layout_free(hl_vector_layout *layout)
{
    for (size_t i = 0; i < layout->child_count; i++)
        hl_vector_layout_free(&layout->children[i]);
    free(layout->children);
    hl_names_free(&layout->enum_values);
    *layout = (hl_vector_layout){0};
}
