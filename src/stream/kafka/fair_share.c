#include "stream/kafka/fair_share.h"

#include "base/memory.h"

static size_t grant_at(const hl_claim *claim, size_t level)
{
    return level > claim->taken ? HL_MIN(level - claim->taken, claim->wanted) : 0;
}

static size_t total_at(const hl_claim *claims, size_t count, size_t level)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += grant_at(&claims[i], level);
    return total;
}

void hl_share_fairly(hl_claim *claims, size_t count, size_t total, size_t first)
{
    /* The highest level to which every claim can be filled. */
    size_t level = 0;
    size_t ceiling = 0;
    for (size_t i = 0; i < count; i++)
        ceiling = HL_MAX(ceiling, claims[i].taken + claims[i].wanted);
    if (total_at(claims, count, ceiling) <= total)
        level = ceiling;
    while (level < ceiling) {
        size_t middle = ceiling - (ceiling - level) / 2;
        if (total_at(claims, count, middle) <= total)
            level = middle;
        else
            ceiling = middle - 1;
    }

    size_t left = total - total_at(claims, count, level);
    for (size_t i = 0; i < count; i++) {
        hl_claim *claim = &claims[(first + i) % count];
        claim->granted = grant_at(claim, left ? level + 1 : level);
        left -= claim->granted - grant_at(claim, level);
    }
}
