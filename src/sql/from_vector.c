#include "sql/from_vector.h"

#include <inttypes.h>

#include "base/calendar.h"
#include "columns/value_text.h"

static hl_int128 integer_at(duck_type_id storage, const void *data, size_t row)
{
    hl_int128 wide;
    switch (storage) {
    case DUCK_TINYINT:
        return ((const int8_t *)data)[row];
    case DUCK_SMALLINT:
        return ((const int16_t *)data)[row];
    case DUCK_INTEGER:
        return ((const int32_t *)data)[row];
    case DUCK_BIGINT:
        return ((const int64_t *)data)[row];
    case DUCK_UTINYINT:
        return ((const uint8_t *)data)[row];
    case DUCK_USMALLINT:
        return ((const uint16_t *)data)[row];
    case DUCK_UINTEGER:
        return ((const uint32_t *)data)[row];
    case DUCK_UBIGINT:
        return ((const uint64_t *)data)[row];
    default:
        HL_ASSERT(storage == DUCK_HUGEINT);
        memcpy(&wide, (const char *)data + row * sizeof wide, sizeof wide);
        return wide;
    }
}

static bool is_infinite(int64_t timestamp)
{
    return timestamp == INT64_MAX || timestamp == -INT64_MAX;
}

static void print_nanosecond_timestamp(int64_t nanos, hl_buf *out)
{
    if (is_infinite(nanos)) {
        hl_buf_append_text(out, nanos < 0 ? "-infinity" : "infinity");
        return;
    }
    hl_print_timestamp(hl_floor_div(nanos, 1000), out);
    hl_buf_printf(out, "%03d", (int)((nanos % 1000 + 1000) % 1000));
}

static void print_uuid(duck_uint128 bits, hl_buf *out)
{
    uint64_t high = bits.high ^ (UINT64_C(1) << 63); /* Stored flipped, to sort as a signed number. */
    hl_buf_printf(out, "%08" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%012" PRIx64, high >> 32,
                  (high >> 16) & 0xffff, high & 0xffff, bits.low >> 48, bits.low & 0xffffffffffff);
}

/* Three bytes of sign and length, then the magnitude; all inverted if it is negative. */
static duck_value *bignum_value(hl_view stored)
{
    bool is_negative = !(stored.data[0] & 0x80);
    hl_buf magnitude = {0};
    for (size_t i = 3; i < stored.size; i++)
        hl_buf_append_byte(&magnitude, is_negative ? ~stored.data[i] : stored.data[i]);
    duck_value *value = hl_duck.create_bignum((duck_bignum){magnitude.data, magnitude.size, is_negative});
    hl_buf_free(&magnitude);
    return value;
}

/* For the rare types that DuckDB itself is left to spell. */
static duck_value *value_at(duck_type_id type, const void *data, size_t row)
{
    switch (type) {
    case DUCK_TIME:
        return hl_duck.create_time(((const duck_time *)data)[row]);
    case DUCK_TIME_NS:
        return hl_duck.create_time_ns(((const duck_time *)data)[row]);
    case DUCK_TIME_TZ:
        return hl_duck.create_time_tz_value(((const duck_time *)data)[row]);
    case DUCK_INTERVAL:
        return hl_duck.create_interval(((const duck_interval *)data)[row]);
    case DUCK_UHUGEINT:
        return hl_duck.create_uhugeint(((const duck_uint128 *)data)[row]);
    default:
        break;
    }
    hl_view stored = hl_duck_string_view((const duck_string *)data + row);
    return type == DUCK_BIT ? hl_duck.create_bit((duck_bits){stored.data, stored.size}) : bignum_value(stored);
}

static void print_as_text(const hl_vector_layout *layout, const void *data, size_t row, hl_buf *out)
{
    if (layout->type == DUCK_ENUM) {
        hl_buf_append_text(out, layout->enum_values.items[(size_t)integer_at(layout->storage, data, row)]);
    } else if (layout->type == DUCK_UUID) {
        print_uuid(((const duck_uint128 *)data)[row], out);
    } else if (layout->type == DUCK_TIMESTAMP_NS) {
        print_nanosecond_timestamp(((const int64_t *)data)[row], out);
    } else {
        duck_value *value = value_at(layout->type, data, row);
        char *text = hl_duck.get_varchar(value);
        hl_buf_append_text(out, text);
        hl_duck.free(text);
        hl_duck.destroy_value(&value);
    }
}

static hl_status too_large(hl_error *err)
{
    return hl_fail(err, HL_UNSUPPORTED, "its values are too large: more than 2 GiB in a few rows");
}

static hl_status append_bytes(hl_column *column, const hl_vector_layout *layout, const void *data, size_t start,
                              size_t end, hl_error *err)
{
    bool is_stored_as_is = layout->type == DUCK_VARCHAR || layout->type == DUCK_BLOB;
    for (size_t row = start; row < end; row++) {
        if (is_stored_as_is)
            hl_buf_append_view(&column->values, hl_duck_string_view((const duck_string *)data + row));
        else
            print_as_text(layout, data, row, &column->values);
        if (column->values.size > INT32_MAX)
            return too_large(err);
        hl_column_end_bytes(column);
    }
    return HL_OK;
}

static hl_status append_coarse_timestamps(hl_column *column, int64_t micros_per_tick, const int64_t *ticks,
                                          size_t count, hl_error *err)
{
    for (size_t i = 0; i < count; i++) {
        int64_t micros = ticks[i];
        if (!is_infinite(micros) && __builtin_mul_overflow(ticks[i], micros_per_tick, &micros))
            return hl_fail(err, HL_BAD_INPUT, "a timestamp is too far from 1970 to be counted in microseconds");
        hl_column_append_int64(column, micros);
    }
    return HL_OK;
}

static hl_status append_widened(hl_column *column, duck_type_id storage, const void *data, size_t start, size_t end,
                                hl_error *err)
{
    const hl_int128 ten_to_19 = UINT64_C(10000000000000000000);
    const hl_int128 limit = ten_to_19 * ten_to_19;
    for (size_t row = start; row < end; row++) {
        hl_int128 value = integer_at(storage, data, row);
        if (value >= limit || value <= -limit)
            return hl_fail(err, HL_UNSUPPORTED, "a number has more than 38 digits; cast it to VARCHAR");
        if (column->type == HL_TYPE_INT)
            hl_column_append_int32(column, (int32_t)value);
        else if (column->type == HL_TYPE_LONG)
            hl_column_append_int64(column, (int64_t)value);
        else
            hl_column_append_decimal(column, value);
    }
    return HL_OK;
}

static void end_rows(hl_column *column, size_t count)
{
    if (!column->null_count)
        column->length += count;
    else
        for (size_t i = 0; i < count; i++)
            hl_column_end_row(column);
}

static hl_status append_members(hl_column *column, const hl_vector_layout *layout, duck_vector *vector, size_t start,
                                size_t count, hl_error *err)
{
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < layout->child_count; i++) {
        duck_vector *member = hl_duck.struct_vector_get_child(vector, i + (layout->type == DUCK_UNION));
        status = hl_column_append_vector(&column->children[i], &layout->children[i], member, start, count, err);
    }
    end_rows(column, count);
    return status;
}

static hl_status append_elements(hl_column *column, const hl_vector_layout *layout, duck_vector *vector, size_t start,
                                 size_t end, hl_error *err)
{
    bool is_array = layout->type == DUCK_ARRAY;
    duck_vector *elements = is_array ? hl_duck.array_vector_get_child(vector) : hl_duck.list_vector_get_child(vector);
    const duck_list *lists = is_array ? NULL : hl_duck.vector_get_data(vector);
    for (size_t row = start; row < end; row++) {
        duck_list list = is_array ? (duck_list){row * layout->array_size, layout->array_size} : lists[row];
        if (column->children->length + list.length > INT32_MAX)
            return too_large(err);
        hl_status status =
            hl_column_append_vector(column->children, layout->children, elements, list.offset, list.length, err);
        if (status != HL_OK)
            return status;
        hl_column_end_elements(column);
    }
    return HL_OK;
}

/* Rows of which none is null. */
static hl_status append_values(hl_column *column, const hl_vector_layout *layout, duck_vector *vector, size_t start,
                               size_t end, hl_error *err)
{
    if (column->type == HL_TYPE_STRUCT)
        return append_members(column, layout, vector, start, end - start, err);
    if (hl_type_is_repeated(column->type))
        return append_elements(column, layout, vector, start, end, err);

    const void *data = hl_duck.vector_get_data(vector);
    size_t width = hl_type_width(column->type);
    switch (layout->type) {
    case DUCK_BOOLEAN:
        for (size_t row = start; row < end; row++)
            hl_column_append_boolean(column, ((const uint8_t *)data)[row]);
        return HL_OK;
    case DUCK_INTEGER:
    case DUCK_BIGINT:
    case DUCK_FLOAT:
    case DUCK_DOUBLE:
    case DUCK_DATE:
    case DUCK_TIMESTAMP:
    case DUCK_TIMESTAMP_TZ:
        hl_buf_append(&column->values, (const char *)data + start * width, (end - start) * width);
        end_rows(column, end - start);
        return HL_OK;
    case DUCK_TIMESTAMP_S:
    case DUCK_TIMESTAMP_MS:
        return append_coarse_timestamps(column, layout->type == DUCK_TIMESTAMP_S ? HL_MICROS_PER_SECOND : 1000,
                                        (const int64_t *)data + start, end - start, err);
    case DUCK_SQLNULL:
        hl_column_append_nulls(column, end - start);
        return HL_OK;
    default:
        return hl_type_is_bytes(column->type) ? append_bytes(column, layout, data, start, end, err)
                                              : append_widened(column, layout->storage, data, start, end, err);
    }
}

hl_status hl_column_append_vector(hl_column *column, const hl_vector_layout *layout, duck_vector *vector, size_t start,
                                  size_t count, hl_error *err)
{
    const uint64_t *validity = hl_duck.vector_get_validity(vector);
    hl_status status = HL_OK;
    for (size_t row = start, end = start + count; status == HL_OK && row < end;) {
        size_t run_end = validity ? row : end;
        while (run_end < end && hl_bit_get(validity, run_end))
            run_end++;
        if (run_end > row) {
            status = append_values(column, layout, vector, row, run_end, err);
            row = run_end;
        } else {
            hl_column_append_null(column);
            row++;
        }
    }
    return status;
}
