#ifndef HL_WRITE_DIRECTORY_H
#define HL_WRITE_DIRECTORY_H

/* The key directory: an entry for each key's hash, in bounded memory. Recent entries are in a hash table; when that is
 * full they spill to a sorted run, and runs of like size merge. It is a cache, and can be rebuilt from the table. */

#include "base/hot.h"
#include "write/sorted_run.h"

typedef struct hl_directory {
    size_t memory_bytes;
    void *slots;
    size_t stride;
    size_t capacity;
    size_t used;
    HL_VEC(hl_sorted_run) runs; /* Oldest first. */
} hl_directory;

hl_directory hl_directory_make(size_t memory_bytes);

/* The key's entry, for the caller to change, with room for an ordering value of this size. A key that is not known gets
 * one in the state HL_KEY_ABSENT. It is borrowed until the next look-up. */
HL_MUST_USE hl_status hl_directory_find(hl_directory *directory, hl_key_hash hash, size_t ordering_size,
                                        hl_key_entry **out, hl_error *err);

/* The same without making an entry: *out is NULL if there is none. `*ordering` is its value. */
HL_MUST_USE hl_status hl_directory_peek(hl_directory *directory, hl_key_hash hash, const hl_key_entry **out,
                                        hl_view *ordering, hl_error *err);

/* Hides the wait for memory, if it is called a few keys ahead. */
static inline void hl_directory_prefetch(const hl_directory *directory, hl_key_hash hash)
{
    const hl_key_entry *home =
        hl_key_entry_at(directory->slots, directory->stride, hl_hash_to_range(hash.high, directory->capacity));
    __builtin_prefetch(home);
    hl_prefetch_past(home, 2 * directory->stride - 1);
}

static inline hl_view hl_directory_ordering(const hl_directory *directory, const hl_key_entry *entry)
{
    return hl_view_at(entry->ordering, directory->stride - sizeof *entry);
}

static inline void hl_directory_set_ordering(const hl_directory *directory, hl_key_entry *entry, hl_view ordering)
{
    size_t width = directory->stride - sizeof *entry;
    if (width == 8 && ordering.size == 8) {
        memcpy(entry->ordering, ordering.data, 8);
        return;
    }
    memset(entry->ordering, 0, width);
    if (ordering.size)
        memcpy(entry->ordering, ordering.data, ordering.size);
}

/* Counts a key once for each run that has it. */
size_t hl_directory_size(const hl_directory *directory);

void hl_directory_free(hl_directory *directory);

#endif
