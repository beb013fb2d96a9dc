#ifndef HL_STREAM_MESSAGE_H
#define HL_STREAM_MESSAGE_H

#include "base/buf.h"

/* All that is known of a message besides its value. It borrows everything. */
typedef struct hl_origin {
    const char *topic; /* Or a socket's address, or a file's name. */
    int32_t partition;
    int64_t offset;       /* Or a line. */
    int64_t timestamp_ms; /* Negative if there is none. */
    hl_view key;          /* NULL data if there is none. */
} hl_origin;

#endif
