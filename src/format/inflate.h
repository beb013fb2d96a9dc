#ifndef HL_FORMAT_INFLATE_H
#define HL_FORMAT_INFLATE_H

#include "base/buf.h"

typedef enum hl_deflate_framing {
    HL_DEFLATE_BARE,
    HL_DEFLATE_GZIP,
} hl_deflate_framing;

/* Appends what the stream at the start of `packed` holds. HL_CORRUPT if it is damaged, or holds more than `limit`
 * bytes. `out` grows with what really comes out, so `limit` may come from the file. */
HL_MUST_USE hl_status hl_inflate(hl_view packed, hl_deflate_framing framing, size_t limit, hl_buf *out, hl_error *err);

#endif
