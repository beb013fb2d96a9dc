#ifndef HL_WRITE_STREAMS_H
#define HL_WRITE_STREAMS_H

/* Which streams may run together: those that have no topic in common. Each holds a lock, and names its topics in a file
 * beside it. Everyone takes their own lock before trying the others', so of two rivals at least one sees the other.
 * Each failure is HL_CONFLICT, naming the holder. The caller releases *out, even then. */

#include "write/locks.h"

HL_MUST_USE hl_status hl_streams_join(hl_storage *storage, const hl_names *topics, hl_lock **out, hl_error *err);

/* Whether nobody excludes streams. During a turn, so that two which start together do not take each other for that. */
HL_MUST_USE hl_status hl_streams_check_welcome(hl_storage *storage, hl_error *err);

/* Takes HL_WRITER_LOCK, which cannot be had beside any stream. */
HL_MUST_USE hl_status hl_streams_exclude(hl_storage *storage, hl_lock **out, hl_error *err);

#endif
