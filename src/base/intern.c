#include "base/intern.h"

#include "base/key_hash.h"

hl_view hl_intern_text(const hl_intern *set, size_t number)
{
    size_t start = number ? set->ends.items[number - 1] : 0;
    return hl_view_at(set->bytes.data + start, set->ends.items[number] - start);
}

/* The slot that holds `text`, or the free one where it belongs. */
static uint32_t *slot_of(const hl_intern *set, hl_view text)
{
    size_t mask = set->slots.count - 1;
    size_t at = XXH3_64bits(text.data, text.size) & mask;
    while (set->slots.items[at] && !hl_view_equal(hl_intern_text(set, set->slots.items[at] - 1), text))
        at = (at + 1) & mask;
    return &set->slots.items[at];
}

static void grow(hl_intern *set)
{
    size_t count = HL_MAX(set->slots.count * 2, 64);
    hl_vec_reserve(&set->slots, count);
    hl_buf_reserve(&set->bytes, 0);
    set->slots.count = count;
    memset(set->slots.items, 0, count * sizeof(uint32_t));
    for (size_t number = 0; number < set->ends.count; number++)
        *slot_of(set, hl_intern_text(set, number)) = (uint32_t)number + 1;
}

size_t hl_intern_add(hl_intern *set, hl_view text)
{
    if (set->ends.count * 2 >= set->slots.count)
        grow(set);
    uint32_t *slot = slot_of(set, text);
    if (!*slot) {
        hl_buf_append_view(&set->bytes, text);
        hl_vec_push(&set->ends, set->bytes.size);
        *slot = (uint32_t)set->ends.count;
    }
    return *slot - 1;
}

ptrdiff_t hl_intern_find(const hl_intern *set, hl_view text)
{
    return set->slots.count ? (ptrdiff_t)*slot_of(set, text) - 1 : -1;
}

void hl_intern_clear(hl_intern *set)
{
    set->bytes.size = 0;
    set->ends.count = 0;
    set->slots.count = 0;
}

void hl_intern_free(hl_intern *set)
{
    hl_buf_free(&set->bytes);
    hl_vec_free(&set->ends);
    hl_vec_free(&set->slots);
}
