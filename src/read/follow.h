#ifndef HL_READ_FOLLOW_H
#define HL_READ_FOLLOW_H

/* One incremental read for each new commit. hoodlet/read.h has the contracts. */

#include "hoodlet/read.h"

HL_MUST_USE hl_status hl_follow_start(const char *location, const hl_options *options, hl_follower **out,
                                      hl_error *err);
HL_MUST_USE hl_status hl_follow_poll(hl_follower *follower, struct ArrowArrayStream *out, hl_error *err);
size_t hl_follow_rows_left(const hl_follower *follower);
void hl_follow_stop(hl_follower *follower);

#endif
