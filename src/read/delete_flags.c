#include "read/delete_flags.h"

#include "columns/value_text.h"
#include "read/source.h"
#include "table/schema.h"

/* Flink's changelog tables have it. */
#define OPERATION_FIELD "_hoodie_operation"

void hl_delete_flags_project(const hl_merge_rule *rule, const hl_field *schema, hl_field *projection)
{
    hl_delete_flags flags = hl_delete_flags_find(rule, schema);
    for (size_t i = 0; i < flags.count; i++)
        hl_schema_project(schema, flags.tests[i].path.name, projection);
}

static void add_test(const hl_field *schema, const char *name, const char *marker, hl_delete_flags *flags)
{
    hl_error ignored; /* A table need not have the field. */
    if (name && marker &&
        hl_field_path_find(schema, name, "delete", &flags->tests[flags->count].path, &ignored) == HL_OK)
        flags->tests[flags->count++].marker = marker;
}

hl_delete_flags hl_delete_flags_find(const hl_merge_rule *rule, const hl_field *schema)
{
    hl_delete_flags flags = {0};
    const hl_field *is_deleted = hl_field_child(schema, HL_IS_DELETED_FIELD);
    if (is_deleted && is_deleted->type == HL_TYPE_BOOLEAN)
        add_test(schema, HL_IS_DELETED_FIELD, "true", &flags);
    add_test(schema, OPERATION_FIELD, "D", &flags);
    add_test(schema, rule->delete_field, rule->delete_marker, &flags);
    return flags;
}

void hl_delete_flags_apply(const hl_delete_flags *flags, const hl_batch *rows, uint8_t *kinds)
{
    hl_buf text = {0};
    memset(kinds, HL_RECORD_ROW, rows->length);
    for (size_t i = 0; i < flags->count; i++) {
        hl_view marker = hl_view_of(flags->tests[i].marker);
        for (size_t row = 0; row < rows->length; row++) {
            hl_scalar value = hl_field_path_value(&flags->tests[i].path, rows, row);
            if (value.is_null)
                continue;
            text.size = 0;
            hl_print_as_java(&value, &text);
            if (hl_view_equal(hl_buf_view(&text), marker))
                kinds[row] = HL_RECORD_DELETE;
        }
    }
    hl_buf_free(&text);
}
