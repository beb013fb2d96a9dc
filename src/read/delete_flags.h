#ifndef HL_READ_DELETE_FLAGS_H
#define HL_READ_DELETE_FLAGS_H

/* Telling, from its columns, whether a row stands for a delete. */

#include "columns/path.h"
#include "table/config.h"

/* Borrows the schema and the rule. */
typedef struct hl_delete_flags {
    struct {
        hl_field_path path;
        const char *marker; /* How the field prints in a delete. */
    } tests[3];
    size_t count;
} hl_delete_flags;

/* Adds to `projection` the columns of `schema` that can flag a delete. */
void hl_delete_flags_project(const hl_merge_rule *rule, const hl_field *schema, hl_field *projection);

hl_delete_flags hl_delete_flags_find(const hl_merge_rule *rule, const hl_field *schema);

/* Sets each row's kind to HL_RECORD_ROW or HL_RECORD_DELETE. */
void hl_delete_flags_apply(const hl_delete_flags *flags, const hl_batch *rows, uint8_t *kinds);

#endif
