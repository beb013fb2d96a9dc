#ifndef HL_OUTPUT_JSON_H
#define HL_OUTPUT_JSON_H

/* The one spelling of each value, which every text format starts from. */

#include "columns/column.h"

/* Room for putting a map's keys in order, kept so that rows need no allocation. A zeroed one is ready. */
typedef struct hl_json_scratch {
    HL_VEC(struct hl_json_entry) entries;
    hl_buf keys;
} hl_json_scratch;

void hl_json_scratch_free(hl_json_scratch *scratch);

void hl_json_append_string(hl_view text, hl_buf *out);
void hl_json_append_value(const hl_column *column, const hl_field *field, size_t row, hl_json_scratch *scratch,
                          hl_buf *out);

/* The same without quotes or escapes, unless the value is nested. It must not be null. */
void hl_json_append_bare(const hl_column *column, const hl_field *field, size_t row, hl_json_scratch *scratch,
                         hl_buf *out);

#endif
