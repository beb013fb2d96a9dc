#ifndef HOODLET_CATALOG_H
#define HOODLET_CATALOG_H

/* Registering a table in a Hive metastore. These only read the table, so they may run beside its writer. The options of
 * the group `catalog` are completed by those that the table remembers. */

#include <stdint.h>

#include "hoodlet/options.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What became of one table in the catalog. Fields are only ever added at the end. */
typedef struct hl_catalog_change {
    const char *database;
    const char *table;
    bool is_created;
    bool has_new_columns;
    uint64_t partitions_added;
    uint64_t partitions_dropped;
} hl_catalog_change;

/* `change` is borrowed for the call. */
typedef struct hl_catalog_observer {
    void (*report)(void *context, const hl_catalog_change *change);
    void *context;
} hl_catalog_observer;

/* Compares every partition. HL_UNREACHABLE if the metastore does not answer, and HL_CONFLICT if a name belongs to
 * another table. `observer` may be NULL; it hears nothing if the table has no columns yet. */
HL_PUBLIC HL_MUST_USE hl_status hl_catalog_sync(const char *location, const hl_options *options,
                                                const hl_catalog_observer *observer, hl_error *err);

/* The same as statements in Hive's SQL, without connecting; "" if the table has no columns yet. The caller frees *out
 * with free(); it is NULL on failure. */
HL_PUBLIC HL_MUST_USE hl_status hl_catalog_ddl(const char *location, const hl_options *options, char **out,
                                               hl_error *err);

#ifdef __cplusplus
}
#endif

#endif
