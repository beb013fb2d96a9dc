#include "format/parquet/levels.h"

#include "base/hot.h"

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

/* In place of a row: the way has ended at a null or an empty list, and the rest is its definition level. */
#define ENDED (UINT32_C(1) << 31)

/* The levels are found a step of the path at a time, for all rows together. A step without nulls or lists is free. */
typedef struct walk {
    HL_VEC(uint32_t) rows;        /* For each level: its row in the column that has been reached. */
    HL_VEC(uint16_t) repetitions; /* Empty before the first list. */
    uint16_t definition;          /* Of those that have not ended. */
    uint16_t lists;
} walk;

static void walk_free(walk *self)
{
    hl_vec_free(&self->rows);
    hl_vec_free(&self->repetitions);
}

/* Returns whether there were any. */
static bool end_at_nulls(walk *self, const hl_column *column)
{
    uint32_t *rows = self->rows.items;
    const char *validity = column->validity.data;
    const uint32_t ending = ENDED | self->definition;
    bool has_nulls = false;
    for (size_t i = 0; column->null_count && i < self->rows.count; i++) {
        bool is_null = !(rows[i] & ENDED) && !hl_bit_get(validity, rows[i]);
        rows[i] = is_null ? ending : rows[i];
        has_nulls |= is_null;
    }
    return has_nulls;
}

static void enter_lists(walk *self, const hl_column *lists)
{
    enum {
        USUAL = 8 /* So many are written whatever the length, which then takes no branch. */
    };
    walk inner = {.definition = self->definition + 1, .lists = self->lists + 1};
    size_t count = 0;
    for (size_t i = 0; i < self->rows.count; i++) {
        uint32_t row = self->rows.items[i];
        uint32_t first = row & ENDED ? row : (uint32_t)hl_column_offset(lists, row);
        size_t length = row & ENDED ? 1 : hl_column_offset(lists, row + 1) - first;
        hl_vec_reserve(&inner.rows, count + length + USUAL);
        hl_vec_reserve(&inner.repetitions, count + length + USUAL);
        size_t done = 0;
        do {
            for (size_t j = 0; j < USUAL; j++) {
                inner.rows.items[count + done + j] = first + (uint32_t)(done + j);
                inner.repetitions.items[count + done + j] = inner.lists;
            }
            done += USUAL;
        } while (done < length);
        inner.rows.items[count] = length ? first : ENDED | self->definition;
        inner.repetitions.items[count] = self->lists ? self->repetitions.items[i] : 0;
        count += HL_MAX(length, 1);
    }
    inner.rows.count = inner.repetitions.count = count;
    walk_free(self);
    *self = inner;
}

static void emit(const walk *self, hl_levels *levels, hl_value_rows *values)
{
    size_t count = self->rows.count;
    hl_vec_reserve(&levels->definitions.rest, levels->definitions.rest.count + count);
    hl_vec_reserve(values, values->count + count);
    uint16_t *definitions = levels->definitions.rest.items + levels->definitions.rest.count;
    size_t value_count = values->count;
    for (size_t i = 0; i < count; i++) {
        uint32_t row = self->rows.items[i];
        definitions[i] = row & ENDED ? (uint16_t)row : self->definition;
        values->items[value_count] = row;
        value_count += !(row & ENDED);
    }
    values->count = value_count;
    levels->definitions.rest.count += count;
    if (!self->repetitions.count)
        return;
    hl_runs *repetitions = &levels->repetitions;
    hl_vec_reserve(&repetitions->rest, repetitions->rest.count + count);
    memcpy(repetitions->rest.items + repetitions->rest.count, self->repetitions.items, count * sizeof(uint16_t));
    repetitions->rest.count += count;
}

HL_HOT hl_status hl_levels_add(hl_levels *levels, const hl_leaf *leaf, const hl_batch *rows, size_t start, size_t count,
                               hl_value_rows *values, hl_error *err)
{
    walk self = {0};
    hl_vec_reserve(&self.rows, count);
    for (size_t i = 0; i < count; i++)
        self.rows.items[i] = (uint32_t)(start + i);
    self.rows.count = count;

    const hl_field *field = leaf->schema;
    const hl_column *column = rows;
    bool is_refused = false;
    for (size_t step = 0; !is_refused && step < leaf->path.count; step++) {
        field = &field->children[leaf->path.items[step]];
        column = &column->children[leaf->path.items[step]];
        is_refused = end_at_nulls(&self, column) && !field->nullable;
        self.definition += field->nullable;
        if (hl_type_is_repeated(column->type))
            enter_lists(&self, column);
    }
    if (!is_refused)
        emit(&self, levels, values);
    walk_free(&self);

    const hl_field *top = &leaf->schema->children[leaf->path.items[0]];
    if (is_refused && field == top)
        return hl_fail(err, HL_BAD_INPUT, "field %s is required, but a row has null", top->name);
    if (is_refused)
        return hl_fail(err, HL_BAD_INPUT, "field %s in %s is required, but a row has null", field->name, top->name);
    return HL_OK;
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
