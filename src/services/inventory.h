#ifndef HL_SERVICES_INVENTORY_H
#define HL_SERVICES_INVENTORY_H

/* The files that are stored, old versions included, where some may have to go. A partition is listed once, when a file
 * of it that was superseded becomes old enough to matter; from then on the commits say what it gains. Only the
 * coordinator uses it. */

#include "base/intern.h"
#include "write/journal.h"

typedef struct hl_stored_file {
    char *name;
    uint64_t size;
    hl_time time; /* It belongs to the slice of the newest base file that is not later than this. */
    bool is_log;
} hl_stored_file;

typedef struct hl_stored_partition hl_stored_partition;

typedef struct hl_stored_group {
    hl_stored_partition *partition;
    char *file_id;
    HL_VEC(hl_stored_file) files; /* By time; a base file before its logs. */
    hl_time replaced;             /* Set once a replace commit has ended the group. */
    bool is_watched;
} hl_stored_group;

typedef HL_VEC(hl_stored_group *) hl_stored_groups;

struct hl_stored_partition {
    char *path;
    hl_stored_groups groups; /* By file id. Until it is listed, only the replaced ones, without files. */
    bool is_listed;
    hl_time superseded; /* Until then: the first commit that superseded a file of it, if any did. */
};

/* What must not leave the active timeline: the newest write that holds each. */
typedef enum hl_keepsake {
    HL_KEEPSAKE_OWN_OFFSETS,
    HL_KEEPSAKE_STREAMER_OFFSETS,
    HL_KEEPSAKE_SCHEMA,
    HL_KEEPSAKE_COUNT,
} hl_keepsake;

/* A zeroed one is empty. */
typedef struct hl_inventory {
    bool is_started;
    hl_timeline noted; /* The active writes that have been taken in. */
    hl_time holders[HL_KEEPSAKE_COUNT];

    hl_intern paths; /* Numbered as `partitions` are. */
    HL_VEC(hl_stored_partition *) partitions;
    HL_VEC(hl_stored_partition *) unlisted; /* Those with `superseded` set. */
    hl_stored_groups watched;               /* Groups that are replaced, or may have more slices than are kept. */

    hl_time last_clean; /* The cleaner's: the newest completed clean that it has read or made, */
    hl_time boundary;   /* and the earliest commit that cleans have retained. */
} hl_inventory;

/* Takes in the writes that have completed since the last call. */
HL_MUST_USE hl_status hl_inventory_refresh(hl_inventory *inventory, hl_journal *journal, hl_error *err);

/* Has every partition listed, whatever the commits say. */
HL_MUST_USE hl_status hl_inventory_doubt_all(hl_inventory *inventory, hl_journal *journal, hl_error *err);

/* Lists the partitions in which a file was superseded before `time`, or at all if it is NULL. Only after a refresh. */
HL_MUST_USE hl_status hl_inventory_list(hl_inventory *inventory, hl_journal *journal, const hl_time *time,
                                        hl_error *err);

/* For a file that has been removed. */
void hl_inventory_forget_file(hl_inventory *inventory, const char *partition, const char *name);

/* Stops watching the groups that are gone, and the live ones that have at most `kept_slices`. */
void hl_inventory_tidy(hl_inventory *inventory, size_t kept_slices);

/* Where the slice that begins at `start` in the group's files ends. */
size_t hl_stored_group_slice_end(const hl_stored_group *group, size_t start);

/* The first replace commit whose replaced files may still be stored; not set if there is none. */
hl_time hl_inventory_oldest_replacement(const hl_inventory *inventory);

void hl_inventory_free(hl_inventory *inventory);

#endif
