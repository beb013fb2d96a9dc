#ifndef HL_METADATA_INDEXES_H
#define HL_METADATA_INDEXES_H

/* Which indexes a table has, as its properties and its file of definitions say. */

#include "table/timeline.h"

/* Those that we keep. */
typedef enum hl_metadata_index {
    HL_INDEX_FILES,
    HL_INDEX_COLUMN_STATS,
    HL_INDEX_PARTITION_STATS,
    HL_INDEX_RECORDS,
    HL_INDEX_COUNT,
} hl_metadata_index;

extern const char *const hl_metadata_index_names[HL_INDEX_COUNT];

/* A bit for each. */
typedef unsigned hl_index_set;

#define HL_INDEX_BIT(index) (1U << (index))

static inline bool hl_index_set_has(hl_index_set set, hl_metadata_index index)
{
    return set & HL_INDEX_BIT(index);
}

/* The caller owns the result. */
char *hl_index_set_print(hl_index_set set);

/* A zeroed one is safe to free. */
typedef struct hl_announcement {
    hl_index_set kept;
    hl_index_set owed; /* We removed these, to build them again. */
    hl_names foreign;  /* Those that we cannot keep, and any that another engine has only begun. */
    bool has_definitions;
    hl_names stat_columns; /* As defined; none before table version 8. */
    bool has_typed_stats;  /* Bounds are stored as from Hudi 1.1 on. */
} hl_announcement;

/* Replaces *out. It reads the definitions only if they bear on an index. */
HL_MUST_USE hl_status hl_announcement_read(hl_table *table, hl_announcement *out, hl_error *err);

/* Stores `kept` and `owed`, and withdraws the foreign indexes. It calls hl_table_update, whose conditions apply. */
HL_MUST_USE hl_status hl_announcement_write(hl_table *table, const hl_announcement *announcement, hl_error *err);

/* Stores the definitions of `indexes`, where the table's version has any, and removes all others. */
HL_MUST_USE hl_status hl_announcement_define(hl_table *table, const hl_announcement *announcement, hl_index_set indexes,
                                             hl_error *err);

void hl_announcement_free(hl_announcement *announcement);

/* HL_UNSUPPORTED, naming them, if the table has foreign indexes. */
HL_MUST_USE hl_status hl_metadata_check_keepable(hl_table *table, hl_error *err);

#endif
