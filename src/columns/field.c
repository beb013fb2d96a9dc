#include "columns/field.h"

#include <ctype.h>

#include "base/text.h"

hl_field hl_field_make(const char *name, hl_type type)
{
    return (hl_field){.name = hl_text_copy(name), .type = type, .nullable = true};
}

hl_field hl_schema_make(void)
{
    return (hl_field){.name = hl_text_copy(""), .type = HL_TYPE_STRUCT};
}

hl_field hl_field_make_array(const char *name, hl_field element)
{
    hl_field array = hl_field_make(name, HL_TYPE_ARRAY);
    hl_field_rename(&element, "element");
    hl_field_add(&array, element);
    return array;
}

hl_field hl_field_make_map(const char *name, hl_field key, hl_field value)
{
    hl_field entry = hl_field_make("key_value", HL_TYPE_STRUCT);
    entry.nullable = false;
    key.nullable = false;
    hl_field_rename(&key, "key");
    hl_field_rename(&value, "value");
    hl_field_add(&entry, key);
    hl_field_add(&entry, value);
    hl_field map = hl_field_make(name, HL_TYPE_MAP);
    hl_field_add(&map, entry);
    return map;
}

void hl_field_add(hl_field *parent, hl_field child)
{
    parent->children = hl_realloc(parent->children, parent->child_count + 1, sizeof child);
    parent->children[parent->child_count++] = child;
}

void hl_field_rename(hl_field *field, const char *name)
{
    char *copy = hl_text_copy(name);
    free(field->name);
    field->name = copy;
}

hl_field hl_field_copy(const hl_field *field)
{
    hl_field copy = *field;
    copy.name = hl_text_copy(field->name);
    copy.children = field->child_count ? hl_alloc(field->child_count, sizeof copy) : NULL;
    for (size_t i = 0; i < field->child_count; i++)
        copy.children[i] = hl_field_copy(&field->children[i]);
    return copy;
}

void hl_field_free(hl_field *field)
{
    for (size_t i = 0; i < field->child_count; i++)
        hl_field_free(&field->children[i]);
    free(field->children);
    free(field->name);
    *field = (hl_field){0};
}

ptrdiff_t hl_field_index(const hl_field *parent, const char *name)
{
    for (size_t i = 0; i < parent->child_count; i++)
        if (strcmp(parent->children[i].name, name) == 0)
            return (ptrdiff_t)i;
    return -1;
}

const hl_field *hl_field_child(const hl_field *parent, const char *name)
{
    ptrdiff_t index = hl_field_index(parent, name);
    return index < 0 ? NULL : &parent->children[index];
}

bool hl_field_same_type(const hl_field *a, const hl_field *b)
{
    if (a->type != b->type || a->child_count != b->child_count || a->precision != b->precision || a->scale != b->scale)
        return false;
    for (size_t i = 0; i < a->child_count; i++)
        if (strcmp(a->children[i].name, b->children[i].name) != 0 ||
            !hl_field_same_type(&a->children[i], &b->children[i]))
            return false;
    return true;
}

const char *hl_type_name(hl_type type)
{
    static const char *const names[] = {
        [HL_TYPE_BOOLEAN] = "boolean",
        [HL_TYPE_INT] = "int",
        [HL_TYPE_LONG] = "long",
        [HL_TYPE_FLOAT] = "float",
        [HL_TYPE_DOUBLE] = "double",
        [HL_TYPE_DECIMAL] = "decimal",
        [HL_TYPE_DATE] = "date",
        [HL_TYPE_TIMESTAMP] = "timestamp",
        [HL_TYPE_TIMESTAMP_NTZ] = "timestamp_ntz",
        [HL_TYPE_STRING] = "string",
        [HL_TYPE_BINARY] = "binary",
        [HL_TYPE_STRUCT] = "struct",
        [HL_TYPE_ARRAY] = "array",
        [HL_TYPE_MAP] = "map",
    };
    return names[type];
}

static void print_name(const char *name, hl_buf *out)
{
    bool is_plain = *name && !isdigit((unsigned char)*name);
    for (const char *at = name; *at; at++)
        is_plain = is_plain && (isalnum((unsigned char)*at) || *at == '_');
    if (is_plain) {
        hl_buf_append_text(out, name);
        return;
    }
    hl_buf_append_byte(out, '`');
    for (const char *at = name; *at; at++) {
        if (*at == '`')
            hl_buf_append_byte(out, '`');
        hl_buf_append_byte(out, *at);
    }
    hl_buf_append_byte(out, '`');
}

void hl_field_print_type(const hl_field *field, hl_buf *out)
{
    hl_buf_append_text(out, hl_type_name(field->type));
    if (field->type == HL_TYPE_DECIMAL)
        hl_buf_printf(out, "(%d,%d)", field->precision, field->scale);
    if (!hl_type_is_nested(field->type))
        return;
    const hl_field *parent = field->type == HL_TYPE_MAP ? &field->children[0] : field;
    hl_buf_append_byte(out, '<');
    for (size_t i = 0; i < parent->child_count; i++) {
        hl_buf_append_text(out, i ? "," : "");
        if (field->type == HL_TYPE_STRUCT) {
            print_name(parent->children[i].name, out);
            hl_buf_append_byte(out, ':');
        }
        hl_field_print_type(&parent->children[i], out);
    }
    hl_buf_append_byte(out, '>');
}

void hl_schema_print(const hl_field *schema, hl_buf *out)
{
    for (size_t i = 0; i < schema->child_count; i++) {
        hl_buf_append_text(out, i ? ", " : "");
        print_name(schema->children[i].name, out);
        hl_buf_append_byte(out, ' ');
        hl_field_print_type(&schema->children[i], out);
    }
}

void hl_schema_print_names(const hl_field *schema, hl_buf *out)
{
    for (size_t i = 0; i < schema->child_count; i++)
        hl_buf_printf(out, "%s%s", i ? ", " : "", schema->children[i].name);
}
