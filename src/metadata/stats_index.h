#ifndef HL_METADATA_STATS_INDEX_H
#define HL_METADATA_STATS_INDEX_H

/* Looking up many keys of `column_stats` or `partition_stats` at once. */

#include "metadata/store.h"

/* Hears of a key that was found, by its number. Calls for different keys may come from several threads at once. */
typedef void (*hl_stats_visitor)(void *context, size_t number, const hl_column_stats *stats);

/* Each block is read once at most. */
HL_MUST_USE hl_status hl_stats_index_find(hl_metadata_store *store, const char *index, const hl_intern *keys,
                                          hl_stats_visitor visit, void *context, hl_error *err);

#endif
