#ifndef HL_SQL_ENGINE_INTERNAL_H
#define HL_SQL_ENGINE_INTERNAL_H

/* What the rest of this room needs of an engine, beyond its door. */

#include <pthread.h>
#include <stdatomic.h>

#include "sql/duckdb.h"
#include "sql/engine.h"

struct hl_engine {
    duck_database *database;
    duck_connection *connection;
    char *spill_dir;
    /* DuckDB forgets an interruption whenever a statement starts, and one of ours may be several of its own. */
    atomic_bool is_cancelled;
    pthread_mutex_t mutex;
    hl_error cause; /* Under `mutex`: the first failure of our own code in the statement in progress. */
};

/* Async-signal-safe. Statements fail from now until `is_cancelled` is cleared. */
void hl_engine_cancel(hl_engine *engine);

/* Any thread. DuckDB carries only text, so our callbacks leave their error here before they fail the statement. */
void hl_engine_set_cause(hl_engine *engine, const hl_error *cause);

/* Fills `err` for a statement that failed with DuckDB's `message`. Never HL_OK. */
hl_status hl_engine_fail(hl_engine *engine, const char *message, hl_error *err);

/* hl_engine_query in two steps: the first binds names and types, the second starts to compute. *out is the caller's to
 * free, whatever the second gives. */
HL_MUST_USE hl_status hl_answer_prepare(hl_engine *engine, const char *statement, hl_answer **out, hl_error *err);
HL_MUST_USE hl_status hl_answer_start(hl_answer *answer, hl_error *err);

typedef struct hl_scalar_function {
    const char *name; /* Functions of one name are overloads. */
    duck_type_id result;
    duck_type_id parameters[4]; /* Up to the first zero. */
    void (*bind)(duck_bind_info *info);
    duck_scalar_body body;
} hl_scalar_function;

/* The callbacks get `context` as their extra info. */
void hl_engine_add_function(hl_engine *engine, const hl_scalar_function *function, void *context);

/* False for SET, CREATE and the like. */
bool hl_answer_has_rows(const hl_answer *answer);

/* The first batch of a statement that must give one. The caller owns *out. */
HL_MUST_USE hl_status hl_engine_fetch(hl_engine *engine, const char *statement, hl_batch *out, hl_error *err);

#endif
