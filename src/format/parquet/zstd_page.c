#include "format/parquet/zstd_page.h"

enum {
    SAMPLE_BYTES = 8 * 1024,
    SMALLEST_SAMPLE = 4 * 1024,
    BYTES_BETWEEN_TRIALS = 2 * 1024 * 1024,
    MOST_PAGES_BETWEEN_TRIALS = 32, /* Small files follow each other from one partition to the next. */
    /* A cheaper effort is taken if its result is at most this much larger. */
    TOLERANCE_PERCENT = 8,
    /* Or if it is larger by only this part of the page: a page that shrinks to next to nothing hardly counts. */
    SLIGHT_PART = 100,
    /* Storing is also several times as fast to read. The digits of doubles seldom save more. */
    STORE_TOLERANCE_PERCENT = 18,
    /* Level 1's own for a page. It would take a lower one for a sample, and judge by matches that no page gets. */
    SHORTEST_MATCH = 6,
};

/* Returns the size of the frame, which lies past the end of `out`. */
static size_t compress_as(hl_zstd *zstd, hl_zstd_effort effort, bool is_open, const hl_page *page, hl_buf *out)
{
    if (!zstd->context)
        zstd->context = hl_must_have(ZSTD_createCCtx());
    ZSTD_CCtx *context = zstd->context;
    bool is_told = effort == HL_ZSTD_NEIGHBOURS;
    /* Compressing sequences leaves the context in mid-frame, where it would refuse parameters. */
    ZSTD_CCtx_reset(context, ZSTD_reset_session_only);
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, effort == HL_ZSTD_MATCH || is_told ? 1 : ZSTD_minCLevel());
    ZSTD_CCtx_setParameter(context, ZSTD_c_literalCompressionMode,
                           effort == HL_ZSTD_STORE || is_open ? ZSTD_ps_disable : ZSTD_ps_enable);
    ZSTD_CCtx_setParameter(context, ZSTD_c_minMatch, is_told ? HL_SHORTEST_REPEAT : SHORTEST_MATCH);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, !is_open);
    hl_view bytes = page->bytes;
    size_t room = ZSTD_compressBound(bytes.size);
    char *frame = hl_buf_reserve(out, room);
    if (is_told)
        hl_repeats_find(page, &zstd->repeats);
    size_t size = is_told ? ZSTD_compressSequences(context, frame, room, zstd->repeats.items, zstd->repeats.count,
                                                   bytes.data, bytes.size)
                          : ZSTD_compress2(context, frame, room, bytes.data, bytes.size);
    HL_ASSERT(!ZSTD_isError(size)); /* With enough room, only memory can run out. */
    return size;
}

static size_t compress(hl_zstd *zstd, hl_zstd_effort effort, const hl_page *page, hl_buf *out)
{
    return compress_as(zstd, effort, false, page, out);
}

static hl_zstd_effort choose_effort(hl_zstd *zstd, const hl_page *sample, hl_buf *scratch)
{
    size_t best = compress(zstd, HL_ZSTD_MATCH, sample, scratch);
    if (sample->bytes.size <= best * (100 + STORE_TOLERANCE_PERCENT) / 100)
        return HL_ZSTD_STORE;
    size_t tolerated = best * (100 + TOLERANCE_PERCENT) / 100;
    if (compress(zstd, HL_ZSTD_ENTROPY, sample, scratch) <= tolerated)
        return HL_ZSTD_ENTROPY;
    tolerated = HL_MAX(tolerated, best + sample->bytes.size / SLIGHT_PART);
    return compress(zstd, HL_ZSTD_NEIGHBOURS, sample, scratch) <= tolerated ? HL_ZSTD_NEIGHBOURS : HL_ZSTD_MATCH;
}

void hl_zstd_page(hl_zstd *zstd, hl_zstd_habit *habit, const hl_page *page, hl_buf *out)
{
    bool is_judged = page->bytes.size >= SMALLEST_SAMPLE;
    if (!habit->bytes_until_trial && is_judged) {
        /* From the end, because a page opens with its levels. */
        hl_page sample = page->bytes.size < 2 * SAMPLE_BYTES ? *page : hl_page_tail(page, SAMPLE_BYTES);
        habit->effort = choose_effort(zstd, &sample, out);
        habit->bytes_until_trial = BYTES_BETWEEN_TRIALS;
    }
    size_t counted = HL_MAX(page->bytes.size, BYTES_BETWEEN_TRIALS / MOST_PAGES_BETWEEN_TRIALS);
    habit->bytes_until_trial -= HL_MIN(habit->bytes_until_trial, counted);
    size_t size = compress(zstd, habit->effort, page, out);
    out->size += size;
}

void hl_zstd_page_openly(hl_zstd *zstd, const hl_page *page, hl_buf *out)
{
    size_t size = compress_as(zstd, HL_ZSTD_NEIGHBOURS, true, page, out);
    out->size += size;
}

void hl_zstd_free(hl_zstd *zstd)
{
    ZSTD_freeCCtx(zstd->context);
    hl_vec_free(&zstd->repeats);
}
