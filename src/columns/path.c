#include "columns/path.h"

/* The child that `name` is, or begins with before a dot; *rest is then what follows the dot, or NULL. */
static ptrdiff_t first_step(const hl_field *parent, const char *name, const char **rest)
{
    const char *dot = strchr(name, '.');
    char *head = hl_text_of_view(dot ? hl_view_at(name, (size_t)(dot - name)) : hl_view_of(name));
    ptrdiff_t index = parent->type == HL_TYPE_STRUCT ? hl_field_index(parent, head) : -1;
    free(head);
    *rest = dot ? dot + 1 : NULL;
    return index;
}

hl_status hl_field_path_find(const hl_field *schema, const char *name, const char *role, hl_field_path *out,
                             hl_error *err)
{
    *out = (hl_field_path){.name = name, .field = schema};
    for (const char *rest = name; rest;) {
        ptrdiff_t index = first_step(out->field, rest, &rest);
        if (index < 0 || out->depth == HL_MAX_NESTING) {
            hl_buf names = {0};
            hl_schema_print_names(out->field->type == HL_TYPE_STRUCT ? out->field : schema, &names);
            hl_error_set(err, HL_BAD_OPTION, "the %s field %s is not in the schema, whose fields are: %s", role, name,
                         hl_buf_text(&names));
            hl_buf_free(&names);
            return HL_BAD_OPTION;
        }
        out->steps[out->depth++] = (uint16_t)index;
        out->field = &out->field->children[index];
    }
    if (hl_type_is_nested(out->field->type) || out->field->type == HL_TYPE_BINARY)
        return hl_fail(err, HL_BAD_OPTION, "the %s field %s is of type %s; it must be text, a number, a date or a time",
                       role, name, hl_type_name(out->field->type));
    return HL_OK;
}

hl_status hl_field_paths_find(const hl_field *schema, const hl_names *names, const char *role, hl_field_paths *out,
                              hl_error *err)
{
    for (size_t i = 0; i < names->count; i++) {
        hl_field_path path;
        hl_status status = hl_field_path_find(schema, names->items[i], role, &path, err);
        if (status != HL_OK)
            return status;
        hl_vec_push(out, path);
    }
    return HL_OK;
}

void hl_schema_project(const hl_field *schema, const char *name, hl_field *projection)
{
    const char *rest;
    ptrdiff_t index = first_step(schema, name, &rest);
    if (index >= 0 && !hl_field_child(projection, schema->children[index].name))
        hl_field_add(projection, hl_field_copy(&schema->children[index]));
}
