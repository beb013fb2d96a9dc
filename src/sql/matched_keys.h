#ifndef HL_SQL_MATCHED_KEYS_H
#define HL_SQL_MATCHED_KEYS_H

/* The keys of the rows that a DELETE or UPDATE matched. The writer goes by key, and plain inserts may have left several
 * rows with one; those would be lost without a word. A zeroed one is empty. */

#include "sql/change.h"
#include "sql/session.h"

typedef struct hl_matched_keys {
    HL_VEC(uint64_t) hashes; /* Of key and partition. A collision can only refuse a statement, never lose a row. */
    hl_names partitions;     /* The first few. */
} hl_matched_keys;

void hl_matched_keys_add(hl_matched_keys *matched, const hl_column *record_keys, const hl_column *partition_paths);

/* Queries the table's keys, so the session has no query in progress. HL_BAD_INPUT, naming a key, if DELETE would take a
 * row that it did not match, or UPDATE would make one row of several. */
HL_MUST_USE hl_status hl_matched_keys_check(hl_matched_keys *matched, hl_sql *session, const hl_change *change,
                                            hl_error *err);

void hl_matched_keys_free(hl_matched_keys *matched);

#endif
