#include "format/parquet/repeats.h"

#include <emmintrin.h>

#include "base/hot.h"

enum {
    /* zstd trusts the distances that it is given, and this is within the window of any page that is as long. */
    FARTHEST_REPEAT = 64 * 1024
};

static inline size_t size_with_length(const char *value)
{
    uint32_t size;
    memcpy(&size, value, sizeof size);
    return sizeof size + size;
}

/* Of `value` and the one at `before`, up to `limit`. Nothing from `end` on is read. */
static inline size_t shared_start(const char *before, const char *value, size_t limit, const char *end)
{
    size_t same = 0;
    for (; same < limit && (size_t)(end - value) >= same + sizeof(__m128i); same += sizeof(__m128i)) {
        __m128i old = _mm_loadu_si128((const __m128i *)(const void *)(before + same));
        __m128i new = _mm_loadu_si128((const __m128i *)(const void *)(value + same));
        unsigned differing = ~(unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(old, new)) & 0xffff;
        if (differing)
            return HL_MIN(same + (size_t)__builtin_ctz(differing), limit);
    }
    while (same < limit && before[same] == value[same])
        same++;
    return HL_MIN(same, limit);
}

static size_t find_in_texts(const char *literals, const char *at, const char *end, ZSTD_Sequence *out)
{
    size_t count = 0;
    const char *before = at;
    for (at += size_with_length(at); at < end;) {
        size_t size = size_with_length(at);
        size_t same = shared_start(before, at, size, end);
        out[count] = (ZSTD_Sequence){(unsigned)(at - before), (unsigned)(at - literals), (unsigned)same};
        bool is_worth = same >= HL_SHORTEST_REPEAT && at - before <= FARTHEST_REPEAT;
        count += is_worth;
        literals = is_worth ? at + same : literals;
        before = at;
        at += size;
    }
    return count;
}

static size_t find_in_words(const char *literals, const char *at, const char *end, ZSTD_Sequence *out)
{
    size_t count = 0;
    uint64_t before;
    memcpy(&before, at, sizeof before);
    for (uint64_t word; (at += sizeof word) < end; before = word) {
        memcpy(&word, at, sizeof word);
        size_t same = (size_t)__builtin_clzll((word ^ before) | 1) / 8;
        const char *next = at + sizeof word;
        out[count] = (ZSTD_Sequence){sizeof word, (unsigned)(next - same - literals), (unsigned)same};
        bool is_worth = same >= HL_SHORTEST_REPEAT;
        count += is_worth;
        literals = is_worth ? next : literals;
    }
    return count;
}

HL_HOT void hl_repeats_find(const hl_page *page, hl_repeats *out)
{
    out->count = 0;
    if (!page->plain_size || (page->width && page->width != sizeof(uint64_t)))
        return;
    const char *end = page->bytes.data + page->bytes.size;
    const char *values = end - page->plain_size;
    /* Growing it would copy what is no longer needed. */
    if (out->capacity < page->plain_size / sizeof(uint32_t))
        hl_vec_free(out);
    hl_vec_reserve(out, page->plain_size / sizeof(uint32_t));
    out->count = page->width ? find_in_words(page->bytes.data, values, end, out->items)
                             : find_in_texts(page->bytes.data, values, end, out->items);
}

hl_page hl_page_tail(const hl_page *page, size_t size)
{
    const char *end = page->bytes.data + page->bytes.size;
    if (page->plain_size < size)
        return (hl_page){hl_view_at(end - size, size)};
    const char *start = page->width ? end - size / page->width * page->width : end - page->plain_size;
    while (!page->width && (size_t)(end - start) >= size + size_with_length(start))
        start += size_with_length(start);
    return (hl_page){hl_view_at(start, (size_t)(end - start)), (size_t)(end - start), page->width};
}
