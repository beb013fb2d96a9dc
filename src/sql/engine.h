#ifndef HL_SQL_ENGINE_H
#define HL_SQL_ENGINE_H

/* One DuckDB database in memory, with its results in our columns. It starts in UTC, and never fetches an extension by
 * itself. Rows of files keep their order. Use an engine and its answers from one thread at a time. */

#include "columns/column.h"

typedef struct hl_engine hl_engine;

/* Loads the library on first use. What does not fit in `memory_bytes` spills to a private folder under TMPDIR. */
HL_MUST_USE hl_status hl_engine_open(size_t memory_bytes, size_t threads, hl_engine **out, hl_error *err);

/* Accepts NULL. Its answer goes first. */
void hl_engine_free(hl_engine *engine);

/* For every connection. `name` is as hl_zone_open takes it. */
HL_MUST_USE hl_status hl_engine_set_timezone(hl_engine *engine, const char *name, hl_error *err);

/* Runs a statement and drops its rows. */
HL_MUST_USE hl_status hl_engine_run(hl_engine *engine, const char *statement, hl_error *err);

/* Rows that are computed as they are read. Free one before the engine's next statement. */
typedef struct hl_answer hl_answer;

HL_MUST_USE hl_status hl_engine_query(hl_engine *engine, const char *statement, hl_answer **out, hl_error *err);

/* Borrowed. Types that we lack become the nearest that loses nothing, text at worst; repeated names get a suffix. */
const hl_field *hl_answer_schema(const hl_answer *answer);

/* Replaces *out, freeing what it held, by the next rows; none at the end. The caller owns them. */
HL_MUST_USE hl_status hl_answer_next(hl_answer *answer, hl_batch *out, hl_error *err);

/* Accepts NULL. */
void hl_answer_free(hl_answer *answer);

/* Append users' text to a statement, so that it stays text: as 'a string', and as "a name". */
void hl_sql_quote_text(const char *text, hl_buf *out);
void hl_sql_quote_name(const char *name, hl_buf *out);

#endif
