#ifndef HL_READ_WANTED_KEYS_H
#define HL_READ_WANTED_KEYS_H

#include "columns/predicate.h"
#include "table/config.h"

/* Appends to the string column `out` the record keys that rows which meet all the predicates can have, and perhaps
 * others. It appends none if the predicates do not narrow them down. */
void hl_wanted_keys(const hl_table_config *config, const hl_predicate *predicates, size_t count, hl_column *out);

#endif
