#ifndef HL_METADATA_STATS_INDEX_H
#define HL_METADATA_STATS_INDEX_H

/* Looking up many keys of `column_stats` or `partition_stats` at once. */

#include "metadata/store.h"

/* Hears of a key that was found, by its number. Calls for different keys may come from several threads at once. */
typedef void (*hl_stats_visitor)(void *context, size_t number, const hl_column_stats *stats);

/* While a compaction is pending, Java may work a partition's statistics out from slices that lack their base files. */
bool hl_metadata_has_sound_partition_stats(const hl_metadata_store *store);

/* In layout 1 a log grows, and its statistics may be of only some of its blocks. */
static inline bool hl_stats_cover_slice(const hl_table *table, const hl_file_slice *slice)
{
    return !slice->logs.count || table->dialect.has_completion_times;
}

/* `index` is from hl_metadata_slices. Each block is read once at most. */
HL_MUST_USE hl_status hl_stats_index_find(hl_metadata_store *store, const hl_file_slices *index, const hl_intern *keys,
                                          hl_stats_visitor visit, void *context, hl_error *err);

#endif
