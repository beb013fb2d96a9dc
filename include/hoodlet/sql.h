#ifndef HOODLET_SQL_H
#define HOODLET_SQL_H

#include <stddef.h>

#include "hoodlet/arrow.h"
#include "hoodlet/options.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A session of SQL, in DuckDB's dialect, on Hudi tables and local files. Use it from one thread at a time. */
typedef struct hl_sql hl_sql;

/* Copies `options`; those of the group `query` apply to every table. The caller owns *out, which is NULL on failure. */
HL_PUBLIC HL_MUST_USE hl_status hl_sql_open(const hl_options *options, hl_sql **out, hl_error *err);

/* Gives a name to a Hudi table, or to a local CSV, JSON or Parquet file. With a NULL `name` it is named after its
 * folder, or after its file without the extensions. */
HL_PUBLIC HL_MUST_USE hl_status hl_sql_attach(hl_sql *sql, const char *name, const char *location, hl_error *err);

/* Runs one statement, which sees each table's newest commit. The caller releases *out before the next call; its
 * `release` is NULL on failure, and for a statement that gives no rows, such as SET. DELETE, UPDATE and INSERT on a
 * Hudi table have made their one commit when this returns, and give one row, with the number of rows changed. */
HL_PUBLIC HL_MUST_USE hl_status hl_sql_execute(hl_sql *sql, const char *statement, struct ArrowArrayStream *out,
                                               hl_error *err);

/* Makes the statement in progress, if any, end with HL_CANCELLED. Any thread may call it, a signal handler too. */
HL_PUBLIC void hl_sql_cancel(hl_sql *sql);

/* Accepts NULL. A stream that is still open stays usable until it is released. */
HL_PUBLIC void hl_sql_free(hl_sql *sql);

#ifdef __cplusplus
}
#endif

#endif
