#ifndef HL_BASE_LARGE_TABLE_H
#define HL_BASE_LARGE_TABLE_H

#include "base/memory.h"

/* Memory, not zeroed, for a hash table that will be touched all over. It asks for huge pages, without which nearly
 * every look-up in a large table also misses the TLB; and it starts on a line of the cache, so that small entries lie
 * within one. */
__attribute__((returns_nonnull, malloc)) void *hl_alloc_large_table(size_t count, size_t size);

#endif
