#ifndef HL_SQL_CSV_ROWS_H
#define HL_SQL_CSV_ROWS_H

/* A CSV file cut into cells by DuckDB, with nothing guessed or converted. */

#include "sql/engine.h"

/* Starts on the UTF-8 file behind `fd`. Every row has `width` strings, of which those that its line lacks are null.
 * With a `sample_size`, only so many rows are read, and broken ones are passed over. */
HL_MUST_USE hl_status hl_csv_rows_open(hl_engine *engine, int fd, const char *delimiter, size_t width,
                                       size_t sample_size, hl_answer **out, hl_error *err);

/* As hl_answer_next. */
HL_MUST_USE hl_status hl_csv_rows_next(hl_answer *rows, hl_batch *out, hl_error *err);

/* How many cells the row's line has. */
static inline size_t hl_csv_row_width(const hl_batch *rows, size_t row)
{
    size_t width = rows->child_count;
    while (width && hl_column_is_null(&rows->children[width - 1], row))
        width--;
    return width;
}

/* Empty if the line lacks it. */
static inline hl_view hl_csv_cell(const hl_batch *rows, size_t row, size_t column)
{
    const hl_column *cells = &rows->children[column];
    return hl_column_is_null(cells, row) ? hl_view_of("") : hl_column_view(cells, row);
}

#endif
