#ifndef HL_SERVICES_HIVE_FOLLOWER_H
#define HL_SERVICES_HIVE_FOLLOWER_H

/* Keeps a Hive metastore in step with a writer's commits, on a thread of its own. It never fails: the rows are safe in
 * the table, so trouble is a warning. Only the writer's coordinator calls it. */

#include "write/writer.h"

typedef struct hl_hive_follower hl_hive_follower;

/* Borrows `writer`. It does nothing unless the writer's options ask for a sync. */
hl_hive_follower *hl_hive_follower_new(hl_writer *writer);

/* Starts a sync if one is due, and never waits. */
void hl_hive_follower_step(hl_hive_follower *follower);

/* Waits until the metastore is up to date, or one try has failed. */
void hl_hive_follower_finish(hl_hive_follower *follower);

typedef struct hl_catalog_lag {
    bool is_on;
    uint64_t commits;  /* Active ones that the catalog is not known to have. */
    int64_t behind_ms; /* For how long it has not caught up; 0 if it has. */
    uint64_t failures; /* Tries that failed in this run. */
    bool is_failing;   /* The last one did. */
} hl_catalog_lag;

/* As of the last step. It touches neither storage nor the network. */
hl_catalog_lag hl_hive_follower_lag(const hl_hive_follower *follower);

/* Unless it was finished, it first gives a metastore that is behind two seconds to catch up. */
void hl_hive_follower_free(hl_hive_follower *follower);

#endif
