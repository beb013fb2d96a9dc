#ifndef HL_COLUMNS_ARROW_LAYOUT_H
#define HL_COLUMNS_ARROW_LAYOUT_H

/* Private to the import from Arrow: what a format string says about an array's buffers. */

#include "columns/arrow.h"

typedef enum hl_arrow_shape {
    HL_ARROW_NULLS,      /* No buffers at all. */
    HL_ARROW_BITS,       /* Booleans. */
    HL_ARROW_NUMBERS,    /* Of `width` bytes each. */
    HL_ARROW_OFFSETS,    /* Bytes or elements, found by offsets of `width` bytes. */
    HL_ARROW_FIXED_SIZE, /* Bytes or elements, `width` to a row. */
    HL_ARROW_VIEWS,      /* Bytes, found by 16-byte views. */
    HL_ARROW_STRUCT,
} hl_arrow_shape;

typedef struct hl_arrow_layout {
    hl_type type; /* What it becomes. */
    hl_arrow_shape shape;
    size_t width;
    bool is_unsigned;
    int64_t multiplier; /* From the array's unit of time to the column's; 0 if there is no need. */
    int64_t divisor;
    int precision;
    int scale;
} hl_arrow_layout;

/* Of `schema` itself, so of the indices if it has a dictionary. */
HL_MUST_USE hl_status hl_arrow_layout_of(const struct ArrowSchema *schema, hl_arrow_layout *out, hl_error *err);

static inline const char *hl_arrow_name(const struct ArrowSchema *schema)
{
    return schema->name ? schema->name : "";
}

#endif
