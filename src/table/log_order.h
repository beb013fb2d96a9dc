#ifndef HL_TABLE_LOG_ORDER_H
#define HL_TABLE_LOG_ORDER_H

/* The order in which the blocks of a file slice merge, once rollbacks and log compactions have had their say. */

#include "format/log.h"
#include "table/timeline.h"

/* It borrows both. */
typedef struct hl_ordered_block {
    void *file; /* Whatever the caller knows the block's file by. */
    const hl_log_block *block;
    bool is_dropped;
} hl_ordered_block;

typedef HL_VEC(hl_ordered_block) hl_ordered_blocks;

/* False if the block names no instant. */
bool hl_log_block_time(const hl_log_block *block, hl_time *out);

/* Takes the slice's blocks as they are stored. `counts` says whether the block's instant does. */
void hl_ordered_blocks_add(hl_ordered_blocks *blocks, void *file, const hl_log_block *block, bool counts);

#endif
