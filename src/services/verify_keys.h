#ifndef HL_SERVICES_VERIFY_KEYS_H
#define HL_SERVICES_VERIFY_KEYS_H

/* Finding the keys that are stored more than once, by sorting them within the share of memory. */

#include "services/verify_checkup.h"

/* The keys of one partition or, under a global index, of the table. Used by one thread at a time. */
typedef struct hl_key_census hl_key_census;

hl_key_census *hl_key_census_new(const hl_runtime *runtime);

/* `keys` is a string column; its nulls are left out. */
HL_MUST_USE hl_status hl_key_census_add(hl_key_census *census, const hl_column *keys, hl_error *err);

/* Adds one finding if any key came twice. `partition` is NULL for the table. */
HL_MUST_USE hl_status hl_key_census_report(hl_key_census *census, hl_checkup *checkup, const char *partition,
                                           hl_error *err);

void hl_key_census_free(hl_key_census *census);

#endif
