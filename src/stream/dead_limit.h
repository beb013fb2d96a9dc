#ifndef HL_STREAM_DEAD_LIMIT_H
#define HL_STREAM_DEAD_LIMIT_H

/* `--max-dead-share`: tells a few bad messages from a schema that is simply wrong. */

#include "base/buf.h"

typedef struct hl_dead_limit {
    double max_share;
    /* Of the batch in progress, and of the batches before it that were too small to be judged alone. */
    uint64_t messages;
    uint64_t dead;
    hl_error latest; /* The place and the reason of a dead letter among them. */
} hl_dead_limit;

/* HL_BAD_INPUT if too many are dead. Within a batch it takes far more, since good messages may yet follow. */
HL_MUST_USE hl_status hl_dead_limit_check(hl_dead_limit *limit, bool is_batch_over, hl_error *err);

#endif
