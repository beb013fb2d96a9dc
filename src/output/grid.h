#ifndef HL_OUTPUT_GRID_H
#define HL_OUTPUT_GRID_H

/* Rows drawn as a table, for people. A footer counts the rows and says what was left out. */

#include "output/print.h"

/* Of more than `max_rows` rows, only the first and last are shown; 0 shows all, in bounded memory. */
HL_MUST_USE hl_status hl_grid_print(hl_stream_reader *rows, size_t max_rows, const hl_destination *to, hl_error *err);

#endif
