#ifndef HL_BASE_INTERN_H
#define HL_BASE_INTERN_H

#include "base/buf.h"

/* Numbers distinct byte strings from 0, in the order that they are first seen. A zeroed one is empty. */
typedef struct hl_intern {
    hl_buf bytes;
    HL_VEC(size_t) ends;
    HL_VEC(uint32_t) slots; /* A number + 1, or 0 where free. */
} hl_intern;

/* The number of `text`, which equals the count so far if it is new. */
size_t hl_intern_add(hl_intern *set, hl_view text);

/* The number of `text`, or -1. */
ptrdiff_t hl_intern_find(const hl_intern *set, hl_view text);

/* Borrowed until the next add. */
hl_view hl_intern_text(const hl_intern *set, size_t number);

/* Keeps the memory. */
void hl_intern_clear(hl_intern *set);
void hl_intern_free(hl_intern *set);

#endif
