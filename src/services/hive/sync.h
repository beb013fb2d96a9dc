#ifndef HL_SERVICES_HIVE_SYNC_H
#define HL_SERVICES_HIVE_SYNC_H

/* Bringing a Hive metastore up to date with a table. It only reads the table, so it needs no lock. How far it has come
 * is kept in the metastore, under the keys of Java's sync, so either can carry on after the other. */

#include "base/intern.h"
#include "hoodlet/catalog.h"
#include "services/hive/definition.h"
#include "services/hive/folders.h"

/* For one thread at a time. Set the first members and zero the rest. */
typedef struct hl_hive_sync {
    hl_table *table;           /* Borrowed. */
    const hl_options *options; /* Normalised; borrowed. */
    bool compares_all;         /* Every partition is compared, and not only those of the commits that are new. */
    hl_catalog_observer observer;
    atomic_bool is_cancelled; /* Any thread may set it. */

    struct hl_hive_memory {
        hl_hive_mark left; /* `known` holds only while the metastore still has this mark. */
        hl_intern known;
    } memories[HL_HIVE_MAX_TABLES];
} hl_hive_sync;

/* Does nothing while the table has no columns. What can be done is done, even if one part is refused. The error names
 * the metastore; HL_UNREACHABLE if it did not answer. */
HL_MUST_USE hl_status hl_hive_sync_run(hl_hive_sync *sync, hl_error *err);
void hl_hive_sync_free(hl_hive_sync *sync);

#endif
