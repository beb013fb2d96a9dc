#ifndef HOODLET_READ_H
#define HOODLET_READ_H

#include "hoodlet/arrow.h"
#include "hoodlet/options.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The rows of the table at `location`, in no particular order, as the options of the groups `query` and `read` ask.
 * What is read is fixed by this call; later commits do not show. The caller releases `out`, which is left released on
 * failure, and may do so before its end. */
HL_PUBLIC HL_MUST_USE hl_status hl_read(const char *location, const hl_options *options, struct ArrowArrayStream *out,
                                        hl_error *err);

/* Watches a table for new commits. Use it from one thread at a time. */
typedef struct hl_follower hl_follower;

/* Takes the options of hl_read, except those that end the range. It starts from now, or with the rows written since
 * `begin`. The caller owns *out, which is NULL on failure. */
HL_PUBLIC HL_MUST_USE hl_status hl_follower_open(const char *location, const hl_options *options, hl_follower **out,
                                                 hl_error *err);

/* The rows that the next commit inserted or updated, under the table's schema of that moment. Commits come in the order
 * in which they completed, so a slow one is not missed. It does not wait: if there is none yet, `out` is left released.
 * Otherwise the caller releases `out`, before any other call on the follower. */
HL_PUBLIC HL_MUST_USE hl_status hl_follower_next(hl_follower *follower, struct ArrowArrayStream *out, hl_error *err);

/* Whether as many rows have been given as the option `limit` allows. */
HL_PUBLIC bool hl_follower_is_done(const hl_follower *follower);

/* Accepts NULL. */
HL_PUBLIC void hl_follower_free(hl_follower *follower);

#ifdef __cplusplus
}
#endif

#endif
