#ifndef HL_DECODE_DEBEZIUM_H
#define HL_DECODE_DEBEZIUM_H

#include "decode/rules.h"

/* Adds to a schema of the source table's columns those that order its rows and mark its deletes, unless it has them.
 * A table, which may be NULL, that does both its own way needs no more. */
void hl_debezium_complete_schema(const hl_input_rules *rules, const hl_field *table_schema, hl_field *schema);

#endif
