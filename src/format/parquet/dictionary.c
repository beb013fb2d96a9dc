#include "format/parquet/dictionary.h"

#include <xxhash.h>

#include "base/hot.h"

enum {
    /* Collisions cost mispredicted branches, and slots are small, so most stay empty. */
    SLOTS_PER_ENTRY = 3,
    FIRST_SLOT_BITS = 9,
    GROWTH_BITS = 3,
    READ_AHEAD = 1024, /* Bytes. Rows that have waited for their commit are in no cache. */
    CACHE_LINE = 64,
    SIZE_SHIFT = 56,
    LONG_TEXT = 0xff,
};

/* Numbers are compared where they lie in the page. Functions are inlined with a constant `word`: the size of such a
 * number, or 0 for anything else. */
static inline hl_short_text text_for(hl_view value, const char *end, size_t word)
{
    hl_short_text text = {0};
    if (word) {
        memcpy(&text.head, value.data, word);
    } else if (value.size < HL_SHORT_TEXT_BYTES) {
        text = hl_short_text_of(value, end);
        text.tail |= (uint64_t)value.size << SIZE_SHIFT;
    } else {
        text = (hl_short_text){XXH3_64bits(value.data, value.size), (uint64_t)LONG_TEXT << SIZE_SHIFT | value.size};
    }
    return text;
}

static inline size_t home_of(const hl_dictionary *dictionary, hl_short_text text, size_t word)
{
    uint64_t mixed = word ? text.head : text.head + (text.tail ^ text.tail >> 32) * 0xbf58476d1ce4e5b9;
    return (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15 >> (64 - dictionary->slot_bits);
}

static inline hl_short_text text_of_entry(const hl_dictionary *dictionary, size_t index, size_t word)
{
    return word ? text_for(hl_view_at(dictionary->plain.data + index * word, word), NULL, word)
                : dictionary->texts.items[index];
}

/* The slot that holds the value, or else the empty one where it belongs. */
static inline uint16_t *find_slot(const hl_dictionary *dictionary, hl_short_text text, hl_view value, size_t word)
{
    for (size_t at = home_of(dictionary, text, word);; at = (at + 1) & (((size_t)1 << dictionary->slot_bits) - 1)) {
        uint16_t *slot = &dictionary->slots[at];
        if (!*slot || (hl_short_text_equal(text_of_entry(dictionary, *slot - 1U, word), text) &&
                       (value.size < HL_SHORT_TEXT_BYTES ||
                        memcmp(dictionary->plain.data + dictionary->ends.items[*slot - 1] - value.size, value.data,
                               value.size) == 0)))
            return slot;
    }
}

__attribute__((noinline)) static void grow_slots(hl_dictionary *dictionary, size_t word)
{
    free(dictionary->slots);
    dictionary->slot_bits = dictionary->slot_bits ? dictionary->slot_bits + GROWTH_BITS : FIRST_SLOT_BITS;
    size_t count = (size_t)1 << dictionary->slot_bits;
    dictionary->slots = hl_alloc(count, sizeof *dictionary->slots);
    for (size_t i = 0; i < dictionary->count; i++) {
        hl_short_text text = word == sizeof(uint64_t)   ? text_of_entry(dictionary, i, sizeof(uint64_t))
                             : word == sizeof(uint32_t) ? text_of_entry(dictionary, i, sizeof(uint32_t))
                                                        : text_of_entry(dictionary, i, 0);
        size_t at = home_of(dictionary, text, word);
        while (dictionary->slots[at])
            at = (at + 1) & (count - 1);
        dictionary->slots[at] = (uint16_t)(i + 1);
    }
}

static inline void add_entry(hl_dictionary *dictionary, hl_short_text text, hl_view value, bool has_length, size_t word)
{
    if (has_length)
        hl_buf_append(&dictionary->plain, &(uint32_t){(uint32_t)value.size}, sizeof(uint32_t));
    hl_buf_append_view(&dictionary->plain, value);
    if (!word) {
        hl_vec_push(&dictionary->texts, text);
        hl_vec_push(&dictionary->ends, (uint32_t)dictionary->plain.size);
    }
    if (++dictionary->count * SLOTS_PER_ENTRY > (size_t)1 << dictionary->slot_bits)
        grow_slots(dictionary, word);
}

static inline size_t encode(hl_dictionary *dictionary, hl_values source, size_t byte_limit, size_t word, uint16_t *out)
{
    const char *end = source.data + (source.width ? source.count * source.width : (size_t)source.offsets[source.count]);
    if (!dictionary->slots)
        grow_slots(dictionary, word);
    for (size_t i = 0; i < source.count; i++) {
        hl_view value = word ? hl_view_at(source.data + i * word, word) : hl_values_at(&source, i);
        hl_prefetch_past(value.data, READ_AHEAD);
        hl_short_text text = text_for(value, end, word);
        uint16_t *slot = find_slot(dictionary, text, value, word);
        if (__builtin_expect(*slot, 1)) {
            out[i] = (uint16_t)(*slot - 1);
            continue;
        }
        if (dictionary->count == UINT16_MAX || dictionary->plain.size + value.size > byte_limit)
            return i;
        out[i] = (uint16_t)dictionary->count;
        *slot = (uint16_t)(dictionary->count + 1);
        add_entry(dictionary, text, value, !source.width, word);
    }
    return source.count;
}

static inline void prefetch_all(const void *memory, size_t size)
{
    for (size_t at = 0; at < size; at += CACHE_LINE)
        __builtin_prefetch((const char *)memory + at, 0, 2);
}

/* The other columns have pushed it out of the cache since the last batch. Fetching it in order costs far less than a
 * miss for each value. */
static inline void warm_up(const hl_dictionary *dictionary, size_t lookups)
{
    if (!dictionary->slots || hl_dictionary_memory(dictionary) > lookups * 2 * CACHE_LINE)
        return;
    prefetch_all(dictionary->slots, sizeof *dictionary->slots << dictionary->slot_bits);
    if (dictionary->texts.count)
        prefetch_all(dictionary->texts.items, dictionary->count * sizeof(hl_short_text));
    else
        prefetch_all(dictionary->plain.data, dictionary->plain.size);
}

HL_HOT size_t hl_dictionary_encode(hl_dictionary *dictionary, const hl_values *values, size_t byte_limit,
                                   hl_runs *indices)
{
    warm_up(dictionary, values->count);
    hl_vec_reserve(&indices->rest, indices->rest.count + values->count);
    uint16_t *out = indices->rest.items + indices->rest.count;
    size_t done = values->width == sizeof(uint64_t)   ? encode(dictionary, *values, byte_limit, sizeof(uint64_t), out)
                  : values->width == sizeof(uint32_t) ? encode(dictionary, *values, byte_limit, sizeof(uint32_t), out)
                                                      : encode(dictionary, *values, byte_limit, 0, out);
    indices->rest.count += done;
    return done;
}

void hl_dictionary_decode(const hl_dictionary *dictionary, const hl_runs *indices, size_t width, hl_buf *out)
{
    for (size_t i = 0; i < hl_runs_count(indices); i++) {
        size_t index = hl_runs_at(indices, i);
        size_t start = width || !index ? index * width : dictionary->ends.items[index - 1];
        hl_buf_append(out, dictionary->plain.data + start, width ? width : dictionary->ends.items[index] - start);
    }
}

size_t hl_dictionary_memory(const hl_dictionary *dictionary)
{
    return dictionary->plain.size + dictionary->texts.count * (sizeof(hl_short_text) + sizeof(uint32_t)) +
           (dictionary->slots ? sizeof *dictionary->slots << dictionary->slot_bits : 0);
}

void hl_dictionary_free(hl_dictionary *dictionary)
{
    hl_buf_free(&dictionary->plain);
    hl_vec_free(&dictionary->texts);
    hl_vec_free(&dictionary->ends);
    free(dictionary->slots);
    *dictionary = (hl_dictionary){0};
}
