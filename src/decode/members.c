#include "decode/members.h"

#include <xxhash.h>

#include "base/text.h"

void hl_members_init(hl_members *members)
{
    *members = (hl_members){.table = hl_alloc(8, sizeof(uint32_t)), .table_size = 8};
    hl_vec_push(&members->list, (hl_member){.name = {NULL, SIZE_MAX}, .child = -1}); /* No name has that size. */
}

void hl_members_free(hl_members *members)
{
    for (size_t i = 0; i < members->list.count; i++)
        free((void *)members->list.items[i].name.data);
    hl_vec_free(&members->list);
    free(members->table);
    *members = (hl_members){0};
}

static uint32_t *place_of(const hl_members *members, hl_view name)
{
    for (size_t at = XXH3_64bits(name.data, name.size);; at++) {
        uint32_t *place = &members->table[at & (members->table_size - 1)];
        if (!*place || hl_members_same_name(members->list.items[*place].name, name))
            return place;
    }
}

uint32_t hl_members_find(const hl_members *members, hl_view name)
{
    return *place_of(members, name);
}

uint32_t hl_members_add(hl_members *members, hl_view name, ptrdiff_t child)
{
    uint32_t position = (uint32_t)members->list.count;
    hl_vec_push(&members->list, (hl_member){.name = {hl_text_of_view(name), name.size}, .child = child});
    uint32_t first = position;
    if (members->list.count * 2 > members->table_size) {
        free(members->table);
        members->table_size *= 2;
        members->table = hl_alloc(members->table_size, sizeof *members->table);
        first = 1;
    }
    for (uint32_t i = first; i <= position; i++)
        *place_of(members, members->list.items[i].name) = i;
    return position;
}
