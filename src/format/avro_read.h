#ifndef HL_FORMAT_AVRO_READ_H
#define HL_FORMAT_AVRO_READ_H

/* Avro values of any type into columns. A value that cannot be right fails its cursor, after which the column can only
 * be emptied or freed. Private to the room. */

#include "format/avro_type.h"
#include "format/avro_wire.h"

/* So many records fit the first-level cache, and their nulls one word. */
enum {
    HL_AVRO_GROUP = 64
};

/* What 32-bit offsets can safely reach. */
#define HL_AVRO_MAX_COLUMN_BYTES ((size_t)1 << 30)

/* Records that are read side by side, one field of them all at a time. The loops are then free of dispatch, and the
 * processor overlaps their turns, since no record waits for another's lengths. */
typedef struct hl_avro_group {
    hl_cursor records[HL_AVRO_GROUP];
    size_t count;
    size_t bytes; /* Of all the records. */
    size_t empty_items_allowed;
} hl_avro_group;

/* These take the next value of every record. `column` is for hl_avro_type_to_field of `type`, and holds whole groups.
 */
void hl_avro_group_read(hl_avro_group *group, const hl_avro_type *type, hl_column *column);
void hl_avro_group_skip(hl_avro_group *group, const hl_avro_type *type);

/* Takes one value. */
void hl_avro_read(hl_cursor *in, const hl_avro_type *type, hl_column *column, size_t *empty_items_allowed);

#endif
