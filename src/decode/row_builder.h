#ifndef HL_DECODE_ROW_BUILDER_H
#define HL_DECODE_ROW_BUILDER_H

/* Parsed records into rows of a schema. Used by one thread at a time. */

#include "columns/column.h"
#include "decode/message_parser.h"
#include "decode/notices.h"

typedef struct hl_row_builder hl_row_builder;

/* Borrows all three. */
hl_row_builder *hl_row_builder_new(const hl_input_rules *rules, const hl_field *schema, hl_notices *notices);

/* Accepts NULL. */
void hl_row_builder_free(hl_row_builder *builder);

typedef struct hl_row_outcome {
    const char *reason;  /* Why no row was appended, or NULL. Valid until the next call. */
    size_t nulled;       /* Values that `--lenient` replaced. */
    bool exceeds_schema; /* It has an unknown field or a value that did not fit, so a wider schema might suit it. */
    bool deletes;        /* `_hoodie_is_deleted` is set, and the schema has no such column. */
} hl_row_outcome;

/* Appends a whole row or nothing. Of members with one name, the last counts. */
hl_row_outcome hl_row_builder_append(hl_row_builder *builder, const hl_parsed *parsed, hl_batch *rows);

/* Gives the column of a top-level name, or -1 if it is dropped. False unless a record had that name before,
 * and for a delete flag without a column, which needs the whole record's outcome. */
bool hl_row_builder_find_member(const hl_row_builder *builder, hl_view name, ptrdiff_t *child);

/* Appends one value to that column. If it is false, the record must go through hl_row_builder_append instead,
 * once `rows` is truncated to its length. */
bool hl_row_builder_append_member(hl_row_builder *builder, ptrdiff_t child, const hl_token *value, hl_batch *rows);

/* Gives null to the columns that no member of this row has filled. False as above. */
bool hl_row_builder_fill_rest(hl_row_builder *builder, hl_batch *rows);

/* The column of each field of a fixed layout, or -1. A zeroed one has no fields. */
typedef struct hl_column_map {
    HL_VEC(ptrdiff_t) children;
    size_t filled;
    bool is_unusable; /* The builder has not met one of the names, or two lead to one column. */
} hl_column_map;

void hl_column_map_add(hl_column_map *map, const hl_row_builder *builder, hl_view name);
void hl_column_map_free(hl_column_map *map);

/* Ends the row, or if its fields were not all appended, takes it back. Says which. */
static inline bool hl_column_map_end_row(const hl_column_map *map, bool is_whole, hl_row_builder *builder,
                                         hl_batch *rows)
{
    is_whole = is_whole && (map->filled == rows->child_count || hl_row_builder_fill_rest(builder, rows));
    if (is_whole)
        hl_column_end_row(rows);
    else
        hl_column_truncate(rows, rows->length);
    return is_whole;
}

/* For text with HL_TOKEN_PADDING. A copy of constant size is a few moves; the next value overwrites its excess. */
static inline void hl_append_padded_string(hl_view text, hl_column *column)
{
    if (text.size > HL_TOKEN_PADDING) {
        hl_column_append_view(column, text);
        return;
    }
    memcpy(hl_buf_reserve(&column->values, HL_TOKEN_PADDING), text.data, HL_TOKEN_PADDING);
    column->values.size += text.size;
    hl_column_end_bytes(column);
}

#endif
