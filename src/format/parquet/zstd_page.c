#include "format/parquet/zstd_page.h"

#define ZSTD_STATIC_LINKING_ONLY /* For the name of one parameter; no function needs it. */
#include <zstd.h>

enum {
    SAMPLE_BYTES = 8 * 1024,
    BYTES_BETWEEN_TRIALS = 2 * 1024 * 1024,
    /* A cheaper effort is taken if its result is at most this much larger. */
    TOLERANCE_PERCENT = 8,
    /* Storing is also several times as fast to read. The digits of doubles seldom save more. */
    STORE_TOLERANCE_PERCENT = 18,
    /* Level 1's own for a page. It would take a lower one for a sample, and judge by matches that no page gets. */
    SHORTEST_MATCH = 6,
};

/* Returns the size of the frame, which lies past the end of `out`. */
static size_t compress(ZSTD_CCtx *context, hl_zstd_effort effort, hl_view bytes, hl_buf *out)
{
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, effort == HL_ZSTD_MATCH ? 1 : ZSTD_minCLevel());
    ZSTD_CCtx_setParameter(context, ZSTD_c_literalCompressionMode,
                           effort == HL_ZSTD_STORE ? ZSTD_ps_disable : ZSTD_ps_enable);
    ZSTD_CCtx_setParameter(context, ZSTD_c_minMatch, SHORTEST_MATCH);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    size_t room = ZSTD_compressBound(bytes.size);
    size_t size = ZSTD_compress2(context, hl_buf_reserve(out, room), room, bytes.data, bytes.size);
    HL_ASSERT(!ZSTD_isError(size)); /* With enough room, only memory can run out. */
    return size;
}

static hl_zstd_effort choose_effort(ZSTD_CCtx *context, hl_view sample, hl_buf *scratch)
{
    size_t best = compress(context, HL_ZSTD_MATCH, sample, scratch);
    if (sample.size <= best * (100 + STORE_TOLERANCE_PERCENT) / 100)
        return HL_ZSTD_STORE;
    size_t tolerated = best * (100 + TOLERANCE_PERCENT) / 100;
    return compress(context, HL_ZSTD_ENTROPY, sample, scratch) <= tolerated ? HL_ZSTD_ENTROPY : HL_ZSTD_MATCH;
}

void hl_zstd_page(ZSTD_CCtx *context, hl_zstd_habit *habit, hl_view page, hl_buf *out)
{
    if (!habit->bytes_until_trial && page.size >= 2 * SAMPLE_BYTES) {
        /* From the end, because a page opens with its levels. */
        habit->effort = choose_effort(context, hl_view_at(page.data + page.size - SAMPLE_BYTES, SAMPLE_BYTES), out);
        habit->bytes_until_trial = BYTES_BETWEEN_TRIALS;
    }
    habit->bytes_until_trial -= HL_MIN(habit->bytes_until_trial, page.size);
    size_t size = compress(context, habit->effort, page, out);
    out->size += size;
}
