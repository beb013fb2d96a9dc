#ifndef HL_METADATA_EDITOR_H
#define HL_METADATA_EDITOR_H

/* A metadata table that is open for writing, with its newest slices kept true from instant to instant. It is used
 * during the turn of the table that it belongs to, and after any failure it can only be freed. */

#include "metadata/indexes.h"
#include "metadata/store.h"
#include "table/commit.h"

typedef struct hl_metadata_editor {
    hl_metadata_store *store;
    hl_table *table;       /* The store's, */
    hl_timeline *timeline; /* and its timeline. */
    hl_clock *clock;
    hl_file_slices slices[HL_INDEX_COUNT]; /* None for an index that it lacks. */
    char *record_schema;
    char *commit_schema;
    bool has_markers; /* Java gives an index its partition marker only with its first record. */
} hl_metadata_editor;

/* Borrows `data`. The slices are left empty. HL_NOT_FOUND if there is no metadata table. The caller owns *out. */
HL_MUST_USE hl_status hl_metadata_editor_open(hl_table *data, const hl_timeline *data_timeline, hl_clock *clock,
                                              hl_metadata_editor **out, hl_error *err);

/* The same for a new one, which has file groups without files. */
HL_MUST_USE hl_status hl_metadata_editor_create(hl_table *data, const hl_timeline *data_timeline, hl_clock *clock,
                                                const size_t group_counts[HL_INDEX_COUNT], hl_metadata_editor **out,
                                                hl_error *err);

/* Lists the timeline and the slices of `indexes` afresh. */
HL_MUST_USE hl_status hl_metadata_editor_load(hl_metadata_editor *editor, hl_index_set indexes, hl_error *err);

/* Takes in the table's timeline, and says whether the metadata table's is still as the editor knows it. */
HL_MUST_USE hl_status hl_metadata_editor_follow(hl_metadata_editor *editor, const hl_timeline *data_timeline,
                                                bool *is_current, hl_error *err);

/* Past all on both timelines. */
HL_MUST_USE hl_status hl_metadata_next_time(const hl_metadata_editor *editor, hl_time *out, hl_error *err);

/* Takes the instant to `state`, and writes that state's file; `content` may be NULL. */
HL_MUST_USE hl_status hl_metadata_advance(hl_metadata_editor *editor, hl_instant *instant, hl_state state,
                                          const json_t *content, hl_error *err);

/* Removes the instant's files for `state` and all later states, newest first. The editor must then be loaded again. */
HL_MUST_USE hl_status hl_metadata_retract(hl_metadata_editor *editor, const hl_instant *instant, hl_state state,
                                          hl_error *err);

/* The newest compaction, finished or not, or NULL. Borrowed. */
const hl_instant *hl_metadata_last_compaction(const hl_metadata_editor *editor);

/* Whether this is a deltacommit that lies in logs which no compaction has taken. */
bool hl_metadata_is_in_logs(const hl_metadata_editor *editor, const hl_instant *instant);

/* Removes the whole metadata table, or what is left of one. */
HL_MUST_USE hl_status hl_metadata_remove(hl_table *data, hl_error *err);

/* Accepts NULL. */
void hl_metadata_editor_free(hl_metadata_editor *editor);

#endif
