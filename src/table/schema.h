#ifndef HL_TABLE_SCHEMA_H
#define HL_TABLE_SCHEMA_H

#include "columns/field.h"
#include "table/timeline.h"

/* The first five columns of every base file and log record. */
typedef enum hl_meta_column {
    HL_META_COMMIT_TIME,
    HL_META_COMMIT_SEQNO,
    HL_META_RECORD_KEY,
    HL_META_PARTITION_PATH,
    HL_META_FILE_NAME,
    HL_META_COUNT,
} hl_meta_column;

extern const char *const hl_meta_names[HL_META_COUNT];

#define HL_IS_DELETED_FIELD "_hoodie_is_deleted"

/* The meta columns, then those of `schema`. The caller owns the result. */
hl_field hl_schema_with_meta(const hl_field *schema);

typedef struct hl_table_schema {
    hl_field fields; /* Without meta columns. It has no children if the table has no schema yet. */
    char *avro_json; /* As the table stores it; NULL if the fields came from a data file. */
} hl_table_schema;

/* The table's schema, as of a time if `as_of` is not NULL. `out` is zeroed. */
HL_MUST_USE hl_status hl_table_schema_load(hl_table *table, const hl_timeline *timeline, const hl_time *as_of,
                                           hl_table_schema *out, hl_error *err);
void hl_table_schema_free(hl_table_schema *schema);

/* HL_UNSUPPORTED, naming the column, if schema on read has renamed one or given an old name to a new one: matching
 * files' columns by name would then be wrong. */
HL_MUST_USE hl_status hl_table_check_column_names(hl_table *table, hl_error *err);

#endif
