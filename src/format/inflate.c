#include "format/inflate.h"

#define ZLIB_CONST
#include <zlib.h>

hl_status hl_inflate(hl_view packed, hl_deflate_framing framing, size_t limit, hl_buf *out, hl_error *err)
{
    const uInt step = 64 * HL_KIB;
    z_stream stream = {.next_in = (const Bytef *)packed.data, .avail_in = (uInt)HL_MIN(packed.size, UINT32_MAX)};
    int result = inflateInit2(&stream, framing == HL_DEFLATE_GZIP ? MAX_WBITS + 16 : -MAX_WBITS);
    while (result == Z_OK && stream.total_out <= limit) {
        stream.next_out = (Bytef *)hl_buf_reserve(out, step);
        stream.avail_out = step;
        result = inflate(&stream, Z_NO_FLUSH);
        out->size += step - stream.avail_out;
    }
    hl_status status = HL_OK;
    if (stream.total_out > limit)
        status = hl_fail(err, HL_CORRUPT, "compressed data holds more than %zu bytes", limit);
    else if (result != Z_STREAM_END)
        status =
            hl_fail(err, HL_CORRUPT, "compressed data is damaged: %s", stream.msg ? stream.msg : "it is cut short");
    inflateEnd(&stream);
    return status;
}
