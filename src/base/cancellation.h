#ifndef HL_BASE_CANCELLATION_H
#define HL_BASE_CANCELLATION_H

/* A request to stop, shared by a set of options, its copies and the pools made from them. Any thread may call these. */

#include "base/error.h"

typedef struct hl_cancellation hl_cancellation;

/* The caller releases the result of both. */
hl_cancellation *hl_cancellation_new(void);
hl_cancellation *hl_cancellation_share(hl_cancellation *cancellation);

/* Accepts NULL. */
void hl_cancellation_release(hl_cancellation *cancellation);

void hl_cancellation_request(hl_cancellation *cancellation);

/* HL_CANCELLED once it has been requested. Accepts NULL. */
HL_MUST_USE hl_status hl_cancellation_check(const hl_cancellation *cancellation, hl_error *err);

#endif
