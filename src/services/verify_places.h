#ifndef HL_SERVICES_VERIFY_PLACES_H
#define HL_SERVICES_VERIFY_PLACES_H

/* Finding rows that lie in another partition or bucket than their values call for. */

#include "services/verify_checkup.h"
#include "write/keying.h"

/* Any thread may use it once it is bound. It must not move. */
typedef struct hl_place_rules {
    hl_write_settings settings;
    hl_keying keying;
    bool knows_keys;
    bool knows_partitions;
} hl_place_rules;

/* Borrows `schema`, which has no meta columns. What the table does not settle is left unchecked. */
void hl_place_rules_bind(const hl_checkup *checkup, const hl_field *schema, hl_place_rules *out);
void hl_place_rules_free(hl_place_rules *rules);

/* Of one file group. A zeroed one is empty. */
typedef struct hl_misplaced {
    size_t by_partition;
    size_t by_bucket;
    char *right_partition; /* Of the first such row. */
    size_t right_bucket;
} hl_misplaced;

/* `keys` are the record keys of `rows`, which were read from `slice`. */
void hl_misplaced_count(const hl_place_rules *rules, const hl_file_slice *slice, const hl_batch *rows,
                        const hl_column *keys, hl_misplaced *out);

/* Adds its findings, and frees it. */
void hl_misplaced_report(hl_misplaced *misplaced, const hl_file_slice *slice, hl_checkup *checkup);

#endif
