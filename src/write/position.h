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
} hl_carried_position;

/* Adds the newest position on the timeline, if there is one, to a commit's extra metadata that has none. */
HL_MUST_USE hl_status hl_position_carry(hl_carried_position *carried, hl_journal *journal, json_t *commit,
                                        hl_error *err);

/* Whether it says where a stream is in Kafka, under our key or Hudi Streamer's. */
bool hl_commit_has_offsets(const json_t *commit);

#endif
