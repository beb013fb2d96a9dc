#ifndef HL_SQL_CHANGE_H
#define HL_SQL_CHANGE_H

/* DELETE, UPDATE and INSERT, taken apart so that a query can find their rows. DuckDB gives a syntax tree only for
 * queries, so the clauses are found here, and what is inside them is left to it. */

#include "base/text.h"

typedef enum hl_change_kind {
    HL_CHANGE_DELETE,
    HL_CHANGE_UPDATE,
    HL_CHANGE_INSERT,
} hl_change_kind;

/* Its views borrow from the statement. A zeroed one is safe to free. */
typedef struct hl_change {
    hl_change_kind kind;
    char *table;
    hl_view with;           /* A leading WITH clause, if any. */
    const char *clauses;    /* What follows the table's name. */
    hl_view alias;          /* As written, if any. */
    hl_names columns;       /* That UPDATE sets, or that INSERT lists. */
    HL_VEC(hl_view) values; /* For each column that UPDATE sets. */
    bool has_condition;
    hl_view condition;
    bool is_by_name;
    hl_view source; /* The query or VALUES of an INSERT. */
} hl_change;

/* Whether a normalised statement is one of the three. If so, the members up to `clauses` are filled. */
bool hl_change_recognize(const char *statement, hl_change *out);

/* Fills the rest. Clauses that we do not honour are refused by name. */
HL_MUST_USE hl_status hl_change_parse(hl_change *change, hl_error *err);

void hl_change_free(hl_change *change);

#endif
