#ifndef HL_READ_ORDERING_H
#define HL_READ_ORDERING_H

/* Ordering values as bytes that compare as Java compares the values, whatever their types and number. A null gives no
 * bytes, and so loses. Padding with zeroes changes no comparison. Remembered deletes store this form. */

#include "columns/path.h"

/* Replaces the content of `out`, a binary column, by one value for each row. */
void hl_ordering_encode(const hl_field_paths *fields, const hl_batch *rows, hl_column *out);

/* Appends one field's part. False if `value` is of a class that Java would not compare with the field's. */
bool hl_ordering_append(const hl_field *field, const hl_scalar *value, hl_buf *out);

/* The first eight bytes as a number, which is all there is for one numeric field. */
static inline uint64_t hl_ordering_head(hl_view ordering)
{
    uint64_t head = 0;
    if (ordering.size >= sizeof head)
        memcpy(&head, ordering.data, sizeof head);
    else if (ordering.size)
        memcpy(&head, ordering.data, ordering.size);
    return __builtin_bswap64(head);
}

static inline hl_view hl_ordering_tail(hl_view ordering)
{
    return ordering.size > 8 ? hl_view_at(ordering.data + 8, ordering.size - 8) : hl_view_at(NULL, 0);
}

/* Whether `a` loses to `b` even though it was written later. `b` may be padded. */
static inline bool hl_ordering_is_less(hl_view a, hl_view b)
{
    uint64_t a_head = hl_ordering_head(a);
    uint64_t b_head = hl_ordering_head(b);
    if (a_head != b_head || b.size <= 8)
        return a_head < b_head;
    while (b.size > a.size && b.data[b.size - 1] == 0)
        b.size--;
    return hl_view_compare(a, b) < 0;
}

#endif
