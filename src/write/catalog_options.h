#ifndef HL_WRITE_CATALOG_OPTIONS_H
#define HL_WRITE_CATALOG_OPTIONS_H

/* The options of catalog sync. They are settled before a table remembers them, so a mistake stops a run at its start.
 */

#include "base/options.h"

#define HL_OPTION_HIVE_SYNC "hoodie.datasource.hive_sync."

/* Turns the keys of a Spark job into `hive-sync`, moves its database to `hive-database`, and checks all the rest. */
HL_MUST_USE hl_status hl_catalog_options_normalize(hl_options *options, hl_error *err);

/* The same for a sync by hand, adding what the table's `stored` properties remember. One that `connects` needs an
 * address. */
HL_MUST_USE hl_status hl_catalog_options_settle_by_hand(const hl_properties *stored, bool connects, hl_options *options,
                                                        hl_error *err);

bool hl_catalog_option_is_remembered(const hl_option_info *info);

/* For normalised options. */
bool hl_catalog_sync_is_on(const hl_options *options);

/* Adds to `out` the KEY=VALUE lines of an option, which may be absent. */
HL_MUST_USE hl_status hl_catalog_option_lines(const hl_options *options, const char *name, hl_properties *out,
                                              hl_error *err);

/* Hive allows nothing else in the name of a database or table. */
#define HL_CATALOG_NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

typedef struct hl_catalog_address {
    hl_names hosts;
    hl_names ports;
    char *database; /* NULL if none is named. */
} hl_catalog_address;

/* `thrift://HOST[:PORT][,thrift://HOST[:PORT]]...[/DATABASE]`. The caller frees *out, on failure too. */
HL_MUST_USE hl_status hl_catalog_address_parse(const char *text, hl_catalog_address *out, hl_error *err);
void hl_catalog_address_free(hl_catalog_address *address);

#endif
