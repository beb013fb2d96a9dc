/* What the types of an Avro schema become as columns, and which of them would not survive the way back. */

#include <stdio.h>

#include "format/avro.h"
#include "format/avro_type.h"
#include "format/avro_wire.h"

static hl_status add_members(const hl_avro_type *type, hl_field *parent, hl_error *err)
{
    for (size_t i = 0; i < type->member_count; i++) {
        if ((ptrdiff_t)i == type->null_branch)
            continue;
        char branch_name[32];
        snprintf(branch_name, sizeof branch_name, "member%zu", parent->child_count);
        const hl_avro_member *member = &type->members[i];
        hl_field child;
        hl_status status = hl_avro_type_to_field(member->type, type->is_wide ? branch_name : member->name, &child, err);
        if (status != HL_OK)
            return status;
        child.nullable = child.nullable || type->is_wide;
        hl_field_add(parent, child);
    }
    return HL_OK;
}

/* The branch of a union that is not wide whose type its column has. */
static const hl_avro_type *widest_branch(const hl_avro_type *type)
{
    for (size_t i = 0; i < type->member_count; i++)
        if ((ptrdiff_t)i != type->null_branch && type->members[i].type->column_type == type->column_type)
            return type->members[i].type;
    return type->members[0].type;
}

hl_status hl_avro_type_to_field(const hl_avro_type *type, const char *name, hl_field *out, hl_error *err)
{
    *out = (hl_field){0};
    bool nullable = type->kind == HL_AVRO_NULL || type->null_branch >= 0;
    if (type->kind == HL_AVRO_UNION && !type->is_wide)
        type = widest_branch(type);
    if (type->precision > HL_MAX_DECIMAL_PRECISION)
        return hl_fail(err, HL_UNSUPPORTED, "field %s is a decimal of %d digits, and the most is %d", name,
                       type->precision, HL_MAX_DECIMAL_PRECISION);

    hl_status status;
    if (hl_type_is_repeated(type->column_type)) {
        hl_field item;
        status = hl_avro_type_to_field(type->members[0].type, name, &item, err);
        if (status != HL_OK)
            return status;
        *out = type->kind == HL_AVRO_ARRAY ? hl_field_make_array(name, item)
                                           : hl_field_make_map(name, hl_field_make("key", HL_TYPE_STRING), item);
    } else {
        *out = hl_field_make(name, type->column_type);
        out->precision = type->precision;
        out->scale = type->scale;
        status = add_members(type, out, err);
    }
    out->nullable = nullable;
    if (status != HL_OK)
        hl_field_free(out);
    return status;
}

hl_status hl_avro_schema_parse(hl_view json, hl_field *out, hl_error *err)
{
    hl_avro_schema schema;
    *out = (hl_field){0};
    hl_status status = hl_avro_schema_load_record(json, &schema, err);
    if (status == HL_OK)
        status = hl_avro_type_to_field(schema.root, "", out, err);
    hl_avro_schema_free(&schema);
    return status;
}

/* What sets this type itself apart from the one that would be printed for its column, or NULL. */
static const char *unwritable_trait(const hl_avro_type *type)
{
    if (type->column_type == HL_TYPE_DECIMAL && type->kind != HL_AVRO_UNION) {
        bool is_sparks = type->kind == HL_AVRO_FIXED && type->precision <= HL_MAX_DECIMAL_PRECISION &&
                         type->size == hl_avro_decimal_size(type->precision);
        return is_sparks ? NULL : "decimal, but not on the smallest fixed that holds it";
    }
    if (type->kind == HL_AVRO_NULL || type->kind == HL_AVRO_ENUM || type->kind == HL_AVRO_FIXED ||
        type->kind == HL_AVRO_UNION)
        return hl_avro_kind_name(type->kind);
    bool is_time = type->column_type >= HL_TYPE_DATE && type->column_type <= HL_TYPE_TIMESTAMP_NTZ;
    /* A uuid is stored as any other string is. */
    if (!type->logical || (is_time && !type->is_millis) || strcmp(type->logical, "uuid") == 0)
        return NULL;
    return type->logical;
}

static hl_status check_writable(const hl_avro_type *type, hl_buf *path, hl_error *err)
{
    type = hl_avro_without_null(type);
    const char *trait = unwritable_trait(type);
    if (trait)
        return hl_fail(err, HL_UNSUPPORTED, "field %s has the Avro type %s, which Hoodlet reads but does not write",
                       hl_buf_text(path), trait);
    hl_status status = HL_OK;
    size_t parent_size = path->size;
    for (size_t i = 0; status == HL_OK && i < type->member_count; i++) {
        if (type->members[i].name)
            hl_buf_printf(path, "%s%s", parent_size ? "." : "", type->members[i].name);
        status = check_writable(type->members[i].type, path, err);
        path->size = parent_size;
    }
    return status;
}

hl_status hl_avro_schema_check_writable(hl_view json, hl_error *err)
{
    hl_avro_schema schema;
    hl_buf path = {0};
    hl_status status = hl_avro_schema_load_record(json, &schema, err);
    if (status == HL_OK)
        status = check_writable(schema.root, &path, err);
    hl_buf_free(&path);
    hl_avro_schema_free(&schema);
    return status;
}
