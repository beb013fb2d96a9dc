#ifndef HL_WRITE_INDEX_H
#define HL_WRITE_INDEX_H

/* Sends each row to its file group, and settles ordering on the way wherever the key directory knows the key. */

#include "write/data_file.h"
#include "write/graves.h"
#include "write/key_finder.h"
#include "write/sizing.h"

/* A second place that holds a key: plain inserts leave such, and so do deletes that are still in logs. */
typedef struct hl_duplicate {
    hl_key_hash hash;
    uint32_t group;
} hl_duplicate;

/* It borrows what it points to. The coordinator's alone. */
typedef struct hl_index {
    const hl_write_settings *settings;
    const hl_table_config *config;
    const hl_keying *keying;
    const hl_file_context *files; /* NULL while the table does not exist. */
    hl_layout *layout;
    const hl_spill *spill; /* Of the pending rows. */
    hl_sizing sizing;
    hl_graves graves;
    bool orders_deletes; /* Delete entries in logs carry their ordering values. */
    /* Deletes have come that the schema did not foretell, so no bucket is written blindly any more. */
    bool tracks_buckets;
    bool searches_everywhere; /* Some have come without a partition. */
    HL_VEC(hl_duplicate) duplicates;
    hl_key_finder finder;

    /* Unless `parts` is 0, this writer has only the buckets of one part (staged.h). */
    size_t part;
    size_t parts;
    bool has_last_spilled; /* The commit before this one, which is thus no guide to how much to keep in memory. */

    /* The commit in progress. */
    uint32_t stamp;
    bool has_begun;
    hl_file_groups touched;
    HL_VEC(hl_partition *) partitions; /* Those that rows named. */
    size_t new_partitions;
    size_t pending_bytes;
    size_t applied;
    size_t stale;
    size_t dropped_deletes; /* Stale because an insert deletes nothing. */

    /* The batch being routed. */
    hl_file_groups receiving;
    HL_VEC(hl_partition *) by_path;
} hl_index;

/* Copies each row to the pending rows of its group, or counts it as stale. */
HL_MUST_USE hl_status hl_index_route(hl_index *index, const hl_batch *rows, const hl_row_keys *keys,
                                     const hl_reject_handler *handler, hl_error *err);

/* Whether routing these rows may read file groups that this run has written. */
bool hl_index_may_read_again(const hl_index *index, const hl_row_keys *keys);

/* For rows that another process has routed: counts their partition as named and, if they made files, checks it. */
HL_MUST_USE hl_status hl_index_admit(hl_index *index, const char *path, bool has_files, hl_error *err);

/* Makes a partition ready for routing: finds its buckets and, if the rules in force need them, reads its keys. */
HL_MUST_USE hl_status hl_index_examine(hl_index *index, hl_partition *partition, hl_error *err);

/* Reads the keys of one group, which has files. What this run has learnt of a key stays. */
HL_MUST_USE hl_status hl_index_load_group(hl_index *index, hl_file_group *group, hl_error *err);

/* Reads the keys of the buckets that have been written blindly so far, with their pending rows. */
HL_MUST_USE hl_status hl_index_track_buckets(hl_index *index, hl_error *err);

/* The key's hash in the directory. */
static inline hl_key_hash hl_index_salt(const hl_index *index, const hl_partition *partition, hl_key_hash hash)
{
    if (index->settings->is_global)
        return hash;
    return (hl_key_hash){hash.low ^ partition->salt.low, hash.high ^ partition->salt.high};
}

/* Resets the layout, and with it all that is known of keys. No rows may be pending. */
void hl_index_forget(hl_index *index);

/* Frees the pending rows, and starts on the next commit. */
void hl_index_end_commit(hl_index *index);

void hl_index_free(hl_index *index);

#endif
