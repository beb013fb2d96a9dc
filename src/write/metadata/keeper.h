#ifndef HL_WRITE_METADATA_KEEPER_H
#define HL_WRITE_METADATA_KEEPER_H

/* Keeps a table's metadata table in step with its timeline, and builds one that the options ask for. The journal calls
 * it before each change, on the coordinator's thread and during a turn. */

#include "table/timeline.h"
#include "write/metadata/notes.h"

struct hl_writer;

typedef struct hl_keeper hl_keeper;

/* Borrows `writer`, which need not have a table yet. The caller owns the result. */
hl_keeper *hl_keeper_new(struct hl_writer *writer);

/* Refuses, without writing, an index that cannot be kept or built. */
HL_MUST_USE hl_status hl_keeper_check(const hl_keeper *keeper, hl_error *err);

/* Whether opening the table with these options would remove an index. */
bool hl_keeper_would_drop(hl_table *table, const hl_options *options);

/* These two belong to the first turn, before and after its recovery. The first removes what is to be dropped. The
 * second builds what is wanted if the writer `may_commit_nothing`; others build with their first instant. */
HL_MUST_USE hl_status hl_keeper_begin(hl_keeper *keeper, hl_error *err);
HL_MUST_USE hl_status hl_keeper_settle(hl_keeper *keeper, bool may_commit_nothing, hl_error *err);

/* Says that another writer has been at the table. */
void hl_keeper_doubt(hl_keeper *keeper);

/* Replaces *out by what to note of files in the writer's schema. It borrows `stored`, which is that with meta columns.
 */
void hl_keeper_request_notes(hl_keeper *keeper, const hl_field *stored, hl_note_request *out);

/* Commits to the metadata table what `instant` is about to complete with. The instant must not end before *earliest. */
HL_MUST_USE hl_status hl_keeper_commit(hl_keeper *keeper, const hl_instant *instant, const json_t *metadata,
                                       hl_time *earliest, hl_error *err);

/* Takes a write out of the metadata table, before it loses a state that the timeline says it has. */
HL_MUST_USE hl_status hl_keeper_retract(hl_keeper *keeper, const hl_instant *instant, hl_error *err);

/* Removes the metadata table, which the next instant to complete builds again. */
HL_MUST_USE hl_status hl_keeper_discard(hl_keeper *keeper, hl_error *err);

/* The first instant that archiving must leave; not set if there is none. Without a turn, it goes by what it knows. */
HL_MUST_USE hl_status hl_keeper_oldest_needed(hl_keeper *keeper, bool has_turn, hl_time *out, hl_error *err);

/* Accepts NULL. */
void hl_keeper_free(hl_keeper *keeper);

#endif
