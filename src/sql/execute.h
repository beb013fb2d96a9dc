#ifndef HL_SQL_EXECUTE_H
#define HL_SQL_EXECUTE_H

#include "sql/session.h"

/* As hl_sql_execute: hands a statement to DuckDB, or to the writer if it changes a Hudi table. */
HL_MUST_USE hl_status hl_session_execute(hl_sql *session, const char *statement, struct ArrowArrayStream *out,
                                         hl_error *err);

#endif
