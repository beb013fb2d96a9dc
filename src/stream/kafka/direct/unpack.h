#ifndef HL_STREAM_KAFKA_DIRECT_UNPACK_H
#define HL_STREAM_KAFKA_DIRECT_UNPACK_H

/* The compression of record batches. */

#include "base/buf.h"

/* What is worth keeping between batches. A zeroed one is ready. */
typedef struct hl_unpacker {
    struct ZSTD_DCtx_s *zstd;
    struct LZ4F_dctx_s *lz4;
} hl_unpacker;

/* Appends to `out`. False if `codec`, a batch's lowest attribute bits, is unknown, or `packed` is damaged or holds more
 * than `limit` bytes. */
bool hl_unpack(hl_unpacker *unpacker, unsigned codec, hl_view packed, size_t limit, hl_buf *out);

void hl_unpacker_free(hl_unpacker *unpacker);

#endif
