#include "stream/kafka/direct/unpack.h"

#include <lz4frame.h>
#include <snappy-c.h>
#include <zstd.h>

#include "base/cursor.h"
#include "format/inflate.h"

/* Java's producer frames Snappy as the snappy-java library does: this, two versions, and blocks with their sizes. */
#define SNAPPY_JAVA_MAGIC "\x82SNAPPY\0"

enum {
    CODEC_GZIP = 1,
    CODEC_SNAPPY = 2,
    CODEC_LZ4 = 3,
    CODEC_ZSTD = 4,
    SNAPPY_JAVA_HEADER_BYTES = 16,
    LARGEST_ZSTD_WINDOW_LOG = 25, /* That of level 20. */
};

static bool unpack_snappy_block(hl_view packed, size_t limit, hl_buf *out)
{
    size_t size;
    if (snappy_uncompressed_length(packed.data, packed.size, &size) != SNAPPY_OK || out->size + size > limit ||
        snappy_uncompress(packed.data, packed.size, hl_buf_reserve(out, size), &size) != SNAPPY_OK)
        return false;
    out->size += size;
    return true;
}

static bool unpack_snappy(hl_view packed, size_t limit, hl_buf *out)
{
    if (packed.size < SNAPPY_JAVA_HEADER_BYTES ||
        memcmp(packed.data, SNAPPY_JAVA_MAGIC, sizeof SNAPPY_JAVA_MAGIC - 1) != 0)
        return unpack_snappy_block(packed, limit, out);
    hl_cursor in = hl_cursor_over(packed);
    hl_cursor_bytes(&in, SNAPPY_JAVA_HEADER_BYTES);
    while (in.left)
        if (!unpack_snappy_block(hl_cursor_bytes(&in, hl_cursor_be32(&in)), limit, out))
            return false;
    return true;
}

/* Frames seldom say how much they hold, so the room doubles. */
static size_t next_room(hl_view packed, size_t limit, const hl_buf *out)
{
    return HL_MIN(HL_MAX(out->size, 4 * packed.size + 64), limit + 1 - out->size);
}

static bool unpack_lz4(hl_unpacker *unpacker, hl_view packed, size_t limit, hl_buf *out)
{
    if (!unpacker->lz4)
        HL_ASSERT(!LZ4F_isError(LZ4F_createDecompressionContext(&unpacker->lz4, LZ4F_VERSION)));
    LZ4F_resetDecompressionContext(unpacker->lz4);
    for (size_t done = 0; out->size <= limit;) {
        size_t made = next_room(packed, limit, out);
        size_t taken = packed.size - done;
        size_t hint =
            LZ4F_decompress(unpacker->lz4, hl_buf_reserve(out, made), &made, packed.data + done, &taken, NULL);
        if (LZ4F_isError(hint) || (hint && !made && !taken))
            return false;
        out->size += made;
        done += taken;
        if (!hint)
            return done == packed.size && out->size <= limit;
    }
    return false;
}

static bool unpack_zstd(hl_unpacker *unpacker, hl_view packed, size_t limit, hl_buf *out)
{
    if (!unpacker->zstd)
        unpacker->zstd = ZSTD_createDCtx();
    HL_ASSERT(unpacker->zstd);
    ZSTD_DCtx_reset(unpacker->zstd, ZSTD_reset_session_only);
    /* The frame's header names a window, which is allocated before any of it is needed. */
    ZSTD_DCtx_setParameter(unpacker->zstd, ZSTD_d_windowLogMax, LARGEST_ZSTD_WINDOW_LOG);
    ZSTD_inBuffer from = {packed.data, packed.size, 0};
    while (out->size <= limit) {
        size_t room = next_room(packed, limit, out);
        ZSTD_outBuffer to = {hl_buf_reserve(out, room), room, 0};
        size_t hint = ZSTD_decompressStream(unpacker->zstd, &to, &from);
        if (ZSTD_isError(hint))
            return false;
        out->size += to.pos;
        if (from.pos == from.size && (!hint || to.pos < room))
            return !hint && out->size <= limit;
    }
    return false;
}

bool hl_unpack(hl_unpacker *unpacker, unsigned codec, hl_view packed, size_t limit, hl_buf *out)
{
    hl_error ignored;
    switch (codec) {
    case CODEC_GZIP:
        return hl_inflate(packed, HL_DEFLATE_GZIP, limit, out, &ignored) == HL_OK;
    case CODEC_SNAPPY:
        return unpack_snappy(packed, limit, out);
    case CODEC_LZ4:
        return unpack_lz4(unpacker, packed, limit, out);
    case CODEC_ZSTD:
        return unpack_zstd(unpacker, packed, limit, out);
    default:
        return false;
    }
}

void hl_unpacker_free(hl_unpacker *unpacker)
{
    ZSTD_freeDCtx(unpacker->zstd);
    LZ4F_freeDecompressionContext(unpacker->lz4);
    *unpacker = (hl_unpacker){0};
}
