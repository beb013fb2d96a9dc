#ifndef HL_SQL_TABLE_VIEW_H
#define HL_SQL_TABLE_VIEW_H

/* A Hudi table as a view in DuckDB, over our own scan. Within one statement, every use of it sees one snapshot. */

#include "read/scan.h"
#include "sql/engine_internal.h"
#include "sql/hints.h"

typedef struct hl_table_view {
    char *name;
    hl_storage *storage;
    hl_engine *engine; /* These three are borrowed. */
    const hl_options *options;
    const hl_runtime *runtime;
    pthread_mutex_t mutex;
    hl_snapshot *snapshot; /* Under `mutex`; NULL until the statement in progress uses the table. */
    hl_hints hints;        /* For every scan of the statement in progress; set before it starts. */
} hl_table_view;

/* Takes `storage`. Free the result only after the engine, which goes on calling it. */
hl_table_view *hl_table_view_new(hl_engine *engine, const char *name, hl_storage *storage, const hl_options *options,
                                 const hl_runtime *runtime);

/* Makes the name known to DuckDB, which fails unless the table can be read. `serial` is new to the engine. */
HL_MUST_USE hl_status hl_table_view_register(hl_table_view *view, size_t serial, hl_error *err);

/* The snapshot of the statement in progress, opened on first use. Borrowed. Any thread. */
HL_MUST_USE hl_status hl_table_view_snapshot(hl_table_view *view, const hl_snapshot **out, hl_error *err);

/* Drops the snapshot and the hints, once the statement's result is freed. */
void hl_table_view_end_statement(hl_table_view *view);

void hl_table_view_free(hl_table_view *view);

#endif
