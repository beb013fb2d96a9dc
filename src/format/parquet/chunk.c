#include "format/parquet/chunk.h"

#include <math.h>

#include "columns/scalar.h"
#include "columns/uniform.h"

enum {
    PAGE_LEVELS = 32768,
    PAGE_BYTES = 96 * 1024,
    LONGEST_TRIAL = 1024,
    SHORTEST_TRIAL = 64,
    TRIAL_REPEATS = 16,
    /* Enough for the levels of a page without nulls, whose values then need not be moved. */
    LEVELS_ROOM = 32,
};

/* Among n of d distinct values, about n * n / 2d are repeats. So too few of them suggest that d is more than half the
 * rows, or than 30,000. Lists have more values than rows. */
static size_t trial_values_for(const hl_leaf *leaf, size_t rows)
{
    size_t values = rows && !leaf->max_repetition ? (size_t)sqrt((double)rows * TRIAL_REPEATS) : LONGEST_TRIAL;
    return HL_MAX(HL_MIN(values, LONGEST_TRIAL), SHORTEST_TRIAL);
}

hl_chunk hl_chunk_make(const hl_leaf *leaf, size_t dictionary_limit, size_t expected_rows)
{
    return (hl_chunk){.leaf = leaf,
                      .dictionary_limit = dictionary_limit,
                      .trial_values = trial_values_for(leaf, expected_rows),
                      .is_plain = leaf->field->type == HL_TYPE_BOOLEAN};
}

static hl_buf *open_plain(hl_chunk *chunk)
{
    if (!chunk->plain.size)
        hl_buf_extend(&chunk->plain, LEVELS_ROOM);
    return &chunk->plain;
}

static void give_up_dictionary(hl_chunk *chunk)
{
    hl_dictionary_decode(&chunk->dictionary, &chunk->indices, hl_plain_width(chunk->leaf->field), open_plain(chunk));
    hl_runs_clear(&chunk->indices);
    hl_vec_free(&chunk->indices.rest);
    if (!chunk->needs_dictionary)
        hl_dictionary_free(&chunk->dictionary);
    chunk->is_plain = true;
}

static void add_values(hl_chunk *chunk, hl_values values)
{
    while (values.count && !chunk->is_plain) {
        hl_values part = values;
        bool is_on_trial = chunk->value_count < chunk->trial_values;
        if (is_on_trial)
            part.count = HL_MIN(part.count, chunk->trial_values - chunk->value_count);
        size_t done = hl_dictionary_encode(&chunk->dictionary, &part, chunk->dictionary_limit, &chunk->indices);
        chunk->value_count += done;
        chunk->plain_size += hl_plain_size(&part);
        values = hl_values_from(values, done);
        if (done < part.count || (is_on_trial && chunk->dictionary.count > chunk->trial_values - TRIAL_REPEATS))
            give_up_dictionary(chunk);
    }
    chunk->value_count += values.count;
    if (values.count)
        hl_plain_append(&values, open_plain(chunk));
}

static void add_constant(hl_chunk *chunk, const hl_column *column, size_t row, size_t count)
{
    hl_values value = {.data = column->values.data, .offsets = (const int32_t *)column->offsets.data + row, .count = 1};
    chunk->value_count += count;
    if (!chunk->is_plain) {
        if (hl_dictionary_encode(&chunk->dictionary, &value, chunk->dictionary_limit, &chunk->indices)) {
            uint16_t index = chunk->indices.rest.items[--chunk->indices.rest.count];
            hl_runs_add_repeated(&chunk->indices, index, count);
            chunk->plain_size += count * hl_plain_size(&value);
            return;
        }
        give_up_dictionary(chunk);
    }
    for (size_t i = 0; i < count; i++)
        hl_plain_append(&value, open_plain(chunk));
}

static hl_status append_decimals(const hl_field *field, const hl_column *column, size_t start, size_t count,
                                 hl_buf *out, hl_error *err)
{
    size_t width = hl_plain_width(field);
    hl_int128 limit = 1;
    (void)hl_decimal_rescale(&limit, 0, field->precision);
    for (size_t row = start; row < start + count; row++) {
        hl_int128 value = hl_column_decimal(column, row);
        if (value >= limit || value <= -limit)
            return hl_fail(err, HL_BAD_INPUT, "field %s: a value has too many digits for decimal(%d,%d)", field->name,
                           field->precision, field->scale);
        uint64_t big_endian[2] = {__builtin_bswap64((uint64_t)(value >> 64)), __builtin_bswap64((uint64_t)value)};
        hl_buf_append(out, (const char *)big_endian + sizeof big_endian - width, width);
    }
    return HL_OK;
}

/* None of these rows is null. */
static hl_status add_range(hl_chunk *chunk, const hl_column *column, size_t start, size_t count, hl_buf *scratch,
                           hl_error *err)
{
    const hl_field *field = chunk->leaf->field;
    hl_values values = {column->values.data, (const int32_t *)column->offsets.data, hl_plain_width(field),
                        start + count};
    if (field->type != HL_TYPE_DECIMAL && field->type != HL_TYPE_BOOLEAN) {
        add_values(chunk, hl_values_from(values, start));
        return HL_OK;
    }
    scratch->size = 0;
    values.data = hl_buf_reserve(scratch, count * values.width);
    values.count = count;
    hl_status status = HL_OK;
    if (field->type == HL_TYPE_DECIMAL)
        status = append_decimals(field, column, start, count, scratch, err);
    else
        for (size_t row = start; row < start + count; row++)
            hl_buf_append_byte(scratch, hl_column_boolean(column, row));
    if (status == HL_OK)
        add_values(chunk, values);
    return status;
}

static hl_status add_rows(hl_chunk *chunk, const hl_column *column, hl_chunk_scratch *scratch, hl_error *err)
{
    const uint32_t *rows = scratch->rows.items;
    size_t count = scratch->rows.count;
    if (!count)
        return HL_OK;
    if (rows[count - 1] - rows[0] == count - 1)
        return add_range(chunk, column, rows[0], count, &scratch->values, err);
    hl_column gathered = hl_column_of(column->type);
    hl_column_append_rows(&gathered, column, rows, count);
    hl_status status = add_range(chunk, &gathered, 0, count, &scratch->values, err);
    hl_column_free(&gathered);
    return status;
}

hl_status hl_chunk_add(hl_chunk *chunk, const hl_batch *rows, size_t start, size_t count, hl_chunk_scratch *scratch,
                       hl_error *err)
{
    const hl_leaf *leaf = chunk->leaf;
    const hl_column *column = hl_leaf_column(leaf, rows);
    bool is_flat = leaf->path.count == 1;
    bool is_constant = is_flat && column->length == 1 && column->type == HL_TYPE_STRING;
    HL_ASSERT(hl_type_width(column->type) == hl_type_width(leaf->field->type));
    HL_ASSERT(is_constant || rows->children[leaf->path.items[0]].length >= start + count);

    if (is_flat && leaf->field->nullable && column->null_count == column->length) {
        hl_runs_add_repeated(&chunk->levels.definitions, 0, count);
        return HL_OK;
    }
    if (is_flat && !column->null_count) {
        hl_runs_add_repeated(&chunk->levels.definitions, leaf->max_definition, count);
        if (!is_constant && !(count && hl_column_is_one_string(column, start, count)))
            return add_range(chunk, column, start, count, &scratch->values, err);
        add_constant(chunk, column, is_constant ? 0 : start, count);
        return HL_OK;
    }
    scratch->rows.count = 0;
    /* A constant that gets here is a null in a required field, which one row is enough to report. */
    hl_status status = hl_levels_add(&chunk->levels, leaf, rows, start, is_constant ? 1 : count, &scratch->rows, err);
    return status == HL_OK ? add_rows(chunk, column, scratch, err) : status;
}

void hl_chunk_add_distinct(hl_chunk *chunk, const hl_column *strings)
{
    chunk->is_plain = true;
    hl_runs_add_repeated(&chunk->levels.definitions, chunk->leaf->max_definition, strings->length);
    add_values(chunk, (hl_values){strings->values.data, (const int32_t *)strings->offsets.data, 0, strings->length});
}

void hl_chunk_count_page(hl_chunk *chunk, size_t rows, hl_view min, hl_view max)
{
    chunk->is_plain = true;
    chunk->level_count += rows;
    chunk->value_count += rows;
    hl_plain_range_cover(&chunk->range, min, max);
}

bool hl_chunk_page_is_full(const hl_chunk *chunk)
{
    /* Indices count as their values, since they become those if the dictionary is given up. */
    return hl_chunk_page_levels(chunk) >= PAGE_LEVELS || chunk->plain.size >= PAGE_BYTES ||
           chunk->plain_size >= HL_BATCH_BYTES;
}

static bool dictionary_saves_space(const hl_chunk *chunk)
{
    size_t index_bits = hl_runs_count(&chunk->indices) * hl_runs_bit_width((uint16_t)chunk->dictionary.count);
    return chunk->dictionary.plain.size + index_bits / 8 < chunk->plain_size;
}

/* `levels` may be added to. */
static hl_view join(hl_buf *levels, hl_buf *plain)
{
    if (levels->size > LEVELS_ROOM) {
        hl_buf_append(levels, plain->data + LEVELS_ROOM, plain->size - LEVELS_ROOM);
        return hl_buf_view(levels);
    }
    size_t start = LEVELS_ROOM - levels->size;
    hl_view page = hl_view_at(plain->data + start, plain->size - start);
    if (levels->size)
        memcpy(plain->data + start, levels->data, levels->size);
    return page;
}

hl_page hl_chunk_end_page(hl_chunk *chunk, hl_buf *scratch)
{
    if (!chunk->is_plain && !chunk->needs_dictionary && !dictionary_saves_space(chunk))
        give_up_dictionary(chunk);
    const hl_buf *plain = open_plain(chunk);
    const hl_view values = hl_view_at(plain->data + LEVELS_ROOM, plain->size - LEVELS_ROOM);
    hl_plain_range_widen(&chunk->range, chunk->leaf->field, values);

    scratch->size = 0;
    hl_levels_encode(&chunk->levels, chunk->leaf, scratch);
    hl_page page = {.width = hl_plain_width(chunk->leaf->field)};
    if (!chunk->is_plain) {
        uint16_t largest = (uint16_t)(chunk->dictionary.count - 1);
        hl_buf_append_byte(scratch, (int)hl_runs_bit_width(largest));
        hl_runs_encode(&chunk->indices, largest, scratch);
        chunk->needs_dictionary = true;
        page.bytes = hl_buf_view(scratch);
    } else if (chunk->leaf->field->type == HL_TYPE_BOOLEAN) {
        size_t size = (values.size + 7) / 8;
        char *bits = memset(hl_buf_extend(scratch, size), 0, size);
        for (size_t i = 0; i < values.size; i++)
            hl_bit_put(bits, i, values.data[i]);
        page.bytes = hl_buf_view(scratch);
    } else {
        page.bytes = join(scratch, &chunk->plain);
        page.plain_size = values.size;
    }

    chunk->level_count += hl_chunk_page_levels(chunk);
    hl_runs_clear(&chunk->levels.definitions);
    hl_runs_clear(&chunk->levels.repetitions);
    hl_runs_clear(&chunk->indices);
    chunk->plain.size = chunk->plain_size = 0;
    return page;
}

void hl_chunk_end(hl_chunk *chunk)
{
    hl_plain_range_widen(&chunk->range, chunk->leaf->field, hl_buf_view(&chunk->dictionary.plain));
}

size_t hl_chunk_memory(const hl_chunk *chunk)
{
    size_t numbers =
        chunk->levels.definitions.rest.count + chunk->levels.repetitions.rest.count + chunk->indices.rest.count;
    return numbers * sizeof(uint16_t) + chunk->plain.size + hl_dictionary_memory(&chunk->dictionary);
}

void hl_chunk_free(hl_chunk *chunk)
{
    hl_dictionary_free(&chunk->dictionary);
    hl_buf_free(&chunk->range.min);
    hl_buf_free(&chunk->range.max);
    hl_vec_free(&chunk->levels.definitions.rest);
    hl_vec_free(&chunk->levels.repetitions.rest);
    hl_vec_free(&chunk->indices.rest);
    hl_buf_free(&chunk->plain);
}
