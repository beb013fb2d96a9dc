#ifndef HL_BASE_REQUESTS_H
#define HL_BASE_REQUESTS_H

#include "base/pool.h"

/* As hl_pool_run, for tasks that mostly wait for storage: on threads of their own, more than there are cores. */
HL_MUST_USE hl_status hl_requests_run(size_t count, hl_task task, void *context, hl_error *err);

#endif
