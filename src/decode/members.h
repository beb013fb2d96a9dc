#ifndef HL_DECODE_MEMBERS_H
#define HL_DECODE_MEMBERS_H

/* Finds the names of an object's members. Records mostly repeat the order of the one before, so it first tries the
 * name that followed last time, and only then hashes. */

#include "base/buf.h"

typedef struct hl_member {
    hl_view name; /* Owned. */
    ptrdiff_t child;
    uint32_t follower;
} hl_member;

/* The member at 0 is no name but the start of the object. A zeroed one must be given to hl_members_init. */
typedef struct hl_members {
    HL_VEC(hl_member) list;
    uint32_t *table; /* Positions in `list`; 0 is a free place. */
    size_t table_size;
} hl_members;

void hl_members_init(hl_members *members);
void hl_members_free(hl_members *members);

/* Copies `name`, which is not there yet. Returns its position. */
uint32_t hl_members_add(hl_members *members, hl_view name, ptrdiff_t child);

/* 0 if it is not there. */
uint32_t hl_members_find(const hl_members *members, hl_view name);

/* Names are short, and a call to memcmp costs more than comparing them. */
static inline bool hl_members_same_name(hl_view a, hl_view b)
{
    size_t size = a.size;
    if (size != b.size)
        return false;
    if (size > 16)
        return memcmp(a.data, b.data, size) == 0;
    if (size >= 8)
        return memcmp(a.data, b.data, 8) == 0 && memcmp(a.data + size - 8, b.data + size - 8, 8) == 0;
    if (size >= 4)
        return memcmp(a.data, b.data, 4) == 0 && memcmp(a.data + size - 4, b.data + size - 4, 4) == 0;
    return !size ||
           (*a.data == *b.data && a.data[size / 2] == b.data[size / 2] && a.data[size - 1] == b.data[size - 1]);
}

/* As hl_members_find, for the name that comes after the member at `previous`. */
static inline uint32_t hl_members_next(hl_members *members, uint32_t previous, hl_view name)
{
    hl_member *list = members->list.items;
    if (__builtin_expect(!hl_members_same_name(list[list[previous].follower].name, name), 0))
        list[previous].follower = hl_members_find(members, name);
    return list[previous].follower;
}

#endif
