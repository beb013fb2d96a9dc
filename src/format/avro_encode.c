/* Columns to bare Avro records. Room for the whole batch is reserved first, so nothing below checks for it. */

#include "format/avro.h"
#include "format/avro_wire.h"

enum {
    NULL_BRANCH = 0,
    VALUE_BRANCH = 2, /* 1, as a long. */
    /* A copy of this constant size is a few moves; what it writes too much, the next value overwrites. */
    SHORT_COPY = 64,
};

/* The commonest cases have an operation of their own. They are all of nullable fields. */
typedef enum operation {
    PUT_CONSTANT,
    PUT_BYTES,
    PUT_INT,
    PUT_LONG,
    PUT_DOUBLE,
    PUT_ANY,
} operation;

/* How one field is written in every row. A plan has a step for each field of the outermost record. */
typedef struct step {
    operation operation;
    const char *validity; /* NULL if there are no nulls. */
    const char *offsets;
    const char *values;
    size_t values_size;
    const hl_field *field;
    const hl_column *column;
    hl_buf constant; /* Already encoded. */
} step;

/* The most bytes that all the column's values can take. */
static size_t size_bound(const hl_column *column)
{
    size_t per_value = 1 + HL_MAX(hl_type_width(column->type), HL_AVRO_MAX_LONG_SIZE);
    size_t bound = column->length * per_value;
    if (hl_type_is_bytes(column->type) && column->length)
        bound += hl_column_offset(column, column->length) - hl_column_offset(column, 0);
    for (size_t i = 0; i < column->child_count; i++)
        bound += size_bound(&column->children[i]);
    return bound;
}

static inline char *put_copy(char *at, const void *bytes, size_t size)
{
    memcpy(at, bytes, size);
    return at + size;
}

/* `readable` bytes may be read at `bytes`. */
static inline char *put_run(char *at, const char *bytes, size_t size, size_t readable)
{
    if (size <= SHORT_COPY / 2 && readable >= SHORT_COPY / 2)
        memcpy(at, bytes, SHORT_COPY / 2);
    else if (size <= SHORT_COPY && readable >= SHORT_COPY)
        memcpy(at, bytes, SHORT_COPY);
    else if (size)
        memcpy(at, bytes, size);
    return at + size;
}

static char *put_value(char *at, const hl_field *field, const hl_column *column, size_t row);

/* A map's entry is its key and then its value, just as a struct of the two is. */
static char *put_items(char *at, const hl_field *field, const hl_column *column, size_t row)
{
    size_t start = hl_column_offset(column, row);
    size_t end = hl_column_offset(column, row + 1);
    if (end > start)
        at = hl_avro_put_long(at, (int64_t)(end - start));
    for (size_t i = start; i < end; i++)
        at = put_value(at, &field->children[0], &column->children[0], i);
    return hl_avro_put_long(at, 0);
}

static char *put_value(char *at, const hl_field *field, const hl_column *column, size_t row)
{
    bool is_null = hl_column_is_null(column, row);
    HL_ASSERT(field->nullable || !is_null);
    if (field->nullable)
        *at++ = is_null ? NULL_BRANCH : VALUE_BRANCH;
    if (is_null)
        return at;
    switch (field->type) {
    case HL_TYPE_BOOLEAN:
        *at = (char)hl_column_boolean(column, row);
        return at + 1;
    case HL_TYPE_INT:
    case HL_TYPE_DATE:
        return hl_avro_put_long(at, hl_column_int32(column, row));
    case HL_TYPE_LONG:
    case HL_TYPE_TIMESTAMP:
    case HL_TYPE_TIMESTAMP_NTZ:
        return hl_avro_put_long(at, hl_column_int64(column, row));
    case HL_TYPE_FLOAT:
        return put_copy(at, column->values.data + row * sizeof(float), sizeof(float));
    case HL_TYPE_DOUBLE:
        return put_copy(at, column->values.data + row * sizeof(double), sizeof(double));
    case HL_TYPE_DECIMAL:
        return hl_avro_put_unscaled(at, hl_column_decimal(column, row), hl_avro_decimal_size(field->precision));
    case HL_TYPE_STRING:
    case HL_TYPE_BINARY: {
        hl_view bytes = hl_column_view(column, row);
        return put_run(hl_avro_put_long(at, (int64_t)bytes.size), bytes.data, bytes.size, bytes.size);
    }
    case HL_TYPE_STRUCT:
        for (size_t i = 0; i < field->child_count; i++)
            at = put_value(at, &field->children[i], &column->children[i], row);
        return at;
    case HL_TYPE_ARRAY:
    case HL_TYPE_MAP:
        return put_items(at, field, column, row);
    }
    return at;
}

static operation operation_for(const hl_field *field)
{
    switch (field->nullable ? field->type : HL_TYPE_STRUCT) {
    case HL_TYPE_STRING:
    case HL_TYPE_BINARY:
        return PUT_BYTES;
    case HL_TYPE_INT:
    case HL_TYPE_DATE:
        return PUT_INT;
    case HL_TYPE_LONG:
    case HL_TYPE_TIMESTAMP:
    case HL_TYPE_TIMESTAMP_NTZ:
        return PUT_LONG;
    case HL_TYPE_DOUBLE:
        return PUT_DOUBLE;
    default:
        return PUT_ANY;
    }
}

/* Returns the most bytes that the step writes for all rows. */
static size_t plan_step(const hl_field *field, const hl_column *column, size_t row_count, step *out)
{
    HL_ASSERT(field->type == column->type);
    if (column->type == HL_TYPE_STRING && column->length == 1) {
        char *start = hl_buf_reserve(&out->constant, size_bound(column) + SHORT_COPY);
        out->constant.size = (size_t)(put_value(start, field, column, 0) - start);
        out->operation = PUT_CONSTANT;
        return out->constant.size * row_count;
    }
    HL_ASSERT(column->length == row_count);
    *out = (step){
        .operation = operation_for(field),
        .validity = column->null_count && field->nullable ? column->validity.data : NULL,
        .offsets = column->offsets.data,
        .values = column->values.data,
        .values_size = hl_type_is_bytes(column->type) ? hl_column_offset(column, row_count) : 0,
        .field = field,
        .column = column,
    };
    return size_bound(column);
}

static inline char *put_step(char *at, const step *s, size_t row)
{
    if (s->validity && !hl_bit_get(s->validity, row)) {
        *at = NULL_BRANCH;
        return at + 1;
    }
    switch (s->operation) {
    case PUT_CONSTANT:
        return put_run(at, s->constant.data, s->constant.size, SHORT_COPY);
    case PUT_BYTES: {
        uint32_t range[2];
        memcpy(range, s->offsets + row * sizeof range[0], sizeof range);
        size_t size = range[1] - range[0];
        *at = VALUE_BRANCH;
        return put_run(hl_avro_put_varint(at + 1, size * 2), s->values + range[0], size, s->values_size - range[0]);
    }
    case PUT_INT:
        *at = VALUE_BRANCH;
        return hl_avro_put_long(at + 1, hl_column_int32(s->column, row));
    case PUT_LONG:
        *at = VALUE_BRANCH;
        return hl_avro_put_long(at + 1, hl_column_int64(s->column, row));
    case PUT_DOUBLE:
        *at = VALUE_BRANCH;
        return put_copy(at + 1, s->values + row * sizeof(double), sizeof(double));
    case PUT_ANY:
        break;
    }
    return put_value(at, s->field, s->column, row);
}

void hl_avro_encode(const hl_field *schema, const hl_batch *rows, hl_buf *out)
{
    const size_t step_count = schema->child_count;
    const size_t row_count = rows->length;
    HL_ASSERT(step_count == rows->child_count);
    if (row_count == 0)
        return;
    step *steps = hl_alloc(step_count, sizeof *steps);
    size_t bound = row_count * sizeof(uint32_t) + SHORT_COPY;
    for (size_t i = 0; i < step_count; i++)
        bound += plan_step(&schema->children[i], &rows->children[i], row_count, &steps[i]);

    char *at = hl_buf_reserve(out, bound);
    for (size_t row = 0; row < row_count; row++) {
        char *record = at + sizeof(uint32_t);
        at = record;
        for (size_t i = 0; i < step_count; i++)
            at = put_step(at, &steps[i], row);
        uint32_t size = __builtin_bswap32((uint32_t)(at - record));
        memcpy(record - sizeof size, &size, sizeof size);
    }
    out->size = (size_t)(at - out->data);

    for (size_t i = 0; i < step_count; i++)
        hl_buf_free(&steps[i].constant);
    free(steps);
}
