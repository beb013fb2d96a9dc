#ifndef HL_STREAM_SPLIT_BATCHES_H
#define HL_STREAM_SPLIT_BATCHES_H

/* Which batches of which Spark queries a table has taken. */

#include "hoodlet/split.h"
#include "write/writer.h"

/* During a turn: says whether the table has the batch, and if not, sets in `extra` what its commit must carry. */
HL_MUST_USE hl_status hl_batches_admit(const hl_writer *writer, const hl_split_batch *batch, bool *is_taken,
                                       hl_properties *extra, hl_error *err);

#endif
