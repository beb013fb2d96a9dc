#ifndef HL_TABLE_FILE_VIEW_H
#define HL_TABLE_FILE_VIEW_H

/* Which files make up the table at one time: a listing, judged by the timeline. */

#include "table/timeline.h"

typedef struct hl_data_file {
    char *name; /* Without its partition. */
    uint64_t size;
    hl_time time;            /* As in the name. */
    uint64_t committed_size; /* How much of it active commits say that they wrote; 0 if none says. */
} hl_data_file;

/* A base file and the logs that apply to it. It owns everything. */
typedef struct hl_file_slice {
    char *partition;
    char *file_id;
    hl_time base_instant;      /* While a compaction is pending, that compaction's time. */
    hl_data_file base;         /* `name` is NULL in a slice of logs alone. */
    HL_VEC(hl_data_file) logs; /* In the order in which they merge. */
    bool is_compacting;        /* In a pending compaction or log compaction. */
    bool is_clustering;        /* In a pending clustering. */
} hl_file_slice;

typedef HL_VEC(hl_file_slice) hl_file_slices;

hl_file_slice hl_file_slice_copy(const hl_file_slice *slice);
void hl_file_slice_free(hl_file_slice *slice);
void hl_file_slices_free(hl_file_slices *slices);
uint64_t hl_file_slice_log_bytes(const hl_file_slice *slice);

/* About the size of the base file that would hold it all. */
uint64_t hl_file_slice_merged_size(const hl_file_slice *slice);

/* Any thread may use it once it is open. */
typedef struct hl_file_view hl_file_view;

/* Reads the pending plans and replace commits. Borrows `table` and copies `timeline`. `as_of` may be NULL. */
HL_MUST_USE hl_status hl_file_view_open(hl_table *table, const hl_timeline *timeline, const hl_time *as_of,
                                        hl_file_view **out, hl_error *err);

/* The same for the present, without reading commits before `since`, so a lost file of theirs goes unnoticed. For a
 * table without replace commits. */
HL_MUST_USE hl_status hl_file_view_open_since(hl_table *table, const hl_timeline *timeline, const hl_time *since,
                                              hl_file_view **out, hl_error *err);

/* Appends the newest slice of each live file group of a partition, by file id; a partition that is absent has none.
 * Under a pending compaction it holds the older base file and logs, then the newer logs. A file that an active commit
 * put in such a slice, and that is missing or has another size, is an error that names it. */
HL_MUST_USE hl_status hl_file_view_latest(hl_file_view *view, const char *partition, hl_file_slices *out,
                                          hl_error *err);

/* The same, but a file group with such a file is left out, and the error's message is added to `problems`. */
HL_MUST_USE hl_status hl_file_view_survey(hl_file_view *view, const char *partition, hl_file_slices *out,
                                          hl_names *problems, hl_error *err);

/* The same for a listing that the caller has. `problems` may be NULL. */
HL_MUST_USE hl_status hl_file_view_judge(hl_file_view *view, const char *partition, const hl_entries *entries,
                                         hl_file_slices *out, hl_names *problems, hl_error *err);

/* Adds those that active commits wrote to sorted partitions. */
void hl_file_view_add_written_partitions(const hl_file_view *view, hl_names *out);

/* As hl_table_list_partitions, with those that active commits wrote, so that a lost folder does not go unnoticed. */
HL_MUST_USE hl_status hl_file_view_partitions(const hl_file_view *view, hl_names *out, hl_error *err);

/* Accepts NULL. */
void hl_file_view_free(hl_file_view *view);

/* Appends the partition paths, sorted; "" for an unpartitioned table. Found by their markers, so a folder such as a
 * Spark checkpoint inside the table is none. */
HL_MUST_USE hl_status hl_table_list_partitions(hl_table *table, hl_names *out, hl_error *err);

/* The name of the log that `commit` adds to a slice, which follows different rules in each layout. The caller
 * owns the result. */
char *hl_file_slice_next_log_name(const hl_table *table, const hl_file_slice *slice, const hl_time *commit,
                                  unsigned task);

/* The plan, for hl_instant_write, that compacts these slices whole. The caller owns the result. */
json_t *hl_compaction_plan_encode(const hl_file_slice *slices, size_t count);

/* Appends the slices that a plan of any version names. File sizes are left 0. */
HL_MUST_USE hl_status hl_compaction_plan_decode(const json_t *plan, hl_file_slices *out, hl_error *err);

#endif
