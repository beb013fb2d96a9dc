#include "sql/hints.h"

#include <float.h>
#include <strings.h>

#include "base/text.h"
#include "sql/engine_internal.h"

enum {
    /* Each constant of a date or time costs a query, and a long list of them rules little out. */
    MAX_EVALUATIONS = 32
};

typedef struct collector {
    hl_engine *engine;
    const hl_table_filter *filter;
    const hl_field *schema;
    size_t evaluations;
    hl_hints *hints;
} collector;

/* One column and the constants that it is compared with. */
typedef struct operands {
    const hl_field *column;
    HL_VEC(hl_scalar) values;
} operands;

static void free_values(const hl_scalar *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free((char *)values[i].bytes.data);
    free((hl_scalar *)values);
}

void hl_hints_free(hl_hints *hints)
{
    for (size_t i = 0; i < hints->count; i++)
        free_values(hints->items[i].values, hints->items[i].value_count);
    hl_vec_free(hints);
}

/* In WHERE, a column of the FROM clause outranks an alias in the select list and a column of an outer query. */
static const hl_field *column_of(const collector *state, const json_t *expression)
{
    const json_t *names = json_object_get(expression, "column_names");
    size_t count = hl_node_is(expression, "class", "COLUMN_REF") ? json_array_size(names) : 0;
    bool is_ours = count == 1 ? state->filter->owns_bare_names
                              : count == 2 && strcasecmp(json_string_value(json_array_get(names, 0)),
                                                         state->filter->qualifier) == 0;
    const hl_field *found = NULL;
    for (size_t i = 0; is_ours && i < state->schema->child_count; i++) {
        if (strcasecmp(state->schema->children[i].name, json_string_value(json_array_get(names, count - 1))) != 0)
            continue;
        if (found)
            return NULL;
        found = &state->schema->children[i];
    }
    return found && !hl_type_is_nested(found->type) ? found : NULL;
}

static const json_t *constant_of(const json_t *expression)
{
    return hl_node_is(expression, "class", "CONSTANT") ? json_object_get(expression, "value") : NULL;
}

static const char *string_of(const json_t *expression)
{
    const json_t *constant = constant_of(expression);
    bool is_text = hl_node_is(json_object_get(constant, "type"), "id", "VARCHAR");
    return is_text ? json_string_value(json_object_get(constant, "value")) : NULL;
}

static bool read_number(const json_t *expression, const hl_field *column, hl_scalar *out)
{
    const json_t *constant = constant_of(expression);
    const json_t *type = json_object_get(constant, "type");
    const json_t *value = json_object_get(constant, "value");
    if (!json_is_integer(value) ||
        !(hl_node_is(type, "id", "INTEGER") || hl_node_is(type, "id", "BIGINT") || hl_node_is(type, "id", "DECIMAL")))
        return false;
    out->integer = json_integer_value(value);
    int scale = (int)json_integer_value(json_object_get(json_object_get(type, "type_info"), "scale"));
    return hl_decimal_rescale(&out->integer, scale, column->scale) &&
           (column->type != HL_TYPE_INT || out->integer == (int32_t)out->integer);
}

/* DuckDB divides a decimal's digits by a power of ten, in the column's type or in a wider one. That gives one result if
 * both are exact there and, for a float, so is their quotient. */
static bool read_real(const json_t *expression, const hl_field *column, hl_scalar *out)
{
    const json_t *type = json_object_get(constant_of(expression), "type");
    hl_field exact = {.type = HL_TYPE_DECIMAL,
                      .scale = (int)json_integer_value(json_object_get(json_object_get(type, "type_info"), "scale"))};
    const bool is_float = column->type == HL_TYPE_FLOAT;
    const hl_int128 limit = (hl_int128)1 << (is_float ? FLT_MANT_DIG : DBL_MANT_DIG);
    hl_scalar digits = {0};
    hl_int128 power = 1;
    if (!read_number(expression, &exact, &digits) || !hl_decimal_rescale(&power, 0, exact.scale) || power > limit ||
        digits.integer > limit || digits.integer < -limit)
        return false;
    out->real = (double)digits.integer / (double)power;
    return !is_float || (float)out->real == out->real;
}

/* A bare string takes the column's type. One that is cast counts if DuckDB would convert it, and not the column. */
static bool evaluate_text(collector *state, const json_t *expression, const hl_field *column, hl_scalar *out)
{
    const char *own_type = column->type == HL_TYPE_BOOLEAN     ? "BOOLEAN"
                           : column->type == HL_TYPE_DATE      ? "DATE"
                           : column->type == HL_TYPE_TIMESTAMP ? "TIMESTAMP WITH TIME ZONE"
                                                               : "TIMESTAMP";
    const char *written_type = own_type;
    if (hl_node_is(expression, "class", "CAST")) {
        written_type = hl_node_text(json_object_get(expression, "cast_type"), "id");
        expression = json_object_get(expression, "child");
    }
    bool widens = hl_text_starts_with(own_type, "TIMESTAMP") &&
                  (strcmp(written_type, "DATE") == 0 || strcmp(written_type, "TIMESTAMP") == 0);
    const char *text = string_of(expression);
    if (!text || (strcmp(written_type, own_type) != 0 && !widens) || state->evaluations++ >= MAX_EVALUATIONS)
        return false;

    hl_buf query = {0};
    hl_buf_append_text(&query, "SELECT ");
    hl_sql_quote_text(text, &query);
    hl_buf_printf(&query, "::%s::%s", written_type, own_type);
    hl_batch answer = {0};
    hl_error ignored; /* Running the statement will report it. */
    bool is_known = hl_engine_fetch(state->engine, hl_buf_text(&query), &answer, &ignored) == HL_OK;
    if (is_known)
        *out = hl_scalar_at(answer.children, column, 0);
    hl_column_free(&answer);
    hl_buf_free(&query);
    return is_known && !out->is_null;
}

static bool add_constant(collector *state, const json_t *expression, operands *to)
{
    hl_scalar value = {.type = to->column->type, .scale = to->column->scale};
    bool is_usable = false;
    switch (value.type) {
    case HL_TYPE_STRING:
        is_usable = string_of(expression) != NULL;
        if (is_usable)
            value.bytes = hl_view_of(hl_text_copy(string_of(expression)));
        break;
    case HL_TYPE_INT:
    case HL_TYPE_LONG:
    case HL_TYPE_DECIMAL:
        is_usable = read_number(expression, to->column, &value);
        break;
    case HL_TYPE_BOOLEAN:
    case HL_TYPE_DATE:
    case HL_TYPE_TIMESTAMP:
    case HL_TYPE_TIMESTAMP_NTZ:
        is_usable = evaluate_text(state, expression, to->column, &value);
        break;
    case HL_TYPE_FLOAT:
    case HL_TYPE_DOUBLE:
        is_usable = read_real(expression, to->column, &value);
        break;
    default:
        break;
    }
    if (is_usable)
        hl_vec_push(&to->values, value);
    return is_usable;
}

static bool set_column(const collector *state, const json_t *expression, operands *to)
{
    const hl_field *column = column_of(state, expression);
    if (!column || (to->column && to->column != column))
        return false;
    to->column = column;
    return true;
}

static bool is_mirrored(const json_t *comparison)
{
    return !hl_node_is(json_object_get(comparison, "left"), "class", "COLUMN_REF");
}

static bool read_sides(collector *state, const json_t *comparison, operands *out)
{
    bool mirrored = is_mirrored(comparison);
    return set_column(state, json_object_get(comparison, mirrored ? "right" : "left"), out) &&
           add_constant(state, json_object_get(comparison, mirrored ? "left" : "right"), out);
}

/* `a = 1`, `a IN (1, 2)`, or several of those joined by OR. One unusable constant spoils a list, since DuckDB brings
 * all of it, and the column, to one type. */
static bool read_choices(collector *state, const json_t *condition, operands *out)
{
    if (hl_node_is(condition, "type", "COMPARE_EQUAL"))
        return read_sides(state, condition, out);
    const json_t *children = json_object_get(condition, "children");
    bool is_list = hl_node_is(condition, "type", "COMPARE_IN");
    bool is_usable =
        is_list ? set_column(state, json_array_get(children, 0), out) : hl_node_is(condition, "type", "CONJUNCTION_OR");
    for (size_t i = is_list; is_usable && i < json_array_size(children); i++)
        is_usable = is_list ? add_constant(state, json_array_get(children, i), out)
                            : read_choices(state, json_array_get(children, i), out);
    return is_usable && out->values.count > 0;
}

/* Moves the last `count` values into a hint. */
static void add_hint(collector *state, hl_comparison comparison, operands *from, size_t count)
{
    hl_scalar *values = count ? hl_alloc(count, sizeof *values) : NULL;
    for (size_t i = count; i > 0; i--)
        values[i - 1] = from->values.items[--from->values.count];
    hl_vec_push(state->hints, (hl_predicate){from->column->name, comparison, values, count});
}

static void collect_inequality(collector *state, const json_t *condition, operands *found)
{
    static const struct {
        const char *type;
        hl_comparison comparison, mirrored;
    } inequalities[] = {
        {"COMPARE_LESSTHAN", HL_LESS, HL_GREATER},
        {"COMPARE_LESSTHANOREQUALTO", HL_LESS_OR_EQUAL, HL_GREATER_OR_EQUAL},
        {"COMPARE_GREATERTHAN", HL_GREATER, HL_LESS},
        {"COMPARE_GREATERTHANOREQUALTO", HL_GREATER_OR_EQUAL, HL_LESS_OR_EQUAL},
    };
    for (size_t i = 0; i < HL_COUNT(inequalities); i++)
        if (hl_node_is(condition, "type", inequalities[i].type) && read_sides(state, condition, found))
            add_hint(state, is_mirrored(condition) ? inequalities[i].mirrored : inequalities[i].comparison, found, 1);
}

static void collect(collector *state, const json_t *condition)
{
    const json_t *children = json_object_get(condition, "children");
    bool is_null_test = hl_node_is(condition, "type", "OPERATOR_IS_NULL");
    operands found = {0};
    if (hl_node_is(condition, "type", "CONJUNCTION_AND")) {
        for (size_t i = 0; i < json_array_size(children); i++)
            collect(state, json_array_get(children, i));
    } else if (is_null_test || hl_node_is(condition, "type", "OPERATOR_IS_NOT_NULL")) {
        if (set_column(state, json_array_get(children, 0), &found))
            add_hint(state, is_null_test ? HL_IS_NULL : HL_IS_NOT_NULL, &found, 0);
    } else if (hl_node_is(condition, "type", "COMPARE_BETWEEN")) {
        if (set_column(state, json_object_get(condition, "input"), &found) &&
            add_constant(state, json_object_get(condition, "lower"), &found) &&
            add_constant(state, json_object_get(condition, "upper"), &found)) {
            add_hint(state, HL_LESS_OR_EQUAL, &found, 1);
            add_hint(state, HL_GREATER_OR_EQUAL, &found, 1);
        }
    } else if (hl_node_is(condition, "class", "COMPARISON") && !hl_node_is(condition, "type", "COMPARE_EQUAL")) {
        collect_inequality(state, condition, &found);
    } else if (read_choices(state, condition, &found)) {
        add_hint(state, HL_EQUAL, &found, found.values.count);
    }
    free_values(found.values.items, found.values.count);
}

void hl_hints_from_filter(hl_engine *engine, const hl_table_filter *filter, const hl_field *schema, hl_hints *out)
{
    collector state = {engine, filter, schema, 0, out};
    collect(&state, filter->condition);
}
