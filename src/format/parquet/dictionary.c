#include "format/parquet/dictionary.h"

#include <xxhash.h>

#include "base/hot.h"

enum {
    /* Collisions cost mispredicted branches, and slots are small, so most stay empty. */
    SLOTS_PER_ENTRY = 4,
    GROUP = 64,
    READ_AHEAD = 1024, /* Bytes. Rows that have waited for their commit are in no cache. */
    FEW_ENTRIES = 512, /* They stay in the nearest cache. */
};

static inline hl_short_text text_for(hl_view value, const char *end)
{
    return value.size > HL_SHORT_TEXT_BYTES ? (hl_short_text){XXH3_64bits(value.data, value.size)}
                                            : hl_short_text_of(value, end);
}

/* The slot that holds the value, or else the empty one where it belongs. */
static inline uint16_t *find_slot(const hl_dictionary *dictionary, const hl_dictionary_entry *wanted, uint32_t hash,
                                  const char *bytes)
{
    for (;; hash++) {
        uint16_t *slot = &dictionary->slots[hash & (dictionary->slot_count - 1)];
        if (!*slot)
            return slot;
        const hl_dictionary_entry *entry = &dictionary->entries.items[*slot - 1];
        if (hl_short_text_equal(entry->text, wanted->text) && entry->size == wanted->size &&
            (entry->size <= HL_SHORT_TEXT_BYTES ||
             memcmp(dictionary->plain.data + entry->start, bytes, entry->size) == 0))
            return slot;
    }
}

static void grow_slots(hl_dictionary *dictionary)
{
    free(dictionary->slots);
    dictionary->slot_count = HL_MAX(dictionary->slot_count * 4, 512);
    dictionary->slots = hl_alloc(dictionary->slot_count, sizeof *dictionary->slots);
    for (size_t i = 0; i < dictionary->entries.count; i++) {
        const hl_dictionary_entry *entry = &dictionary->entries.items[i];
        *find_slot(dictionary, entry, hl_short_text_hash(entry->text, entry->size),
                   dictionary->plain.data + entry->start) = (uint16_t)(i + 1);
    }
}

static void add_entry(hl_dictionary *dictionary, hl_dictionary_entry entry, hl_view value, bool has_length,
                      uint16_t *slot)
{
    if (has_length)
        hl_buf_append(&dictionary->plain, &entry.size, sizeof entry.size);
    entry.start = (uint32_t)dictionary->plain.size;
    hl_buf_append_view(&dictionary->plain, value);
    hl_vec_push(&dictionary->entries, entry);
    *slot = (uint16_t)dictionary->entries.count;
    if (dictionary->entries.count * SLOTS_PER_ENTRY > dictionary->slot_count)
        grow_slots(dictionary);
}

/* Of at most GROUP values. Their slots, and then their entries, are all on their way from memory before one is needed.
 */
HL_HOT static size_t encode_group(hl_dictionary *dictionary, hl_values source, const char *end, size_t byte_limit,
                                  uint16_t *out)
{
    hl_dictionary_entry wanted[GROUP];
    uint32_t hashes[GROUP];
    const uint16_t *slots = dictionary->slots;
    size_t mask = dictionary->slot_count - 1;
    for (size_t i = 0; i < source.count; i++) {
        hl_view value = hl_values_at(&source, i);
        hl_short_text text = text_for(value, end);
        wanted[i] = (hl_dictionary_entry){text, (uint32_t)value.size};
        hashes[i] = hl_short_text_hash(text, value.size);
        __builtin_prefetch(value.data + HL_MIN(end - value.data, READ_AHEAD));
        __builtin_prefetch(&slots[hashes[i] & mask]);
    }
    for (size_t i = 0; dictionary->entries.count > FEW_ENTRIES && i < source.count; i++)
        __builtin_prefetch(&dictionary->entries.items[HL_MAX(slots[hashes[i] & mask], 1) - 1]);
    for (size_t i = 0; i < source.count; i++) {
        hl_view value = hl_values_at(&source, i);
        uint16_t *slot = find_slot(dictionary, &wanted[i], hashes[i], value.data);
        if (__builtin_expect(*slot, 1)) {
            out[i] = (uint16_t)(*slot - 1);
            continue;
        }
        if (dictionary->entries.count == UINT16_MAX || dictionary->plain.size + value.size > byte_limit)
            return i;
        out[i] = (uint16_t)dictionary->entries.count;
        add_entry(dictionary, wanted[i], value, !source.width, slot);
    }
    return source.count;
}

size_t hl_dictionary_encode(hl_dictionary *dictionary, const hl_values *values, size_t byte_limit, hl_runs *indices)
{
    if (!dictionary->slots)
        grow_slots(dictionary);
    hl_vec_reserve(&indices->rest, indices->rest.count + values->count);
    const char *end =
        values->data + (values->width ? values->count * values->width : (size_t)values->offsets[values->count]);
    size_t done = 0;
    for (size_t encoded = GROUP; encoded == GROUP; done += encoded) {
        hl_values group = hl_values_from(*values, done);
        group.count = HL_MIN(group.count, GROUP);
        encoded = encode_group(dictionary, group, end, byte_limit, indices->rest.items + indices->rest.count + done);
    }
    indices->rest.count += done;
    return done;
}

void hl_dictionary_decode(const hl_dictionary *dictionary, const hl_runs *indices, bool has_lengths, hl_buf *out)
{
    size_t prefix = has_lengths ? sizeof(uint32_t) : 0;
    for (size_t i = 0; i < hl_runs_count(indices); i++) {
        const hl_dictionary_entry *entry = &dictionary->entries.items[hl_runs_at(indices, i)];
        hl_buf_append(out, dictionary->plain.data + entry->start - prefix, prefix + entry->size);
    }
}

size_t hl_dictionary_memory(const hl_dictionary *dictionary)
{
    return dictionary->plain.size + dictionary->entries.count * sizeof(hl_dictionary_entry) +
           dictionary->slot_count * sizeof *dictionary->slots;
}

void hl_dictionary_free(hl_dictionary *dictionary)
{
    hl_buf_free(&dictionary->plain);
    hl_vec_free(&dictionary->entries);
    free(dictionary->slots);
    *dictionary = (hl_dictionary){0};
}
