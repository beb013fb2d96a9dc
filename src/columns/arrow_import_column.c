#include "columns/arrow_layout.h"

/* The rows of one array that are being imported. */
typedef struct slice {
    struct ArrowArray *array;
    const struct ArrowSchema *schema;
    hl_arrow_layout layout;
    size_t start; /* In the buffers, so it includes the array's own offset. */
    size_t length;
} slice;

static hl_status import_rows(struct ArrowArray *array, const struct ArrowSchema *schema, size_t start, size_t length,
                             hl_column *out, hl_error *err);

static hl_status refuse(const slice *rows, const char *reason, hl_error *err)
{
    return hl_fail(err, HL_BAD_INPUT, "field %s: %s", hl_arrow_name(rows->schema), reason);
}

static hl_status refuse_size(const slice *rows, hl_error *err)
{
    return refuse(rows, "one batch holds more than 2 GiB of it", err);
}

static hl_buf borrow(const void *buffer, size_t start, size_t size)
{
    return (hl_buf){.data = size ? (char *)buffer + start : (char *)"", .size = size};
}

static hl_buf copy_bits(const void *bits, size_t start, size_t count)
{
    hl_buf copy = {0};
    hl_buf_reserve(&copy, count / 8 + 1);
    size_t done = start % 8 == 0 ? count / 8 * 8 : 0;
    if (done)
        hl_buf_append(&copy, (const char *)bits + start / 8, done / 8);
    for (; done < count; done++)
        hl_bit_append(&copy, done, hl_bit_get(bits, start + done));
    return copy;
}

static void import_validity(const slice *rows, hl_column *out)
{
    if (rows->array->null_count == 0 || !rows->array->buffers[0])
        return;
    out->validity = copy_bits(rows->array->buffers[0], rows->start, rows->length);
    out->null_count = rows->length;
    for (size_t i = 0; i < out->validity.size; i++)
        out->null_count -= (size_t)__builtin_popcount((uint8_t)out->validity.data[i]);
    if (!out->null_count)
        hl_buf_free(&out->validity);
}

/* A value or offset. Of a 256-bit decimal it gives the low half, which holds all 38 digits. */
static hl_int128 integer_at(const slice *rows, size_t row)
{
    size_t width = rows->layout.width;
    const char *at = (const char *)rows->array->buffers[1] + (rows->start + row) * width;
    hl_int128 value = !rows->layout.is_unsigned && (at[width - 1] & 0x80) ? -1 : 0;
    memcpy(&value, at, HL_MIN(width, sizeof value));
    return value;
}

static hl_status import_numbers(const slice *rows, hl_column *out, hl_error *err)
{
    const hl_arrow_layout *layout = &rows->layout;
    size_t width = hl_type_width(out->type);
    if (layout->width == width && !layout->multiplier && !layout->divisor) {
        out->values = borrow(rows->array->buffers[1], rows->start * width, rows->length * width);
        return HL_OK;
    }
    char *to = hl_buf_extend(&out->values, rows->length * width);
    for (size_t row = 0; row < rows->length; row++) {
        hl_int128 value = hl_column_is_null(out, row) ? 0 : integer_at(rows, row);
        if (layout->multiplier)
            value *= layout->multiplier;
        if (layout->divisor) {
            if ((int64_t)value % layout->divisor)
                return refuse(rows,
                              out->type == HL_TYPE_DATE ? "a date has a time of day"
                                                        : "a timestamp has nanoseconds, but Hudi keeps microseconds",
                              err);
            value = (int64_t)value / layout->divisor;
        }
        if ((width == 4 && value != (int32_t)value) || (width == 8 && value != (int64_t)value))
            return refuse(rows, "a date or timestamp is too far from 1970", err);
        memcpy(to + row * width, &value, width);
    }
    return HL_OK;
}

/* Where a row's bytes or elements start; `row` may be the length. */
static size_t start_of(const slice *rows, size_t row)
{
    if (rows->layout.shape == HL_ARROW_FIXED_SIZE)
        return (rows->start + row) * rows->layout.width;
    return rows->length ? (size_t)integer_at(rows, row) : 0;
}

static hl_status import_runs(const slice *rows, hl_column *out, hl_error *err)
{
    size_t first = start_of(rows, 0);
    size_t size = start_of(rows, rows->length) - first;
    if (size > INT32_MAX)
        return refuse_size(rows, err);
    bool has_offsets = rows->layout.shape == HL_ARROW_OFFSETS;
    size_t offsets_size = (rows->length + 1) * sizeof(int32_t);
    if (has_offsets && rows->layout.width == sizeof(int32_t) && first == 0 && rows->length) {
        out->offsets = borrow(rows->array->buffers[1], rows->start * sizeof(int32_t), offsets_size);
    } else {
        hl_buf_reserve(&out->offsets, offsets_size);
        for (size_t row = 0; row <= rows->length; row++)
            hl_column_append_offset(out, start_of(rows, row) - first);
    }
    if (hl_type_is_bytes(out->type)) {
        out->values = borrow(rows->array->buffers[has_offsets ? 2 : 1], first, size);
        return HL_OK;
    }
    hl_buf_reserve(&out->offsets, 0); /* Makes them its own: an array whose child was moved must be released. */
    out->children = hl_new(hl_column);
    out->child_count = 1;
    return import_rows(rows->array->children[0], rows->schema->children[0], first, size, out->children, err);
}

static hl_status import_views(const slice *rows, hl_column *out, hl_error *err)
{
    enum {
        INLINE_BYTES = 12
    };
    hl_buf_reserve(&out->values, 0);
    hl_column_append_offset(out, 0);
    for (size_t row = 0; row < rows->length; row++) {
        struct {
            uint32_t size, prefix, buffer, offset;
        } view;
        const char *at = (const char *)rows->array->buffers[1] + (rows->start + row) * sizeof view;
        memcpy(&view, at, sizeof view);
        size_t size = hl_column_is_null(out, row) ? 0 : view.size;
        if (out->values.size + size > INT32_MAX)
            return refuse_size(rows, err);
        if (size <= INLINE_BYTES)
            hl_buf_append(&out->values, at + sizeof view.size, size);
        else
            hl_buf_append(&out->values, (const char *)rows->array->buffers[2 + view.buffer] + view.offset, size);
        hl_column_append_offset(out, out->values.size);
    }
    return HL_OK;
}

static hl_status import_struct(const slice *rows, hl_column *out, hl_error *err)
{
    out->child_count = (size_t)rows->array->n_children;
    out->children = out->child_count ? hl_alloc(out->child_count, sizeof *out->children) : NULL;
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < out->child_count; i++)
        status = import_rows(rows->array->children[i], rows->schema->children[i], rows->start, rows->length,
                             &out->children[i], err);
    return status;
}

static hl_status import_dictionary(const slice *rows, hl_column *out, hl_error *err)
{
    struct ArrowArray *dictionary = rows->array->dictionary;
    hl_column values = {0};
    hl_column indices = {0};
    import_validity(rows, &indices);
    hl_status status = import_rows(dictionary, rows->schema->dictionary, 0, (size_t)dictionary->length, &values, err);
    if (status == HL_OK)
        *out = hl_column_make_like(&values);
    size_t largest_entry = hl_column_bytes(&values);
    for (size_t row = 0; status == HL_OK && row < rows->length; row++) {
        size_t index = (size_t)integer_at(rows, row);
        if (hl_column_is_null(&indices, row))
            hl_column_append_null(out);
        else if (index >= values.length)
            status = refuse(rows, "an index lies outside its dictionary", err);
        else if (hl_column_bytes(out) + largest_entry > INT32_MAX)
            status = refuse_size(rows, err);
        else
            hl_column_append_range(out, &values, index, 1);
    }
    hl_column_free(&indices);
    hl_column_free(&values);
    return status;
}

/* Moves the array into `out` if that borrows from it. Only columns without children do. */
static void keep_if_borrowed(struct ArrowArray *array, hl_column *out)
{
    if (out->values.data && !out->values.capacity) {
        out->imported = hl_new(struct ArrowArray);
        *out->imported = *array;
        array->release = NULL;
    }
}

static hl_status import_rows(struct ArrowArray *array, const struct ArrowSchema *schema, size_t start, size_t length,
                             hl_column *out, hl_error *err)
{
    slice rows = {.array = array, .schema = schema, .start = (size_t)array->offset + start, .length = length};
    hl_status status = hl_arrow_layout_of(schema, &rows.layout, err);
    if (status != HL_OK)
        return status;
    if (start + length > (size_t)array->length || array->n_children != schema->n_children ||
        !array->dictionary != !schema->dictionary)
        return refuse(&rows, "the array does not fit its parent or its schema", err);
    if (schema->dictionary)
        return import_dictionary(&rows, out, err);
    if (rows.layout.shape == HL_ARROW_NULLS) {
        *out = hl_column_of(rows.layout.type);
        hl_column_append_nulls(out, length);
        return HL_OK;
    }

    *out = (hl_column){.type = rows.layout.type, .length = length};
    import_validity(&rows, out);
    if (rows.layout.shape == HL_ARROW_BITS)
        out->values = copy_bits(array->buffers[1], rows.start, length);
    else if (rows.layout.shape == HL_ARROW_NUMBERS)
        status = import_numbers(&rows, out, err);
    else if (rows.layout.shape == HL_ARROW_VIEWS)
        status = import_views(&rows, out, err);
    else if (rows.layout.shape == HL_ARROW_STRUCT)
        status = import_struct(&rows, out, err);
    else
        status = import_runs(&rows, out, err);
    keep_if_borrowed(array, out);
    return status;
}

hl_status hl_column_import(struct ArrowArray *array, const struct ArrowSchema *schema, hl_column *out, hl_error *err)
{
    *out = (hl_column){0};
    hl_status status = import_rows(array, schema, 0, (size_t)array->length, out, err);
    if (array->release)
        array->release(array);
    if (status != HL_OK)
        hl_column_free(out);
    return status;
}
