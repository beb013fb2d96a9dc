#include "read/leaders.h"

#include "base/large_table.h"

enum {
    USUAL_TAIL_BYTES = 32
};

/* Any fuller, and many groups would overflow into the next. */
static size_t places_for(size_t keys)
{
    return keys * 3 / 2;
}

size_t hl_leaders_bytes_per_key(bool has_tails)
{
    size_t place_bytes = sizeof(hl_leader) + 1 + (has_tails ? sizeof(uint32_t) : 0);
    return places_for(place_bytes) + 1 + (has_tails ? USUAL_TAIL_BYTES : 0);
}

hl_leaders hl_leaders_make(size_t most_keys)
{
    size_t capacity = (places_for(most_keys) / HL_LEADER_GROUP + 5) * HL_LEADER_GROUP;
    hl_leaders leaders = {.capacity = capacity,
                          .tags = hl_alloc_large_table(capacity, 1),
                          .items = hl_alloc_large_table(capacity, sizeof(hl_leader))};
    hl_leaders_clear(&leaders);
    return leaders;
}

void hl_leaders_clear(hl_leaders *leaders)
{
    memset(leaders->tags, 0, leaders->capacity);
    free(leaders->tail_starts);
    leaders->tail_starts = NULL;
    leaders->tails.size = 0;
    leaders->count = 0;
}

void hl_leaders_free(hl_leaders *leaders)
{
    free(leaders->tags);
    free(leaders->items);
    free(leaders->tail_starts);
    hl_buf_free(&leaders->tails);
}

hl_view hl_leaders_tail(const hl_leaders *leaders, const hl_leader *leader)
{
    uint32_t start = leaders->tail_starts ? leaders->tail_starts[leader - leaders->items] : 0;
    uint32_t size = 0;
    if (!start)
        return hl_view_at(NULL, 0);
    memcpy(&size, leaders->tails.data + start, sizeof size);
    return hl_view_at(leaders->tails.data + start + sizeof size, size);
}

void hl_leaders_set_tail(hl_leaders *leaders, const hl_leader *leader, hl_view tail)
{
    if (!leaders->tail_starts) {
        leaders->tail_starts = hl_alloc(leaders->capacity, sizeof(uint32_t));
        hl_buf_append_byte(&leaders->tails, 0); /* So that no tail starts at 0. */
    }
    uint32_t *start = &leaders->tail_starts[leader - leaders->items];
    uint32_t size = (uint32_t)tail.size;
    if (size == 0) {
        *start = 0;
        return;
    }
    if (size > hl_leaders_tail(leaders, leader).size) {
        HL_ASSERT(leaders->tails.size < UINT32_MAX);
        *start = (uint32_t)leaders->tails.size;
        hl_buf_extend(&leaders->tails, sizeof size + size);
    }
    memcpy(leaders->tails.data + *start, &size, sizeof size);
    memcpy(leaders->tails.data + *start + sizeof size, tail.data, size);
}
