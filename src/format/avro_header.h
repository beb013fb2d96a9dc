#ifndef HL_FORMAT_AVRO_HEADER_H
#define HL_FORMAT_AVRO_HEADER_H

/* The start of an object container file. Private to the room. */

#include "base/cursor.h"

typedef struct hl_avro_header {
    hl_view schema;
    hl_view codec;
    hl_view sync;
} hl_avro_header;

/* HL_CORRUPT for another kind of file. One that is cut short fails the cursor. */
HL_MUST_USE hl_status hl_avro_header_read(hl_cursor *in, hl_avro_header *out, hl_error *err);

#endif
