#include <utf8proc.h>

#include "base/calendar.h"
#include "format/avro_wire.h"
#include "format/kryo.h"
#include "format/log_layout.h"

/* Classes that come by name. They are numbered on from the class tags. */
enum {
    CLASS_KEY = 256,
    CLASS_DELETE,
    CLASS_KEY_ARRAY,
    CLASS_DELETE_ARRAY,
    CLASS_BIG_DECIMAL,
    CLASS_LOCAL_DATE,
    CLASS_TIMESTAMP,
    CLASS_UNKNOWN,
};

static const char *const class_names[] = {
    HL_KRYO_KEY_CLASS,      HL_KRYO_DELETE_CLASS,  "[L" HL_KRYO_KEY_CLASS ";", "[L" HL_KRYO_DELETE_CLASS ";",
    "java.math.BigDecimal", "java.time.LocalDate", "java.sql.Timestamp",
};

/* What a later reference needs of an object. */
typedef struct object {
    int class;
    hl_view key;     /* Of a HoodieKey or a DeleteRecord. */
    hl_scalar value; /* Of a DeleteRecord, or of an object that is a value. */
} object;

typedef struct reader {
    hl_cursor in;
    hl_buf *bytes; /* What `in` reads, to write to. */
    HL_VEC(int) named_classes;
    HL_VEC(object) seen;
    hl_view last_class_name;
    bool met_unknown_class;
} reader;

static char *writable_position(const reader *r)
{
    return r->bytes->data + (r->in.at - r->bytes->data);
}

/* Kryo encodes each UTF-16 unit as if it were a character. */
static int32_t read_unit(hl_cursor *in)
{
    int32_t unit = hl_cursor_byte(in);
    if (unit < 0x80)
        return unit;
    if (unit < 0xc0 || unit >= 0xf0)
        hl_cursor_fail(in);
    bool has_three_bytes = unit >= 0xe0;
    unit = (unit & 0x1f) << 6 | (hl_cursor_byte(in) & 0x3f);
    return has_three_bytes ? unit << 6 | (hl_cursor_byte(in) & 0x3f) : unit;
}

/* UTF-8 is never the longer of the two, so it can be written over what has been read. */
static hl_view read_units(reader *r, uint64_t count)
{
    char *start = writable_position(r);
    char *end = start;
    for (; count && !r->in.failed; count--) {
        int32_t character = read_unit(&r->in);
        hl_cursor ahead = r->in;
        int32_t next = count > 1 && character >> 10 == 0xd800 >> 10 ? read_unit(&ahead) : 0;
        if (next >> 10 == 0xdc00 >> 10) {
            character = 0x10000 + ((character & 0x3ff) << 10 | (next & 0x3ff));
            r->in = ahead;
            count--;
        } else if (character >> 11 == 0xd800 >> 11) {
            character = '?'; /* What Java stores in a data file for half a pair. */
        }
        if (!r->in.failed)
            end += utf8proc_encode_char(character, (utf8proc_uint8_t *)end);
    }
    return hl_view_at(start, (size_t)(end - start));
}

static hl_view read_string(reader *r)
{
    hl_cursor *in = &r->in;
    char *start = writable_position(r);
    uint8_t byte = hl_cursor_byte(in);
    if (byte & HL_KRYO_TEXT_MARK) {
        uint64_t count_plus_one = byte & (HL_KRYO_LENGTH_GOES_ON - 1);
        if (byte & HL_KRYO_LENGTH_GOES_ON)
            count_plus_one |= hl_cursor_varint(in) << 6;
        return read_units(r, count_plus_one - 1);
    }
    while (!(byte & HL_KRYO_TEXT_MARK) && !in->failed)
        byte = hl_cursor_byte(in);
    if (in->failed)
        return hl_view_of("");
    size_t size = (size_t)(in->at - start);
    start[size - 1] = (char)(byte - HL_KRYO_TEXT_MARK);
    return hl_view_at(start, size);
}

static int read_class(reader *r)
{
    uint64_t tag = hl_cursor_varint(&r->in);
    if (tag != HL_KRYO_NAMED)
        return tag < CLASS_KEY ? (int)tag : CLASS_UNKNOWN;
    uint64_t number = hl_cursor_varint(&r->in);
    if (number < r->named_classes.count)
        return r->named_classes.items[number];
    if (number > r->named_classes.count)
        hl_cursor_fail(&r->in);
    hl_view name = read_string(r);
    int class = CLASS_KEY;
    while (class < CLASS_UNKNOWN && !hl_view_equal(name, hl_view_of(class_names[class - CLASS_KEY])))
        class++;
    if (class == CLASS_UNKNOWN)
        r->last_class_name = name;
    hl_vec_push(&r->named_classes, class);
    return class;
}

static hl_scalar read_big_decimal(hl_cursor *in)
{
    hl_scalar value = {.type = HL_TYPE_DECIMAL};
    value.integer = hl_avro_read_unscaled(in, hl_cursor_varint(in) - 1);
    int32_t scale = hl_avro_read_int(in);
    value.scale = HL_MAX(scale, 0);
    if (scale < -HL_MAX_DECIMAL_PRECISION || scale > HL_MAX_DECIMAL_PRECISION ||
        !hl_decimal_rescale(&value.integer, scale, value.scale))
        hl_cursor_fail(in);
    return value;
}

static hl_scalar read_local_date(hl_cursor *in)
{
    const uint64_t max_year = 999999;
    uint64_t year = hl_cursor_varint(in);
    hl_civil_time date = {.year = (int)HL_MIN(year, max_year)};
    date.month = hl_cursor_byte(in);
    date.day = hl_cursor_byte(in);
    if (year > max_year || !hl_civil_is_valid(&date))
        hl_cursor_fail(in);
    return (hl_scalar){.type = HL_TYPE_DATE, .integer = in->failed ? 0 : hl_civil_to_days(&date)};
}

static hl_scalar read_timestamp(hl_cursor *in)
{
    int64_t micros;
    if (__builtin_mul_overflow((int64_t)hl_cursor_varint(in), 1000, &micros))
        hl_cursor_fail(in);
    return (hl_scalar){.type = HL_TYPE_TIMESTAMP, .integer = micros};
}

/* False if `class` is not that of a boxed primitive. */
static bool read_boxed(hl_cursor *in, int class, hl_scalar *out)
{
    union {
        uint32_t bits32;
        uint64_t bits64;
        float real32;
        double real64;
    } number;
    switch (class) {
    case HL_KRYO_NULL:
        *out = (hl_scalar){.is_null = true};
        return true;
    case HL_KRYO_BOOLEAN:
        *out = (hl_scalar){.type = HL_TYPE_BOOLEAN, .integer = hl_avro_read_boolean(in)};
        return true;
    case HL_KRYO_INT:
        *out = (hl_scalar){.type = HL_TYPE_INT, .integer = hl_avro_read_int(in)};
        return true;
    case HL_KRYO_LONG: {
        /* Unlike Avro's, a ninth byte is the last, and all its bits count. */
        uint64_t zigzag = 0;
        uint8_t byte = 0x80;
        for (unsigned shift = 0; shift <= 56 && (byte & 0x80); shift += 7) {
            byte = hl_cursor_byte(in);
            zigzag |= (uint64_t)(shift < 56 ? byte & 0x7f : byte) << shift;
        }
        *out = (hl_scalar){.type = HL_TYPE_LONG, .integer = (int64_t)((zigzag >> 1) ^ (0 - (zigzag & 1)))};
        return true;
    }
    case HL_KRYO_FLOAT:
        number.bits32 = hl_cursor_be32(in);
        *out = (hl_scalar){.type = HL_TYPE_FLOAT, .real = number.real32};
        return true;
    case HL_KRYO_DOUBLE:
        number.bits64 = hl_cursor_be64(in);
        *out = (hl_scalar){.type = HL_TYPE_DOUBLE, .real = number.real64};
        return true;
    default:
        return false;
    }
}

static object read_object(reader *r, int class);

/* An object whose class must be `class`. Only this leads to the classes with fields, so none can hold its like. */
static object read_tagged(reader *r, int class)
{
    if (read_class(r) != class)
        hl_cursor_fail(&r->in);
    object result = read_object(r, class);
    if (result.class != class)
        hl_cursor_fail(&r->in);
    return result;
}

static hl_scalar read_ordering(reader *r)
{
    hl_scalar value = {.is_null = true};
    int class = read_class(r);
    if (read_boxed(&r->in, class, &value))
        return value;
    if (class == HL_KRYO_STRING || class == HL_KRYO_AVRO_UTF8 || (class >= CLASS_BIG_DECIMAL && class < CLASS_UNKNOWN))
        return read_object(r, class).value;
    r->met_unknown_class = !r->in.failed;
    hl_cursor_fail(&r->in);
    return value;
}

static object read_fields(reader *r, int class)
{
    object result = {.class = class, .value.is_null = true};
    if (class == HL_KRYO_STRING) {
        result.value = (hl_scalar){.type = HL_TYPE_STRING, .bytes = read_string(r)};
    } else if (class == HL_KRYO_AVRO_UTF8) {
        hl_view bytes = hl_cursor_bytes(&r->in, hl_cursor_varint(&r->in) - 1);
        result.value = (hl_scalar){.type = HL_TYPE_STRING, .bytes = bytes};
    } else if (class == CLASS_BIG_DECIMAL) {
        result.value = read_big_decimal(&r->in);
    } else if (class == CLASS_LOCAL_DATE) {
        result.value = read_local_date(&r->in);
    } else if (class == CLASS_TIMESTAMP) {
        result.value = read_timestamp(&r->in);
    } else if (class == CLASS_KEY) {
        (void)read_object(r, HL_KRYO_STRING); /* The partition. */
        hl_scalar key = read_object(r, HL_KRYO_STRING).value;
        if (key.is_null)
            hl_cursor_fail(&r->in);
        result.key = key.bytes;
    } else if (class == CLASS_DELETE) {
        result.key = read_tagged(r, CLASS_KEY).key;
        result.value = read_ordering(r);
    }
    return result;
}

/* From its reference tag on. */
static object read_object(reader *r, int class)
{
    const object null = {.class = HL_KRYO_NULL, .value.is_null = true};
    uint64_t tag = hl_cursor_varint(&r->in);
    if (tag == HL_KRYO_NULL)
        return null;
    if (tag == HL_KRYO_NEW) {
        size_t index = r->seen.count;
        hl_vec_push(&r->seen, null);
        object result = read_fields(r, class);
        r->seen.items[index] = result;
        return result;
    }
    uint64_t index = tag - HL_KRYO_FIRST_SEEN;
    if (index < r->seen.count && r->seen.items[index].class == class)
        return r->seen.items[index];
    hl_cursor_fail(&r->in);
    return null;
}

static void read_array(reader *r, hl_deletes *out)
{
    int array_class = read_class(r);
    if (array_class != CLASS_KEY_ARRAY && array_class != CLASS_DELETE_ARRAY)
        hl_cursor_fail(&r->in);
    if (read_object(r, array_class).class != array_class)
        hl_cursor_fail(&r->in);
    for (uint64_t count = hl_cursor_varint(&r->in) - 1; count && !r->in.failed; count--) {
        object entry = read_tagged(r, array_class == CLASS_KEY_ARRAY ? CLASS_KEY : CLASS_DELETE);
        if (r->in.failed)
            break;
        hl_vec_push(&out->values, entry.value);
        hl_deletes_add(out, entry.key, out->values.count - 1);
    }
}

hl_status hl_kryo_read_deletes(hl_view payload, hl_deletes *out, hl_error *err)
{
    reader r = {.in = hl_cursor_over(payload), .bytes = &out->bytes, .last_class_name = hl_view_of("without a name")};
    read_array(&r, out);
    hl_vec_free(&r.named_classes);
    hl_vec_free(&r.seen);
    if (r.met_unknown_class)
        return hl_fail(err, HL_UNSUPPORTED, "a delete's ordering value is of a Java class that cannot be read (%.*s)",
                       HL_VIEW_ARGS(r.last_class_name));
    if (r.in.failed || r.in.left)
        return hl_fail(err, HL_CORRUPT, "its deletes are damaged after the first %zu", out->entries.count);
    return HL_OK;
}
