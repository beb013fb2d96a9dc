/* Bare Avro records to and from plain JSON values. */

#include <math.h>

#include "format/avro.h"
#include "format/avro_type.h"
#include "format/avro_wire.h"

typedef struct value_reader {
    hl_cursor in;
    size_t empty_items_allowed;
} value_reader;

/* Never NULL. Once the cursor has failed, what it returns means nothing. */
static json_t *read_value(value_reader *reader, const hl_avro_type *type);

static json_t *json_of_bytes(hl_view bytes)
{
    return json_stringn_nocheck(bytes.data, bytes.size);
}

/* JSON has no such numbers, so they are spelt as Java's JSON spells them. */
static json_t *json_of_double(double value)
{
    if (isnan(value))
        return json_string("NaN");
    if (isinf(value))
        return json_string(value > 0 ? "Infinity" : "-Infinity");
    return json_real(value);
}

static json_t *read_items(value_reader *reader, const hl_avro_type *type)
{
    hl_cursor *in = &reader->in;
    const hl_avro_type *item = type->members[0].type;
    json_t *items = type->kind == HL_AVRO_MAP ? json_object() : json_array();
    for (uint64_t count; (count = hl_avro_read_item_count(in));) {
        if (item->takes_no_bytes)
            hl_avro_admit_empty_items(in, count, item->field_count, &reader->empty_items_allowed);
        for (; count && !in->failed; count--) {
            if (type->kind == HL_AVRO_MAP) {
                hl_view key = hl_avro_read_bytes(in);
                json_object_setn_new_nocheck(items, key.data, key.size, read_value(reader, item));
            } else {
                json_array_append_new(items, read_value(reader, item));
            }
        }
    }
    return items;
}

static json_t *read_record(value_reader *reader, const hl_avro_type *type)
{
    json_t *record = json_object();
    for (size_t i = 0; i < type->member_count && !reader->in.failed; i++)
        json_object_set_new_nocheck(record, type->members[i].name, read_value(reader, type->members[i].type));
    return record;
}

static json_t *read_value(value_reader *reader, const hl_avro_type *type)
{
    hl_cursor *in = &reader->in;
    switch (type->kind) {
    case HL_AVRO_NULL:
        break;
    case HL_AVRO_BOOLEAN:
        return json_boolean(hl_avro_read_boolean(in));
    case HL_AVRO_INT:
        return json_integer(hl_avro_read_int(in));
    case HL_AVRO_LONG:
        return json_integer(hl_avro_read_long(in));
    case HL_AVRO_FLOAT:
        return json_of_double(hl_avro_read_float(in));
    case HL_AVRO_DOUBLE:
        return json_of_double(hl_avro_read_double(in));
    case HL_AVRO_BYTES:
    case HL_AVRO_STRING:
        return json_of_bytes(hl_avro_read_bytes(in));
    case HL_AVRO_FIXED:
        return json_of_bytes(hl_cursor_bytes(in, type->size));
    case HL_AVRO_ENUM: {
        size_t index = hl_avro_read_index(in, json_array_size(type->symbols));
        return in->failed ? json_null() : json_incref(json_array_get(type->symbols, index));
    }
    case HL_AVRO_RECORD:
        return read_record(reader, type);
    case HL_AVRO_ARRAY:
    case HL_AVRO_MAP:
        return read_items(reader, type);
    case HL_AVRO_UNION:
        return read_value(reader, type->members[hl_avro_read_index(in, type->member_count)].type);
    }
    return json_null();
}

hl_status hl_avro_value_decode(hl_view schema_json, hl_view record, json_t **out, hl_error *err)
{
    hl_avro_schema schema;
    value_reader reader = {hl_cursor_over(record), HL_AVRO_MAX_EMPTY_ITEMS};
    *out = NULL;
    hl_status status = hl_avro_schema_load(schema_json, &schema, err);
    if (status == HL_OK)
        *out = read_value(&reader, schema.root);
    if (reader.in.failed) {
        json_decref(*out);
        *out = NULL;
        status = hl_fail(err, HL_CORRUPT, "an Avro record of %zu bytes is cut short or does not match its schema",
                         record.size);
    }
    hl_avro_schema_free(&schema);
    return status;
}

static hl_view view_of_json(const json_t *text)
{
    return hl_view_at(json_string_value(text), json_string_length(text));
}

static ptrdiff_t find_symbol(const hl_avro_type *type, const json_t *value)
{
    for (size_t i = 0; i < json_array_size(type->symbols); i++)
        if (json_equal(json_array_get(type->symbols, i), value))
            return (ptrdiff_t)i;
    return -1;
}

static bool double_of_json(const json_t *value, double *out)
{
    static const double specials[] = {NAN, INFINITY, -INFINITY};
    static const char *const spellings[] = {"NaN", "Infinity", "-Infinity"};
    for (size_t i = 0; i < HL_COUNT(specials); i++) {
        if (hl_view_equal(view_of_json(value), hl_view_of(spellings[i]))) {
            *out = specials[i];
            return true;
        }
    }
    *out = json_number_value(value);
    return json_is_number(value);
}

/* Looks at the value alone, not inside it. */
static bool fits(const hl_avro_type *type, const json_t *value)
{
    double number;
    switch (type->kind) {
    case HL_AVRO_NULL:
        return json_is_null(value);
    case HL_AVRO_BOOLEAN:
        return json_is_boolean(value);
    case HL_AVRO_INT:
        return json_is_integer(value) && json_integer_value(value) == (int32_t)json_integer_value(value);
    case HL_AVRO_LONG:
        return json_is_integer(value);
    case HL_AVRO_FLOAT:
    case HL_AVRO_DOUBLE:
        return double_of_json(value, &number);
    case HL_AVRO_BYTES:
    case HL_AVRO_STRING:
        return json_is_string(value);
    case HL_AVRO_FIXED:
        return json_is_string(value) && json_string_length(value) == type->size;
    case HL_AVRO_ENUM:
        return find_symbol(type, value) >= 0;
    case HL_AVRO_RECORD:
    case HL_AVRO_MAP:
        return json_is_object(value);
    case HL_AVRO_ARRAY:
        return json_is_array(value);
    case HL_AVRO_UNION:
        break;
    }
    return true;
}

static hl_status write_value(const hl_avro_type *type, const json_t *value, hl_buf *out, hl_error *err);

/* Takes the first branch that holds the value. One that could round it is the last resort. */
static hl_status write_union(const hl_avro_type *type, const json_t *value, hl_buf *out, hl_error *err)
{
    size_t start = out->size;
    bool was_tried = false;
    for (int may_round = 0; may_round <= 1; may_round++) {
        for (size_t i = 0; i < type->member_count; i++) {
            const hl_avro_type *branch = type->members[i].type;
            bool could_round =
                branch->kind == HL_AVRO_FLOAT || (branch->kind == HL_AVRO_DOUBLE && !json_is_real(value));
            if (could_round != may_round || !fits(branch, value))
                continue;
            hl_avro_append_long(out, (int64_t)i);
            if (write_value(branch, value, out, err) == HL_OK)
                return HL_OK;
            out->size = start;
            was_tried = true;
        }
    }
    return was_tried ? HL_BAD_INPUT : hl_fail(err, HL_BAD_INPUT, "the value fits no branch of its union");
}

static hl_status write_record(const hl_avro_type *type, const json_t *record, hl_buf *out, hl_error *err)
{
    for (size_t i = 0; i < type->member_count; i++) {
        const hl_avro_member *field = &type->members[i];
        const json_t *value = json_object_get(record, field->name);
        if (!value)
            value = field->default_value;
        if (!value && field->type->null_branch < 0)
            return hl_fail(err, HL_BAD_INPUT, "field %s is missing and has no default", field->name);
        hl_status status = write_value(field->type, value ? value : json_null(), out, err);
        if (status != HL_OK) {
            hl_error_add_context(err, "field %s", field->name);
            return status;
        }
    }
    return HL_OK;
}

static hl_status write_items(const hl_avro_type *type, const json_t *items, hl_buf *out, hl_error *err)
{
    const hl_avro_type *item = type->members[0].type;
    size_t count = json_array_size(items) + json_object_size(items);
    json_t *object = (json_t *)items; /* Jansson's iterators take no const. */
    hl_status status = HL_OK;
    if (count)
        hl_avro_append_long(out, (int64_t)count);
    for (size_t i = 0; status == HL_OK && i < json_array_size(items); i++)
        status = write_value(item, json_array_get(items, i), out, err);
    for (void *at = json_object_iter(object); status == HL_OK && at; at = json_object_iter_next(object, at)) {
        hl_avro_append_bytes(out, hl_view_at(json_object_iter_key(at), json_object_iter_key_len(at)));
        status = write_value(item, json_object_iter_value(at), out, err);
    }
    hl_avro_append_long(out, 0);
    return status;
}

static void write_real(hl_avro_kind kind, const json_t *value, hl_buf *out)
{
    double wide;
    (void)double_of_json(value, &wide);
    float narrow = (float)wide;
    if (kind == HL_AVRO_FLOAT)
        hl_buf_append(out, &narrow, sizeof narrow);
    else
        hl_buf_append(out, &wide, sizeof wide);
}

static hl_status write_value(const hl_avro_type *type, const json_t *value, hl_buf *out, hl_error *err)
{
    if (!fits(type, value))
        return hl_fail(err, HL_BAD_INPUT, "the value does not fit the Avro type %s", hl_avro_kind_name(type->kind));
    switch (type->kind) {
    case HL_AVRO_NULL:
        break;
    case HL_AVRO_BOOLEAN:
        hl_buf_append_byte(out, json_is_true(value));
        break;
    case HL_AVRO_INT:
    case HL_AVRO_LONG:
        hl_avro_append_long(out, json_integer_value(value));
        break;
    case HL_AVRO_FLOAT:
    case HL_AVRO_DOUBLE:
        write_real(type->kind, value, out);
        break;
    case HL_AVRO_BYTES:
    case HL_AVRO_STRING:
        hl_avro_append_bytes(out, view_of_json(value));
        break;
    case HL_AVRO_FIXED:
        hl_buf_append_view(out, view_of_json(value));
        break;
    case HL_AVRO_ENUM:
        hl_avro_append_long(out, find_symbol(type, value));
        break;
    case HL_AVRO_RECORD:
        return write_record(type, value, out, err);
    case HL_AVRO_ARRAY:
    case HL_AVRO_MAP:
        return write_items(type, value, out, err);
    case HL_AVRO_UNION:
        return write_union(type, value, out, err);
    }
    return HL_OK;
}

/* A schema spells each byte of a default as the character with that code. */
static json_t *bytes_of_default(hl_view text)
{
    hl_buf bytes = {0};
    for (size_t i = 0; i < text.size; i++) {
        uint8_t first = (uint8_t)text.data[i];
        hl_buf_append_byte(&bytes, first < 0x80 || i + 1 == text.size ? first : first << 6 | (text.data[++i] & 0x3f));
    }
    json_t *value = json_stringn_nocheck(hl_buf_text(&bytes), bytes.size);
    hl_buf_free(&bytes);
    return value;
}

static json_t *value_of_default(const hl_avro_type *type, json_t *given)
{
    type = hl_avro_without_null(type);
    if (json_is_string(given) && (type->kind == HL_AVRO_BYTES || type->kind == HL_AVRO_FIXED))
        return bytes_of_default(view_of_json(given));
    json_t *value = json_copy(given);
    for (size_t i = 0; type->kind == HL_AVRO_ARRAY && i < json_array_size(given); i++)
        json_array_set_new(value, i, value_of_default(type->members[0].type, json_array_get(given, i)));
    for (void *at = json_object_iter(value); type->kind == HL_AVRO_MAP && at; at = json_object_iter_next(value, at))
        json_object_iter_set_new(value, at, value_of_default(type->members[0].type, json_object_iter_value(at)));
    for (size_t i = 0; type->kind == HL_AVRO_RECORD && i < type->member_count; i++) {
        const hl_avro_member *field = &type->members[i];
        json_t *inner = json_object_get(given, field->name);
        if (inner || field->default_value)
            json_object_set_new(value, field->name,
                                value_of_default(field->type, inner ? inner : (json_t *)field->default_value));
    }
    return value;
}

bool hl_avro_default_encode(const hl_avro_member *field, hl_buf *out)
{
    if (!field->default_value)
        return false;
    hl_error ignored;
    json_t *value = value_of_default(field->type, (json_t *)field->default_value);
    bool is_written = write_value(field->type, value, out, &ignored) == HL_OK;
    json_decref(value);
    return is_written;
}

hl_status hl_avro_value_encode(hl_view schema_json, const json_t *value, hl_buf *out, hl_error *err)
{
    hl_avro_schema schema;
    size_t start = out->size;
    hl_status status = hl_avro_schema_load(schema_json, &schema, err);
    if (status == HL_OK)
        status = write_value(schema.root, value, out, err);
    if (status != HL_OK)
        out->size = start;
    hl_avro_schema_free(&schema);
    return status;
}
