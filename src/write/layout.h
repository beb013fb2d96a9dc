#ifndef HL_WRITE_LAYOUT_H
#define HL_WRITE_LAYOUT_H

/* The table's partitions and file groups as the coordinator knows them, with the key directory that points into them.
 * A partition is listed once, when it is first needed, and from then on kept true commit by commit. */

#include "table/file_view.h"
#include "write/directory.h"
#include "write/journal.h"
#include "write/pending.h"

/* Commits of this run are numbered from HL_FIRST_STAMP, to tell what happened before what. */
enum {
    HL_LOADED_STAMP = 1, /* Of what was read from the table. */
    HL_FIRST_STAMP = 2,
};

typedef struct hl_partition hl_partition;

typedef struct hl_file_group {
    hl_file_slice slice; /* Without files until the group is first written. */
    hl_partition *partition;
    uint32_t number; /* As key entries name it. */
    /* Deletes up to this stamp are, or are about to be, merged into the base file, which no longer pins their keys. */
    uint32_t folded_stamp;
    /* It is not known whether a deleted key is still in the base file, so a key that returns gets a new one. */
    bool has_unsure_deletes;
    bool has_unread_keys;            /* Left out of the directory until the record index leads to it. */
    int64_t busy_until_ms;           /* A change to it stopped a clustering, so the next ones leave it out. */
    struct hl_file_group *successor; /* Once it is clustered away: where the keys that name it now are. */
    uint32_t touched_stamp;          /* Of the last commit that sent it rows, */
    size_t touched_bytes;            /* and their size in memory. */

    /* The commit in progress. */
    hl_pending pending;
    size_t new_keys;
    size_t room; /* For more of them. */
    bool takes_inserts;
    bool needs_base_file;
    hl_row_numbers picked; /* From the batch being routed. */
    hl_buf picked_kinds;
} hl_file_group;

typedef HL_VEC(hl_file_group *) hl_file_groups;

struct hl_partition {
    char *path;
    hl_key_hash salt;  /* Makes a key's hash particular to the partition. */
    uint32_t readings; /* How often it has been opened again. */
    hl_file_groups groups;
    bool has_files;

    /* The index's. */
    bool is_examined;
    bool is_tracked; /* Its keys are in the directory. */
    hl_file_groups by_bucket;
    hl_file_group *insert_target;
    size_t key_count;
    uint32_t used_stamp;
    uint32_t claimed_stamp; /* Of the commit that is to give it its first files. */
};

/* A zeroed one with `journal` and `directory_bytes` set is ready. */
typedef struct hl_layout {
    hl_journal *journal;
    size_t directory_bytes;
    bool ignores_files; /* For commits that replace what is there: partitions open empty. */

    hl_file_view *view;
    hl_intern paths; /* Numbered as `partitions` are. */
    HL_VEC(hl_partition *) partitions;
    bool has_all_partitions;
    hl_file_groups groups; /* By number. */
    size_t retired_count;  /* Of them. */
    hl_directory directory;

    hl_intern stored_paths; /* Of all partitions, open or not, */
    hl_intern parent_paths; /* and of the folders that hold them. */
    bool has_stored_paths;
} hl_layout;

/* Opens the partition, which need not exist, unless it is open. *out is borrowed until the layout is reset. */
HL_MUST_USE hl_status hl_layout_partition(hl_layout *layout, const char *path, hl_partition **out, hl_error *err);
HL_MUST_USE hl_status hl_layout_open_all(hl_layout *layout, hl_error *err);

/* Claims the path of a partition that has no files yet. If its folder would lie inside another partition's, or hold
 * one, which Hudi cannot list, *clash is the other folder's path, for the caller to free; else NULL. */
HL_MUST_USE hl_status hl_layout_claim_path(hl_layout *layout, const char *path, char **clash, hl_error *err);

/* A group without files. `bucket` is negative where there is no bucket index. */
hl_file_group *hl_layout_add_group(hl_layout *layout, hl_partition *partition, ptrdiff_t bucket);

/* The same under an id from hl_file_id_new, which it takes. */
hl_file_group *hl_layout_add_named_group(hl_layout *layout, hl_partition *partition, char *file_id);

/* Takes the group out of its partition. It keeps its number and has no files. `successor` may be NULL. */
void hl_layout_retire_group(hl_layout *layout, hl_file_group *group, hl_file_group *successor);

/* NULL if the partition has no such live group. */
hl_file_group *hl_partition_find_group(const hl_partition *partition, const char *file_id);

static inline bool hl_file_group_has_files(const hl_file_group *group)
{
    return group->slice.base.name || group->slice.logs.count;
}

/* Takes `name`. The new base file holds all that the slice's logs did before `time`; later ones stay. */
void hl_file_group_set_base(hl_file_group *group, char *name, uint64_t size, const hl_time *time, size_t merged_logs);

/* Reads those of `paths` again that are open, after another writer's commit to them. They get new salts, which puts
 * their entries in the directory out of reach. No rows may be pending for them. */
HL_MUST_USE hl_status hl_layout_reopen(hl_layout *layout, const hl_names *paths, hl_error *err);

/* Forgets everything, to be read again as it is needed. No rows may be pending. */
void hl_layout_reset(hl_layout *layout);

#endif
