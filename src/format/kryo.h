#ifndef HL_FORMAT_KRYO_H
#define HL_FORMAT_KRYO_H

/* Deletes as Hudi wrote them before 0.14: an array of Java objects, serialised by Kryo 4. Private to the room.
 *
 * An object is a class tag, a reference tag, and its fields in the order of their names. A field of a final class has
 * no class tag, and a boxed number has no reference tag. */

#include "format/log.h"

#define HL_KRYO_KEY_CLASS "org.apache.hudi.common.model.HoodieKey"
#define HL_KRYO_DELETE_CLASS "org.apache.hudi.common.model.DeleteRecord"

/* Class tags. */
enum {
    HL_KRYO_NULL = 0,
    HL_KRYO_NAMED = 1, /* A number follows, and on the number's first use the name of the class. */
    HL_KRYO_INT = 2,
    HL_KRYO_STRING = 3,
    HL_KRYO_FLOAT = 4,
    HL_KRYO_BOOLEAN = 5,
    HL_KRYO_LONG = 9,
    HL_KRYO_DOUBLE = 10,
    HL_KRYO_AVRO_UTF8 = 12, /* As Hudi 0.12 registers it. */
};

/* Reference tags, beside HL_KRYO_NULL. */
enum {
    HL_KRYO_NEW = 1,
    HL_KRYO_FIRST_SEEN = 2, /* From here on: the objects so far, in the order in which they began. */
};

/* A string is ASCII with this bit set in its last byte, or else its first byte has the bit and begins a length. */
enum {
    HL_KRYO_TEXT_MARK = 0x80,
    HL_KRYO_LENGTH_GOES_ON = 0x40,
};

/* `payload` lies in `out->bytes`, where its strings are rewritten as UTF-8. */
HL_MUST_USE hl_status hl_kryo_read_deletes(hl_view payload, hl_deletes *out, hl_error *err);

/* Appends DeleteRecords without ordering values. */
void hl_kryo_append_deletes(const char *partition, const hl_column *keys, hl_buf *out);

#endif
