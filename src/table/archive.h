#ifndef HL_TABLE_ARCHIVE_H
#define HL_TABLE_ARCHIVE_H

/* Reading the instants that have left the active timeline, in either layout. All are completed, and bear the action
 * that their completed file named. */

#include "table/timeline.h"

typedef struct hl_archive_visitor {
    /* Borrows both. `content` is the completed file's, or NULL unless it is wanted. */
    hl_status (*visit)(void *context, const hl_instant *instant, const json_t *content, hl_error *err);
    void *context;
    bool wants_content;
    hl_time since; /* If set, earlier instants are left out. */
} hl_archive_visitor;

/* In no promised order. After a crash in archiving, an instant may come twice, or still be active too. */
HL_MUST_USE hl_status hl_archive_visit(hl_table *table, const hl_archive_visitor *visitor, hl_error *err);

/* Adds the archived instants to `out`, each once. */
HL_MUST_USE hl_status hl_archive_load(hl_table *table, hl_timeline *out, hl_error *err);

/* The same for those from `since` on, at a cost that does not follow the age of a version 8 or 9 table. */
HL_MUST_USE hl_status hl_archive_load_since(hl_table *table, const hl_time *since, hl_timeline *out, hl_error *err);

#endif
