#ifndef HL_COLUMNS_PATH_H
#define HL_COLUMNS_PATH_H

/* Reaching a plain value by a dotted name, such as `rider.id`. */

#include "base/text.h"
#include "columns/scalar.h"

/* Borrows the name and the schema that it was found in. */
typedef struct hl_field_path {
    const char *name;
    const hl_field *field;
    size_t depth;
    uint16_t steps[HL_MAX_NESTING];
} hl_field_path;

typedef HL_VEC(hl_field_path) hl_field_paths;

/* HL_BAD_OPTION if there is no such field, listing those there are, or if it is nested or binary. `role` says what the
 * field was wanted as: "key", "ordering". */
HL_MUST_USE hl_status hl_field_path_find(const hl_field *schema, const char *name, const char *role, hl_field_path *out,
                                         hl_error *err);

/* Appends one path for each name. */
HL_MUST_USE hl_status hl_field_paths_find(const hl_field *schema, const hl_names *names, const char *role,
                                          hl_field_paths *out, hl_error *err);

/* Adds to `projection` the top-level column of `schema` that holds the dotted name, if there is one, and only once. */
void hl_schema_project(const hl_field *schema, const char *name, hl_field *projection);

static inline const hl_column *hl_field_path_column(const hl_field_path *path, const hl_batch *rows)
{
    for (size_t i = 0; i < path->depth; i++)
        rows = &rows->children[path->steps[i]];
    return rows;
}

/* Null also where a struct on the way is. */
static inline hl_scalar hl_field_path_value(const hl_field_path *path, const hl_batch *rows, size_t row)
{
    bool is_inside_null = false;
    for (size_t i = 0; i < path->depth; i++) {
        is_inside_null |= hl_column_is_null(rows, row);
        rows = &rows->children[path->steps[i]];
    }
    hl_scalar value = hl_scalar_at(rows, path->field, row);
    value.is_null |= is_inside_null;
    return value;
}

/* The column, if the path is one top-level field without nulls, which hot loops can then read directly; else NULL. */
static inline const hl_column *hl_field_paths_plain_column(const hl_field_paths *paths, const hl_batch *rows)
{
    if (paths->count != 1 || paths->items[0].depth != 1)
        return NULL;
    const hl_column *column = &rows->children[paths->items[0].steps[0]];
    return column->null_count ? NULL : column;
}

#endif
