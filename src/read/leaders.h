#ifndef HL_READ_LEADERS_H
#define HL_READ_LEADERS_H

/* The change that is winning for each key of a slice, in a hash table of fixed size.
 *
 * A byte of each key's hash is kept apart from its entry, in groups that one instruction compares. Those tags stay in
 * the cache, so a key that no change names, as most of a base file's are, costs no trip to memory. */

#include <emmintrin.h>

#include "read/ordering.h"
#include "read/source.h"

enum {
    HL_LEADER_GROUP = sizeof(__m128i)
};

typedef struct hl_leader {
    hl_key_hash hash;
    uint64_t ordering_head;
    uint32_t position; /* Among the changes. */
    uint8_t kind;      /* Of hl_record_kind. */
    bool voids_base;
    bool met_base;
    bool lost_to_base;
} hl_leader;

typedef struct hl_leaders {
    size_t capacity;
    size_t count;
    uint8_t *tags; /* 0 where a place is free. */
    hl_leader *items;
    uint32_t *tail_starts; /* Of each one's size and bytes in `tails`, or 0. NULL until an ordering value is so long. */
    hl_buf tails;
} hl_leaders;

/* What a table takes for each key that it is made for. */
size_t hl_leaders_bytes_per_key(bool has_tails);

hl_leaders hl_leaders_make(size_t most_keys);
void hl_leaders_clear(hl_leaders *leaders);
void hl_leaders_free(hl_leaders *leaders);

/* Each use takes other bits of the hash. The key directory takes the top of `high`: were this table in the same order,
 * filling one from the other would pile keys up. */
static inline size_t hl_leaders_home(const hl_leaders *leaders, hl_key_hash hash)
{
    return hl_hash_to_range(hash.low, leaders->capacity) / HL_LEADER_GROUP * HL_LEADER_GROUP;
}

static inline uint8_t hl_leader_tag(hl_key_hash hash)
{
    return (uint8_t)(hash.low | !(uint8_t)hash.low);
}

/* A bit for each place with this tag, of the group that begins at `group`. */
static inline unsigned hl_leaders_tagged(const hl_leaders *leaders, size_t group, uint8_t tag)
{
    __m128i tags = _mm_load_si128((const __m128i *)(leaders->tags + group));
    return (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(tags, _mm_set1_epi8((char)tag)));
}

/* False if the key is surely absent. `likely` gets the place that finding or adding it will probably touch. It has no
 * branch to mispredict. */
static inline bool hl_leaders_may_hold(const hl_leaders *leaders, hl_key_hash hash, const hl_leader **likely)
{
    size_t group = hl_leaders_home(leaders, hash);
    unsigned same = hl_leaders_tagged(leaders, group, hl_leader_tag(hash));
    unsigned unused = hl_leaders_tagged(leaders, group, 0);
    *likely = &leaders->items[group + (size_t)__builtin_ctz(same | unused | 1U << (HL_LEADER_GROUP - 1))];
    return (same != 0) | (unused == 0);
}

/* The place of the key's leader, or the free one where it belongs. */
static inline size_t hl_leaders_find(const hl_leaders *leaders, hl_key_hash hash)
{
    for (size_t group = hl_leaders_home(leaders, hash);;) {
        for (unsigned same = hl_leaders_tagged(leaders, group, hl_leader_tag(hash)); same; same &= same - 1)
            if (hl_key_hash_equal(leaders->items[group + (size_t)__builtin_ctz(same)].hash, hash))
                return group + (size_t)__builtin_ctz(same);
        unsigned unused = hl_leaders_tagged(leaders, group, 0);
        if (unused)
            return group + (size_t)__builtin_ctz(unused);
        group = group + HL_LEADER_GROUP == leaders->capacity ? 0 : group + HL_LEADER_GROUP;
    }
}

/* At the free place that hl_leaders_find gave. */
static inline void hl_leaders_add(hl_leaders *leaders, size_t place, hl_key_hash hash)
{
    leaders->count++;
    HL_ASSERT(leaders->count < leaders->capacity);
    leaders->tags[place] = hl_leader_tag(hash);
    leaders->items[place] = (hl_leader){.hash = hash};
}

/* What follows the head of a leader's ordering value. */
hl_view hl_leaders_tail(const hl_leaders *leaders, const hl_leader *leader);
void hl_leaders_set_tail(hl_leaders *leaders, const hl_leader *leader, hl_view tail);

static inline void hl_leaders_set_ordering(hl_leaders *leaders, hl_leader *leader, hl_view ordering)
{
    leader->ordering_head = hl_ordering_head(ordering);
    if (leaders->tail_starts || hl_ordering_tail(ordering).size)
        hl_leaders_set_tail(leaders, leader, hl_ordering_tail(ordering));
}

/* Above 0 if `ordering` is greater than the leader's. */
static inline int hl_leaders_compare(const hl_leaders *leaders, hl_view ordering, const hl_leader *leader)
{
    uint64_t head = hl_ordering_head(ordering);
    if (head != leader->ordering_head)
        return head < leader->ordering_head ? -1 : 1;
    return hl_view_compare(hl_ordering_tail(ordering), hl_leaders_tail(leaders, leader));
}

#endif
