#ifndef HL_BASE_SHORT_TEXT_H
#define HL_BASE_SHORT_TEXT_H

/* Up to 16 bytes as two words, with zeroes after them. Making, hashing and comparing one takes no branch on its size,
 * which in a column of names the processor would often guess wrong. */

#include "base/buf.h"

enum {
    HL_SHORT_TEXT_BYTES = 16
};

typedef struct hl_short_text {
    uint64_t head;
    uint64_t tail;
} hl_short_text;

static inline uint64_t hl_word_at(const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word); /* NOLINT(clang-analyzer-unix.cstring.UninitializedRead): it loses count. */
    return word;
}

/* Nothing from `end` on is read. */
static inline hl_short_text hl_short_text_of(hl_view text, const char *end)
{
    static const uint64_t first_bytes[4] = {UINT64_MAX, UINT64_MAX, 0, 0};
    char last[HL_SHORT_TEXT_BYTES] = {0};
    const char *bytes = text.data;
    if (__builtin_expect(end - bytes < HL_SHORT_TEXT_BYTES, 0))
        bytes = (const char *)memcpy(last, bytes, HL_MIN(text.size, sizeof last));
    const char *mask = (const char *)first_bytes + HL_SHORT_TEXT_BYTES - text.size;
    return (hl_short_text){hl_word_at(bytes) & hl_word_at(mask), hl_word_at(bytes + 8) & hl_word_at(mask + 8)};
}

static inline uint32_t hl_short_text_hash(hl_short_text text, size_t size)
{
    __extension__ unsigned __int128 product = text.head ^ 0x9e3779b97f4a7c15;
    product *= (text.tail + size) ^ 0xbf58476d1ce4e5b9;
    return (uint32_t)(((uint64_t)product ^ (uint64_t)(product >> 64)) * 0x94d049bb133111eb >> 32);
}

static inline bool hl_short_text_equal(hl_short_text a, hl_short_text b)
{
    return a.head == b.head && a.tail == b.tail;
}

#endif
