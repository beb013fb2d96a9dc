#include "output/grid_layout.h"

#include "base/memory.h"

enum {
    COLUMN_FRAME = 3, /* A space on either side, and the line on its right. */
    NARROWEST_CUT = 18,
    /* Off a terminal nothing is cut, but one huge value must not pad every other row to its size. */
    WIDEST_PADDING = 200,
};

static size_t full_width(const hl_grid_column *column)
{
    return HL_MAX(HL_MAX(column->name_width, column->value_width), 1);
}

static size_t least_width(const hl_grid_column *column)
{
    size_t width = HL_MIN(full_width(column), NARROWEST_CUT);
    return column->is_text ? width : HL_MAX(width, column->value_width);
}

/* Gives `spare` out a column at a time to the narrowest that still cuts something, so most values stay whole. */
static void widen(hl_grid_column *columns, size_t count, size_t spare)
{
    for (; spare > 0; spare--) {
        hl_grid_column *narrowest = NULL;
        for (hl_grid_column *column = columns; column < columns + count; column++)
            if (column->width < full_width(column) && (!narrowest || column->width < narrowest->width))
                narrowest = column;
        if (!narrowest)
            return;
        narrowest->width++;
    }
}

size_t hl_grid_layout(hl_grid_column *columns, size_t count, size_t terminal_width)
{
    if (!terminal_width) {
        for (size_t i = 0; i < count; i++)
            columns[i].width = HL_MIN(full_width(&columns[i]), WIDEST_PADDING);
        return count;
    }
    size_t spare = terminal_width - 1;
    size_t shown = 0;
    for (; shown < count && least_width(&columns[shown]) + COLUMN_FRAME <= spare; shown++) {
        columns[shown].width = least_width(&columns[shown]);
        spare -= columns[shown].width + COLUMN_FRAME;
    }
    if (shown == 0) {
        columns[0].width = spare > COLUMN_FRAME ? spare - COLUMN_FRAME : 1;
        return 1;
    }
    widen(columns, shown, spare);
    return shown;
}
