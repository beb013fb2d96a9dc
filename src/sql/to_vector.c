#include "sql/to_vector.h"

#include "columns/uniform.h"

static duck_type *nested_type_of(const hl_field *field)
{
    const hl_field *parent = field->type == HL_TYPE_MAP ? field->children : field;
    duck_type **types = (duck_type **)hl_alloc(parent->child_count, sizeof(duck_type *));
    const char **names = (const char **)hl_alloc(parent->child_count, sizeof(char *));
    for (size_t i = 0; i < parent->child_count; i++) {
        types[i] = hl_duck_type_of(&parent->children[i]);
        names[i] = parent->children[i].name;
    }
    duck_type *type = field->type == HL_TYPE_MAP     ? hl_duck.create_map_type(types[0], types[1])
                      : field->type == HL_TYPE_ARRAY ? hl_duck.create_list_type(types[0])
                                                     : hl_duck.create_struct_type(types, names, parent->child_count);
    for (size_t i = 0; i < parent->child_count; i++)
        hl_duck.destroy_logical_type(&types[i]);
    free((void *)names);
    free((void *)types);
    return type;
}

duck_type *hl_duck_type_of(const hl_field *field)
{
    static const duck_type_id plain[] = {
        [HL_TYPE_BOOLEAN] = DUCK_BOOLEAN,
        [HL_TYPE_INT] = DUCK_INTEGER,
        [HL_TYPE_LONG] = DUCK_BIGINT,
        [HL_TYPE_FLOAT] = DUCK_FLOAT,
        [HL_TYPE_DOUBLE] = DUCK_DOUBLE,
        [HL_TYPE_DATE] = DUCK_DATE,
        [HL_TYPE_TIMESTAMP] = DUCK_TIMESTAMP_TZ,
        [HL_TYPE_TIMESTAMP_NTZ] = DUCK_TIMESTAMP,
        [HL_TYPE_STRING] = DUCK_VARCHAR,
        [HL_TYPE_BINARY] = DUCK_BLOB,
    };
    if (hl_type_is_nested(field->type))
        return nested_type_of(field);
    if (field->type == HL_TYPE_DECIMAL)
        return hl_duck.create_decimal_type((uint8_t)field->precision, (uint8_t)field->scale);
    return hl_duck.create_logical_type(plain[field->type]);
}

/* DuckDB wants the members of a null struct to be null too, which Arrow does not. Returns NULL if no row is null. */
static const uint64_t *fill_validity(duck_vector *vector, const hl_column *column, size_t start, size_t count,
                                     const uint64_t *of_parent)
{
    if (!column->null_count && !of_parent)
        return NULL;
    hl_duck.vector_ensure_validity_writable(vector);
    uint64_t *validity = hl_duck.vector_get_validity(vector);
    if (column->null_count) {
        size_t copied = start % 8 == 0 ? count / 8 * 8 : 0;
        memcpy(validity, column->validity.data + start / 8, copied / 8);
        for (size_t i = copied; i < count; i++)
            hl_bit_put(validity, i, hl_bit_get(column->validity.data, start + i));
    }
    for (size_t word = 0; of_parent && word * 64 < count; word++)
        validity[word] &= of_parent[word];
    return validity;
}

static void fill_strings(duck_string *strings, const hl_column *column, size_t start, size_t count)
{
    /* Read from the right place, this keeps a string's own bytes and zeroes those that follow. */
    static const uint8_t masks[2 * DUCK_INLINE_BYTES] = {255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};
    const char *values_end = column->values.data + column->values.size;
    for (size_t i = 0; i < count; i++) {
        hl_view value = hl_column_view(column, start + i);
        duck_string *string = &strings[i];
        char *inlined = (char *)string + offsetof(duck_string, head);
        string->size = (uint32_t)value.size;
        if (value.size > DUCK_INLINE_BYTES) {
            memcpy(string->head, value.data, sizeof string->head);
            string->data = value.data;
        } else if (values_end - value.data >= DUCK_INLINE_BYTES) {
            uint32_t words[DUCK_INLINE_BYTES / 4];
            uint32_t keep[DUCK_INLINE_BYTES / 4];
            memcpy(words, value.data, sizeof words);
            memcpy(keep, masks + DUCK_INLINE_BYTES - value.size, sizeof keep);
            for (size_t word = 0; word < HL_COUNT(words); word++) {
                uint32_t kept = words[word] & keep[word];
                memcpy(inlined + 4 * word, &kept, sizeof kept);
            }
        } else {
            memset(inlined, 0, DUCK_INLINE_BYTES);
            if (value.size)
                memcpy(inlined, value.data, value.size);
        }
    }
}

/* DuckDB's string functions trust their input, and would read past a broken character. */
static hl_status check_text(const hl_column *column, const hl_field *field, size_t start, size_t count, hl_error *err)
{
    const uint8_t *bytes = (const uint8_t *)column->values.data;
    uint8_t seen = 0;
    for (size_t at = hl_column_offset(column, start), end = hl_column_offset(column, start + count); at < end; at++)
        seen |= bytes[at];
    for (size_t row = start; seen >= 0x80 && row < start + count; row++) {
        hl_view value = hl_column_view(column, row);
        duck_error *problem = hl_duck.valid_utf8_check(value.data, value.size);
        if (problem) {
            hl_duck.destroy_error_data(&problem);
            return hl_fail(err, HL_CORRUPT, "field %s holds a string that is not UTF-8", field->name);
        }
    }
    return HL_OK;
}

/* DuckDB keeps a decimal in the narrowest integer that its precision allows. */
static void fill_decimals(void *data, const hl_column *column, int precision, size_t start, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        hl_int128 value = hl_column_decimal(column, start + i);
        if (precision <= 4)
            ((int16_t *)data)[i] = (int16_t)value;
        else if (precision <= 9)
            ((int32_t *)data)[i] = (int32_t)value;
        else if (precision <= 18)
            ((int64_t *)data)[i] = (int64_t)value;
        else
            memcpy((char *)data + i * sizeof value, &value, sizeof value);
    }
}

static hl_status fill(duck_vector *vector, const hl_column *column, const hl_field *field, size_t start, size_t count,
                      const uint64_t *parent_validity, hl_error *err);

static hl_status fill_lists(duck_vector *vector, const hl_column *column, const hl_field *field, size_t start,
                            size_t count, hl_error *err)
{
    duck_list *lists = hl_duck.vector_get_data(vector);
    size_t first = hl_column_offset(column, start);
    for (size_t i = 0; i < count; i++) {
        size_t offset = hl_column_offset(column, start + i);
        lists[i] = (duck_list){offset - first, hl_column_offset(column, start + i + 1) - offset};
    }
    size_t total = hl_column_offset(column, start + count) - first;
    (void)hl_duck.list_vector_reserve(vector, total); /* These two fail only for a NULL vector. */
    (void)hl_duck.list_vector_set_size(vector, total);
    duck_vector *elements = hl_duck.list_vector_get_child(vector);
    return total ? fill(elements, column->children, field->children, first, total, NULL, err) : HL_OK;
}

static hl_status fill(duck_vector *vector, const hl_column *column, const hl_field *field, size_t start, size_t count,
                      const uint64_t *parent_validity, hl_error *err)
{
    const uint64_t *validity = fill_validity(vector, column, start, count, parent_validity);
    if (column->type == HL_TYPE_STRUCT) {
        hl_status status = HL_OK;
        for (size_t i = 0; status == HL_OK && i < column->child_count; i++)
            status = fill(hl_duck.struct_vector_get_child(vector, i), &column->children[i], &field->children[i], start,
                          count, validity, err);
        return status;
    }
    if (hl_type_is_repeated(column->type))
        return fill_lists(vector, column, field, start, count, err);

    void *data = hl_duck.vector_get_data(vector);
    size_t width = hl_type_width(column->type);
    if (hl_type_is_bytes(column->type))
        fill_strings(data, column, start, count);
    else if (column->type == HL_TYPE_DECIMAL)
        fill_decimals(data, column, field->precision, start, count);
    else if (width)
        memcpy(data, column->values.data + start * width, count * width);
    else
        for (size_t i = 0; i < count; i++)
            ((bool *)data)[i] = hl_column_boolean(column, start + i);
    return column->type == HL_TYPE_STRING ? check_text(column, field, start, count, err) : HL_OK;
}

hl_status hl_vector_fill(duck_vector *vector, const hl_column *column, const hl_field *field, size_t start,
                         size_t count, hl_error *err)
{
    if (!hl_column_is_one_string(column, start, count))
        return fill(vector, column, field, start, count, NULL, err);
    /* As a partition column is. DuckDB filters and groups by a constant once a chunk. */
    hl_status status = check_text(column, field, start, 1, err);
    if (status == HL_OK) {
        hl_view text = hl_column_view(column, start);
        duck_value *value = hl_duck.create_varchar_length(text.data, text.size);
        hl_duck.vector_reference_value(vector, value);
        hl_duck.destroy_value(&value);
    }
    return status;
}
