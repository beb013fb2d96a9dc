#ifndef HL_SERVICES_HIVE_PARTITIONS_H
#define HL_SERVICES_HIVE_PARTITIONS_H

/* Making the partitions of one catalog table match the folders. */

#include "base/intern.h"
#include "services/hive/definition.h"
#include "services/hive/folders.h"

typedef struct hl_hive_partitions {
    /* All borrowed. */
    hl_metastore *metastore;
    const hl_thrift *stored; /* The Table as the metastore has it. */
    hl_table *table;
    const hl_hive_keys *keys;
    const atomic_bool *is_cancelled;
    hl_intern *known; /* Folders that are known to be registered, and so cost no call. It is kept true. */

    size_t added; /* Exact if the folders are whole; otherwise some may have been there. */
    size_t dropped;
    size_t unfit; /* Folders that cannot be registered. */
    hl_error first_unfit;
} hl_hive_partitions;

/* A partition is dropped only if its own location is a folder of this table that has no file group. */
HL_MUST_USE hl_status hl_hive_partitions_match(hl_hive_partitions *self, const hl_hive_folders *folders, hl_error *err);

#endif
