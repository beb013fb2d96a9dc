#ifndef HL_COLUMNS_RESULT_H
#define HL_COLUMNS_RESULT_H

/* A small table of results, built cell by cell: left to right, then row by row. A zeroed one is safe to free. */

#include "columns/column.h"
#include "hoodlet/arrow.h"

typedef struct hl_result_column {
    const char *name;
    hl_type type; /* Boolean, long, double, timestamp or string. */
} hl_result_column;

typedef struct hl_result {
    hl_field schema;
    hl_batch rows;
    size_t next_column;
} hl_result;

hl_result hl_result_make(const hl_result_column *columns, size_t count);

/* Each adds one cell, whose column must have that type. A row ends with its last cell. */
void hl_result_add_text(hl_result *result, const char *text); /* NULL adds a null. */
void hl_result_add_long(hl_result *result, int64_t value);    /* Also a timestamp's microseconds. */
void hl_result_add_double(hl_result *result, double value);
void hl_result_add_boolean(hl_result *result, bool value);
void hl_result_add_null(hl_result *result);

/* Takes `result`, leaving it zeroed. The caller releases `out`. */
void hl_result_export(hl_result *result, struct ArrowArrayStream *out);
void hl_result_free(hl_result *result);

#endif
