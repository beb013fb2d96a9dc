#ifndef HL_STREAM_CHECKPOINT_H
#define HL_STREAM_CHECKPOINT_H

/* A stream's position, as the table's commits hold it. */

#include "stream/offsets.h"
#include "table/timeline.h"

/* Only the commits of our streams have it. */
#define HL_MESSAGES_READ_KEY "hoodlet.messages.read"

typedef struct hl_checkpoint {
    /* The next offsets to read. Topics that a run does not read stay, so that a later run can take them up. */
    hl_offsets offsets;
    char *main_topic;      /* The one in Hudi Streamer's keys, which have room for no more. */
    hl_properties carried; /* Streamer's notes of the overrides that it has applied, and must not apply again. */
    hl_buf lost;           /* The offsets skipped since the last commit, as `topic,partition:first-last` with spaces. */
    char *spark_batch; /* The note of Spark's streaming sink, if that has written since; `offsets` are then stale. */
} hl_checkpoint;

/* `table` is NULL if there is none yet. Unless `is_reset`, offsets that cannot be read are a failure. The caller
 * frees `out`, even then. */
HL_MUST_USE hl_status hl_checkpoint_load(hl_table *table, const hl_timeline *timeline, bool is_reset,
                                         hl_checkpoint *out, hl_error *err);

/* Adds the keys for a commit's extra metadata. */
void hl_checkpoint_encode(const hl_checkpoint *checkpoint, hl_properties *extra);

void hl_checkpoint_free(hl_checkpoint *checkpoint);

#endif
