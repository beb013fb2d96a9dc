#ifndef HL_OUTPUT_GRID_LAYOUT_H
#define HL_OUTPUT_GRID_LAYOUT_H

/* How the width of a terminal is shared between the columns of a grid. */

#include <stdbool.h>
#include <stddef.h>

typedef struct hl_grid_column {
    size_t name_width;
    size_t value_width; /* Of the widest value. */
    bool is_text;       /* Part of a text is of some use; part of a number misleads. */
    size_t width;       /* The result. */
} hl_grid_column;

/* Sets the widths of the first columns, as many as fit, and returns how many those are: at least one. A
 * `terminal_width` of 0 has room for all. */
size_t hl_grid_layout(hl_grid_column *columns, size_t count, size_t terminal_width);

#endif
