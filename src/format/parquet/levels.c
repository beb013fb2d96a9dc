#include "format/parquet/levels.h"

static void find_leaves(const hl_field *parent, hl_leaf *way, hl_leaves *out)
{
    for (size_t i = 0; i < parent->child_count; i++) {
        const hl_field *field = &parent->children[i];
        hl_vec_push(&way->path, i);
        if (hl_type_is_nested(field->type)) {
            find_leaves(field, way, out);
        } else {
            hl_leaf leaf = {.schema = way->schema, .field = way->schema};
            for (size_t step = 0; step < way->path.count; step++) {
                hl_vec_push(&leaf.path, way->path.items[step]);
                leaf.field = &leaf.field->children[way->path.items[step]];
                leaf.max_definition += leaf.field->nullable + hl_type_is_repeated(leaf.field->type);
                leaf.max_repetition += hl_type_is_repeated(leaf.field->type);
            }
            hl_vec_push(out, leaf);
        }
        way->path.count--;
    }
}

void hl_leaves_of(const hl_field *schema, hl_leaves *out)
{
    hl_leaf way = {.schema = schema};
    find_leaves(schema, &way, out);
    hl_vec_free(&way.path);
}

const hl_column *hl_leaf_column(const hl_leaf *leaf, const hl_batch *rows)
{
    const hl_column *column = rows;
    for (size_t step = 0; step < leaf->path.count; step++)
        column = &column->children[leaf->path.items[step]];
    return column;
}

typedef struct walk {
    hl_levels *levels;
    hl_value_rows *values;
    bool has_lists;
    const hl_field *refused; /* It has a null, and must not. */
} walk;

/* A place on the way to a leaf. */
typedef struct place {
    const hl_field *field;
    const hl_column *column;
    const size_t *path;  /* What is left of it. */
    uint16_t definition; /* The level that a null here gets. */
    uint16_t lists;      /* How many enclose it. */
} place;

static inline void emit(walk *state, uint16_t definition, uint16_t repetition)
{
    hl_vec_push(&state->levels->definitions.rest, definition);
    if (state->has_lists)
        hl_vec_push(&state->levels->repetitions.rest, repetition);
}

/* The first row gets `repetition`; the others continue the innermost list. */
static void visit(walk *state, const place *at, size_t start, size_t end, uint16_t repetition)
{
    const hl_column *column = at->column;
    uint16_t defined = at->definition + at->field->nullable;
    bool is_leaf = !hl_type_is_nested(column->type);
    bool is_list = hl_type_is_repeated(column->type);
    place inner = {0};
    if (!is_leaf)
        inner = (place){&at->field->children[*at->path], &column->children[*at->path], at->path + 1, defined + is_list,
                        at->lists + is_list};
    for (size_t row = start; row < end; row++, repetition = at->lists) {
        if (hl_column_is_null(column, row)) {
            if (!at->field->nullable)
                state->refused = at->field;
            emit(state, at->definition, repetition);
        } else if (is_leaf) {
            emit(state, defined, repetition);
            hl_vec_push(state->values, (uint32_t)row);
        } else if (!is_list) {
            visit(state, &inner, row, row + 1, repetition);
        } else if (hl_column_offset(column, row) == hl_column_offset(column, row + 1)) {
            emit(state, defined, repetition);
        } else {
            visit(state, &inner, hl_column_offset(column, row), hl_column_offset(column, row + 1), repetition);
        }
    }
}

hl_status hl_levels_add(hl_levels *levels, const hl_leaf *leaf, const hl_batch *rows, size_t start, size_t count,
                        hl_value_rows *values, hl_error *err)
{
    size_t index = leaf->path.items[0];
    walk state = {.levels = levels, .values = values, .has_lists = leaf->max_repetition > 0};
    place top = {
        .field = &leaf->schema->children[index], .column = &rows->children[index], .path = leaf->path.items + 1};
    visit(&state, &top, start, start + count, 0);
    if (!state.refused)
        return HL_OK;
    if (state.refused == top.field)
        return hl_fail(err, HL_BAD_INPUT, "field %s is required, but a row has null", top.field->name);
    return hl_fail(err, HL_BAD_INPUT, "field %s in %s is required, but a row has null", state.refused->name,
                   top.field->name);
}

static void append_sized(const hl_runs *runs, uint16_t largest, hl_buf *out)
{
    if (!largest)
        return;
    size_t start = out->size;
    hl_buf_extend(out, sizeof(uint32_t));
    hl_runs_encode(runs, largest, out);
    uint32_t size = (uint32_t)(out->size - start - sizeof size);
    memcpy(out->data + start, &size, sizeof size);
}

void hl_levels_encode(const hl_levels *levels, const hl_leaf *leaf, hl_buf *out)
{
    append_sized(&levels->repetitions, leaf->max_repetition, out);
    append_sized(&levels->definitions, leaf->max_definition, out);
}
