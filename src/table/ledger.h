#ifndef HL_TABLE_LEDGER_H
#define HL_TABLE_LEDGER_H

/* What the active timeline says of file groups, gathered once for a file view. Private to this room. */

#include "table/commit.h"

typedef enum hl_fate {
    HL_FATE_REPLACED,
    HL_FATE_COMPACTING,
    HL_FATE_LOG_COMPACTING,
    HL_FATE_CLUSTERING,
} hl_fate;

typedef struct hl_group_fate {
    char *partition;
    char *file_id;
    hl_fate fate;
    hl_time time; /* Of the instant that says so. */
} hl_group_fate;

typedef struct hl_ledger {
    hl_written_files written; /* By partition. */
    HL_VEC(hl_group_fate) fates;
} hl_ledger;

/* Instants after `as_of`, if it is set, and completed ones before `since` are left out. `out` is zeroed. */
HL_MUST_USE hl_status hl_ledger_load(hl_table *table, const hl_timeline *timeline, const hl_time *since,
                                     const hl_time *as_of, hl_ledger *out, hl_error *err);

/* The time of the instant that gave the group this fate, or NULL. Borrowed. */
const hl_time *hl_ledger_fate(const hl_ledger *ledger, const char *partition, const char *file_id, hl_fate fate);

/* The position in `written` at which a partition's files begin, if it has any. */
size_t hl_ledger_first_written(const hl_ledger *ledger, const char *partition);

void hl_ledger_free(hl_ledger *ledger);

#endif
