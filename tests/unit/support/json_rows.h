#ifndef HL_TESTS_JSON_ROWS_H
#define HL_TESTS_JSON_ROWS_H

/* Rows written down as text. The caller frees what these return. */

#include "columns/column.h"

/* One JSON object a line, with ' for ". */
hl_batch batch_of_json(const hl_field *schema, const char *lines);

/* The rows in that same form. */
char *json_of_batch(const hl_field *schema, const hl_batch *rows);

#endif
