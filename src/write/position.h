#ifndef HL_WRITE_POSITION_H
#define HL_WRITE_POSITION_H

/* A stream's position lives in the table's commits. Those that the stream did not make repeat it, so that old commits
 * can be archived, and every commit can be restored, without losing it. */

#include "base/properties.h"
#include "write/journal.h"

/* A zeroed one is ready. */
typedef struct hl_carried_position {
    hl_properties keys;
    bool is_known;
    /* A stream's. Both are offsets by topic. */
    json_t *own;    /* As the stream last read or gave them. */
    json_t *stored; /* As the table has them; NULL after another writer's commit. */
} hl_carried_position;

/* Adds the newest position on the timeline, if there is one, to a commit's extra metadata that has none. */
HL_MUST_USE hl_status hl_position_carry(hl_carried_position *carried, hl_journal *journal, json_t *commit,
                                        hl_error *err);

/* Notes the offsets that a stream is about to resume from. */
HL_MUST_USE hl_status hl_position_begin(hl_carried_position *carried, hl_journal *journal, hl_error *err);

/* Gives a stream's commit the table's offsets for every topic in which that stream has not moved. HL_CONFLICT if
 * another writer has moved one in which it has, or one of its `topics`. */
HL_MUST_USE hl_status hl_position_merge(hl_carried_position *carried, hl_journal *journal, const hl_names *topics,
                                        json_t *commit, hl_error *err);

/* After another writer's commit. */
void hl_position_outdate(hl_carried_position *carried);

void hl_position_free(hl_carried_position *carried);

/* Whether it says where a stream is in Kafka, under our key or Hudi Streamer's. */
bool hl_commit_has_offsets(const json_t *commit);

#endif
