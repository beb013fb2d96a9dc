#ifndef HL_FORMAT_LOG_LAYOUT_H
#define HL_FORMAT_LOG_LAYOUT_H

/* The numbers that the readers and writers of log blocks share. Private to the room.
 *
 * A block is: the magic; its length after that length (64 bits); the format's version and the block's type (32 each);
 * the header; the content's length (64) and the content; a footer like the header; and its length before this last
 * length (64). All are big-endian. */

#include <inttypes.h>

#include "format/log.h"

#define HL_LOG_MAGIC "#HUDI#"

enum {
    HL_LOG_MAGIC_SIZE = sizeof HL_LOG_MAGIC - 1,
    HL_LOG_FORMAT_VERSION = 1,
};

/* The first number in a block's content. Avro data blocks are laid out alike in all three. */
typedef enum hl_content_version {
    HL_CONTENT_KRYO_KEYS = 1,
    HL_CONTENT_KRYO_DELETES = 2,
    HL_CONTENT_AVRO = 3,
} hl_content_version;

/* The branches of a delete entry's ordering value. Each is a record of one field, which adds no bytes. */
typedef enum hl_wrapper {
    HL_WRAPPER_NULL,
    HL_WRAPPER_BOOLEAN,
    HL_WRAPPER_INT,
    HL_WRAPPER_LONG,
    HL_WRAPPER_FLOAT,
    HL_WRAPPER_DOUBLE,
    HL_WRAPPER_BYTES,
    HL_WRAPPER_STRING,
    HL_WRAPPER_DATE,
    HL_WRAPPER_DECIMAL,
    HL_WRAPPER_TIME,
    HL_WRAPPER_TIMESTAMP,
    HL_WRAPPER_ARRAY, /* Within the array, this number stands for another kind of date. */
    HL_WRAPPER_COUNT,
} hl_wrapper;

enum {
    HL_WRAPPER_DECIMAL_SCALE = 15
};

/* Names the file and the block in `err`, unless `status` is HL_OK. */
static inline hl_status hl_log_locate_error(hl_status status, const hl_input *file, uint64_t offset, hl_error *err)
{
    if (status != HL_OK)
        hl_error_add_context(err, "log block at byte %" PRIu64 " of %s", offset, file->location);
    return status;
}

/* Adds an entry whose ordering values are those from `first_value` on. */
static inline void hl_deletes_add(hl_deletes *deletes, hl_view key, size_t first_value)
{
    if (deletes->values.count == first_value + 1) {
        const hl_scalar *value = &deletes->values.items[first_value];
        if (value->is_null || (value->type == HL_TYPE_INT && value->integer == 0))
            deletes->values.count--;
    }
    hl_vec_push(&deletes->entries, (hl_delete_entry){key, first_value, deletes->values.count - first_value});
}

#endif
