#include "format/bloom.h"

#include <math.h>

#include "base/base64.h"
#include "format/bloom_hash.h"

enum {
    /* Keeps a footer under the 100 MB that readers accept. A fuller filter only makes Java read more keys. */
    MOST_BITS = 1 << 28,
};

struct hl_bloom {
    hl_buf serialized; /* Java's SIMPLE layout: a header, then the bits. */
    hl_bloom_bits bits;
    bool has_keys;
    hl_buf min_key;
    hl_buf max_key;
};

hl_bloom *hl_bloom_new(size_t key_count, double false_positive_rate)
{
    HL_ASSERT(false_positive_rate > 0 && false_positive_rate < 1);
    double keys = (double)HL_MAX(key_count, 1);
    double bit_count = fmin(fmax(ceil(keys * -log(false_positive_rate) / (M_LN2 * M_LN2)), 2), MOST_BITS);
    hl_bloom *bloom = hl_new(hl_bloom);
    bloom->bits.bit_count = (uint32_t)bit_count;
    bloom->bits.hash_count = (uint32_t)ceil(M_LN2 * bit_count / keys);

    size_t size = (bloom->bits.bit_count + 7) / 8;
    hl_buf_reserve(&bloom->serialized, HL_BLOOM_HEADER_BYTES + size);
    hl_buf_append_be32(&bloom->serialized, UINT32_MAX);
    hl_buf_append_be32(&bloom->serialized, bloom->bits.hash_count);
    hl_buf_append_byte(&bloom->serialized, HL_BLOOM_MURMUR_HASH);
    hl_buf_append_be32(&bloom->serialized, bloom->bits.bit_count);
    bloom->bits.bytes = memset(hl_buf_extend(&bloom->serialized, size), 0, size);
    return bloom;
}

/* Java compares UTF-16 units, where U+E000 to U+FFFF come after the surrogates of all higher characters. In UTF-8
 * those are just the characters that start with these two bytes. */
static inline int java_rank(char byte)
{
    uint8_t value = (uint8_t)byte;
    return value == 0xee || value == 0xef ? value + 0x10 : value;
}

static inline bool is_before_in_java(hl_view a, hl_view b)
{
    size_t shared = HL_MIN(a.size, b.size);
    size_t at = 0;
    while (at + 8 <= shared && memcmp(a.data + at, b.data + at, 8) == 0)
        at += 8;
    while (at < shared && a.data[at] == b.data[at])
        at++;
    return at == shared ? a.size < b.size : java_rank(a.data[at]) < java_rank(b.data[at]);
}

static void keep_key(hl_buf *kept, hl_view key)
{
    if (key.data == kept->data)
        return;
    kept->size = 0;
    hl_buf_append_view(kept, key);
    hl_buf_text(kept);
}

void hl_bloom_add(hl_bloom *bloom, const hl_column *keys)
{
    if (!keys->length)
        return;
    hl_bloom_set_bits(hl_bloom_best_kernel(), &bloom->bits, keys);
    hl_view min = bloom->has_keys ? hl_buf_view(&bloom->min_key) : hl_column_view(keys, 0);
    hl_view max = bloom->has_keys ? hl_buf_view(&bloom->max_key) : min;
    for (size_t row = 0; row < keys->length; row++) {
        hl_view key = hl_column_view(keys, row);
        if (is_before_in_java(max, key))
            max = key;
        else if (is_before_in_java(key, min))
            min = key;
    }
    keep_key(&bloom->min_key, min);
    keep_key(&bloom->max_key, max);
    bloom->has_keys = true;
}

void hl_bloom_to_footer(const hl_bloom *bloom, hl_properties *footer)
{
    hl_buf text = {0};
    hl_base64_encode(hl_buf_view(&bloom->serialized), &text);
    hl_properties_set(footer, HL_BLOOM_FILTER_KEY, hl_buf_text(&text));
    hl_buf_free(&text);
    hl_properties_set(footer, HL_BLOOM_TYPE_KEY, "SIMPLE");
    /* A zero byte would cut the greatest key short and hide it. Without a range, Java tries the filter for any key. */
    if (bloom->has_keys && strlen(bloom->max_key.data) == bloom->max_key.size) {
        hl_properties_set(footer, "hoodie_min_record_key", bloom->min_key.data);
        hl_properties_set(footer, "hoodie_max_record_key", bloom->max_key.data);
    }
}

void hl_bloom_free(hl_bloom *bloom)
{
    if (!bloom)
        return;
    hl_buf_free(&bloom->serialized);
    hl_buf_free(&bloom->min_key);
    hl_buf_free(&bloom->max_key);
    free(bloom);
}
