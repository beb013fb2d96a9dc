#ifndef HL_WRITE_KEY_ENTRY_H
#define HL_WRITE_KEY_ENTRY_H

#include "base/key_hash.h"

typedef enum hl_key_state {
    HL_KEY_FREE, /* The slot holds no key. */
    HL_KEY_ABSENT,
    HL_KEY_LIVE,
    HL_KEY_DELETED, /* By a delete with this ordering value. */
    HL_KEY_ERASED,  /* By a delete without one. The value is that of the row which a log record would still meet. */
} hl_key_state;

#define HL_NO_GROUP ((UINT32_C(1) << 28) - 1)

/* What the writer knows of one key. */
typedef struct hl_key_entry {
    hl_key_hash hash;
    uint32_t group : 28;
    uint32_t state : 3;
    uint32_t is_duplicated : 1; /* Base files hold it more than once. */
    uint32_t stamp;             /* When it last changed; 0 if it never has. */
    char ordering[];            /* Padded with zeroes to the width that its container has. */
} hl_key_entry;

/* Entries lie `stride` bytes apart: their fixed part, and a width that is a multiple of 8. */
static inline hl_key_entry *hl_key_entry_at(void *entries, size_t stride, size_t index)
{
    return (hl_key_entry *)(void *)((char *)entries + index * stride);
}

static inline void hl_key_entry_copy(hl_key_entry *to, size_t to_stride, const hl_key_entry *from, size_t from_stride)
{
    memcpy(to, from, from_stride);
    memset((char *)to + from_stride, 0, to_stride - from_stride);
}

#endif
