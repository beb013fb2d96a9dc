#ifndef HL_SQL_HINTS_H
#define HL_SQL_HINTS_H

/* DuckDB tells a table function of no filters, so they are taken from the statement's syntax tree. A wrong hint loses
 * rows and a missing one only time: whatever is not plainly safe is left out. */

#include "columns/predicate.h"
#include "sql/syntax.h"

/* Owns its predicates' values and their bytes; borrows their column names from the schema. */
typedef HL_VEC(hl_predicate) hl_hints;

void hl_hints_free(hl_hints *hints);

/* The WHERE clause that every row read from a table must pass to count. Borrows from the tree. */
typedef struct hl_table_filter {
    const json_t *condition;
    const char *qualifier; /* What the table is called there. */
    bool owns_bare_names;  /* Whether a bare name of one of its columns can mean nothing else. */
} hl_table_filter;

/* False unless the query reads the table just once, under such a clause. It holds only in a session whose user has
 * defined and set nothing, since a view or macro could read the table unseen, and a collation changes comparisons. */
bool hl_table_filter_find(const json_t *tree, const char *table, hl_table_filter *out);

/* Appends the parts of the filter that compare a column of `schema` with constants. */
void hl_hints_from_filter(hl_engine *engine, const hl_table_filter *filter, const hl_field *schema, hl_hints *out);

#endif
