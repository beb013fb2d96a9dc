#ifndef HL_WRITE_SIZING_H
#define HL_WRITE_SIZING_H

/* Which file group takes a new key: a small one until it is full, then a new one. */

#include "write/layout.h"

typedef struct hl_sizing {
    const hl_write_settings *settings;
    double bytes_per_row; /* In a base file. */
    bool is_measured;
    size_t busy_partitions; /* About how many a commit names. */
} hl_sizing;

/* Until a file has been written, estimates a row's size from this batch. */
void hl_sizing_sample(hl_sizing *sizing, const hl_keying *keying, const hl_batch *rows);
void hl_sizing_observe(hl_sizing *sizing, uint64_t file_bytes, size_t rows);

/* Makes a group with room the partition's `insert_target`. */
void hl_sizing_choose_target(const hl_sizing *sizing, hl_layout *layout, hl_partition *partition);

static inline hl_file_group *hl_sizing_place(const hl_sizing *sizing, hl_layout *layout, hl_partition *partition)
{
    if (!partition->insert_target || partition->insert_target->room == 0)
        hl_sizing_choose_target(sizing, layout, partition);
    partition->insert_target->room--;
    return partition->insert_target;
}

#endif
