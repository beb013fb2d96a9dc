#include "sql/change_query.h"

#include <strings.h>

#include "sql/assign.h"
#include "sql/engine.h"
#include "table/schema.h"

static bool is_meta_column(const char *name)
{
    for (size_t i = 0; i < HL_META_COUNT; i++)
        if (strcasecmp(name, hl_meta_names[i]) == 0)
            return true;
    return false;
}

/* Whether one of the dotted paths is the column, or lies within it. */
static bool holds_any(const char *column, const hl_names *paths)
{
    size_t size = strlen(column);
    for (size_t i = 0; i < paths->count; i++)
        if (strncmp(paths->items[i], column, size) == 0 && strchr(".", paths->items[i][size]))
            return true;
    return false;
}

/* The first place at which the change names this column, or -1. */
static ptrdiff_t place_of(const hl_change *change, const hl_field *schema, const hl_field *column)
{
    for (size_t i = 0; i < change->columns.count; i++)
        if (hl_field_child_any_case(schema, change->columns.items[i]) == column)
            return (ptrdiff_t)i;
    return -1;
}

static hl_status find_column(const hl_change *change, const hl_field *schema, const char *name, const hl_field **out,
                             hl_error *err)
{
    *out = hl_field_child_any_case(schema, name);
    if (*out)
        return HL_OK;
    if (is_meta_column(name))
        return hl_fail(err, HL_BAD_INPUT, "%s is a meta column, which only Hudi sets", name);
    hl_buf names = {0};
    hl_schema_print_names(schema, &names);
    hl_error_set(err, HL_BAD_INPUT, "%s has no column %s; it has %s", change->table, name, hl_buf_text(&names));
    hl_buf_free(&names);
    return HL_BAD_INPUT;
}

static hl_status check_columns(const hl_change *change, const hl_field *schema, const hl_table_config *config,
                               hl_error *err)
{
    for (size_t i = 0; i < change->columns.count; i++) {
        const hl_field *column = NULL;
        hl_status status = find_column(change, schema, change->columns.items[i], &column, err);
        if (status != HL_OK)
            return status;
        if (place_of(change, schema, column) != (ptrdiff_t)i)
            return hl_fail(err, HL_BAD_INPUT, "column %s is given twice", column->name);
        bool is_key = holds_any(column->name, &config->key_fields);
        if (change->kind == HL_CHANGE_UPDATE && (is_key || holds_any(column->name, &config->partition_fields)))
            return hl_fail(err, HL_BAD_INPUT,
                           "%s is a %s column, which UPDATE cannot set; INSERT the new rows and DELETE the old",
                           column->name, is_key ? "key" : "partition");
    }
    return HL_OK;
}

/* The text may end in a line comment. */
static void append_in_brackets(hl_view text, hl_buf *out)
{
    hl_buf_append_byte(out, '(');
    hl_buf_append_view(out, text);
    hl_buf_append_text(out, "\n)");
}

static void append_search(const hl_change *change, const hl_field *schema, hl_buf *out)
{
    hl_buf_append_text(out, "SELECT ");
    for (size_t i = 0; change->kind == HL_CHANGE_UPDATE && i < schema->child_count; i++) {
        ptrdiff_t place = place_of(change, schema, &schema->children[i]);
        if (place < 0)
            hl_sql_quote_name(schema->children[i].name, out);
        else
            append_in_brackets(change->values.items[place], out);
        hl_buf_append_text(out, ", ");
    }
    /* Qualified, so that neither a WITH clause nor a temporary table of the same name can stand in for it. */
    hl_buf_printf(out, "%s, %s FROM memory.main.", hl_meta_names[HL_META_RECORD_KEY],
                  hl_meta_names[HL_META_PARTITION_PATH]);
    hl_sql_quote_name(change->table, out);
    if (change->alias.size) {
        hl_buf_append_text(out, " AS ");
        hl_buf_append_view(out, change->alias);
    }
    if (change->has_condition) {
        hl_buf_append_text(out, " WHERE ");
        append_in_brackets(change->condition, out);
    }
}

hl_status hl_change_query(const hl_change *change, const hl_field *schema, const hl_table_config *config, hl_buf *out,
                          hl_error *err)
{
    hl_buf_append_view(out, change->with);
    if (change->kind != HL_CHANGE_INSERT) {
        append_search(change, schema, out);
    } else {
        hl_buf_append_text(out, "FROM ");
        append_in_brackets(change->source, out);
    }
    return check_columns(change, schema, config, err);
}

static size_t count_of_targets(const hl_change *change, const hl_field *schema)
{
    if (change->kind == HL_CHANGE_DELETE)
        return 0;
    return change->kind == HL_CHANGE_INSERT && change->columns.count ? change->columns.count : schema->child_count;
}

hl_status hl_change_name_columns(const hl_change *change, const hl_field *schema, const hl_field *given, bool *is_aside,
                                 hl_field *out, hl_error *err)
{
    bool is_insert = change->kind == HL_CHANGE_INSERT;
    size_t meta_count = 0;
    for (size_t i = 0; i < given->child_count; i++)
        meta_count += is_meta_column(given->children[i].name);
    *out = hl_schema_make();
    for (size_t i = 0; i < given->child_count; i++) {
        /* All five come with SELECT * from another table; one on its own is a value like any other. */
        is_aside[i] = is_insert ? meta_count == HL_META_COUNT && is_meta_column(given->children[i].name)
                                : i + 2 >= given->child_count;
        if (!is_aside[i])
            hl_field_add(out, hl_field_copy(&given->children[i]));
    }

    size_t wanted = count_of_targets(change, schema);
    if (!change->is_by_name && out->child_count != wanted)
        return hl_fail(err, HL_BAD_INPUT, "the statement gives %zu values for %zu columns of %s", out->child_count,
                       wanted, change->table);
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < out->child_count; i++) {
        const hl_field *column = NULL;
        const char *name = change->is_by_name                   ? out->children[i].name
                           : is_insert && change->columns.count ? change->columns.items[i]
                                                                : schema->children[i].name;
        status = find_column(change, schema, name, &column, err);
        if (status == HL_OK)
            hl_field_rename(&out->children[i], column->name);
    }
    return status;
}
