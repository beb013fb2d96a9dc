#include "table/log_order.h"

bool hl_log_block_time(const hl_log_block *block, hl_time *out)
{
    const char *instant = block->headers[HL_HEADER_INSTANT];
    return instant && hl_time_parse(hl_view_of(instant), out);
}

static bool is_of_instant(const hl_ordered_block *candidate, const char *instant)
{
    const char *own = candidate->block->headers[HL_HEADER_INSTANT];
    return own && instant && strcmp(own, instant) == 0;
}

/* A block made by log compaction takes the place of the first block that it stands for. A compacted block that is
 * itself replaced has been moved by then, and is found like any other. */
static void add_compacted(hl_ordered_blocks *blocks, hl_ordered_block merged)
{
    hl_names replaced = {0};
    hl_names_split(merged.block->headers[HL_HEADER_COMPACTED_INSTANTS], ',', &replaced);
    size_t place = blocks->count;
    for (size_t i = blocks->count; i-- > 0;) {
        const char *instant = blocks->items[i].block->headers[HL_HEADER_INSTANT];
        if (hl_names_contain(&replaced, instant)) {
            blocks->items[i].is_dropped = true;
            place = i;
        }
    }
    hl_names_free(&replaced);
    while (place < blocks->count && is_of_instant(&blocks->items[place], merged.block->headers[HL_HEADER_INSTANT]))
        place++;
    hl_vec_push(blocks, merged);
    memmove(&blocks->items[place + 1], &blocks->items[place], (blocks->count - 1 - place) * sizeof merged);
    blocks->items[place] = merged;
}

void hl_ordered_blocks_add(hl_ordered_blocks *blocks, void *file, const hl_log_block *block, bool counts)
{
    const hl_ordered_block next = {file, block, false};
    if (block->type == HL_BLOCK_COMMAND) {
        for (size_t i = 0; i < blocks->count; i++)
            blocks->items[i].is_dropped |= is_of_instant(&blocks->items[i], block->headers[HL_HEADER_TARGET_INSTANT]);
    } else if (block->type == HL_BLOCK_CDC || block->type == HL_BLOCK_CORRUPT || !counts) {
        return;
    } else if (block->headers[HL_HEADER_COMPACTED_INSTANTS]) {
        add_compacted(blocks, next);
    } else {
        hl_vec_push(blocks, next);
    }
}
