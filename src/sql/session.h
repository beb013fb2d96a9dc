#ifndef HL_SQL_SESSION_H
#define HL_SQL_SESSION_H

/* Statements on named tables and files. The contracts are those of hoodlet/sql.h. */

#include "base/text.h"
#include "hoodlet/sql.h"
#include "sql/spark_functions.h"
#include "sql/table_view.h"

struct hl_sql {
    hl_options *options;
    hl_runtime runtime;
    hl_engine *engine;
    hl_spark_functions functions;
    HL_VEC(hl_table_view *) tables;
    hl_names names;    /* Of tables and files. */
    hl_answer *answer; /* Of the query in progress, if there is one. */
    bool is_unaltered; /* No statement of the user's has defined or set anything. */
    bool keeps_order;  /* DuckDB's setting preserve_insertion_order. */
    bool is_abandoned; /* Freed by its owner while a stream was open. */
};

HL_MUST_USE hl_status hl_session_open(const hl_options *options, hl_sql **out, hl_error *err);
HL_MUST_USE hl_status hl_session_attach(hl_sql *session, const char *name, const char *location, hl_error *err);
void hl_session_free(hl_sql *session);

/* The Hudi table of this name, in any case, or NULL. */
hl_table_view *hl_session_table(const hl_sql *session, const char *name);

/* Starts `answer` for a normalised statement. With `may_reorder`, rows from Hudi tables come in any order unless the
 * statement gives one, which lets their scans run in parallel. End the query even on failure. */
HL_MUST_USE hl_status hl_session_start_query(hl_sql *session, const char *statement, bool may_reorder, hl_error *err);
void hl_session_end_query(hl_sql *session);

#endif
