#ifndef HL_BASE_POOL_H
#define HL_BASE_POOL_H

#include <stdbool.h>
#include <stddef.h>

#include "base/cancellation.h"

typedef struct hl_pool hl_pool;

typedef hl_status (*hl_task)(void *context, size_t index, hl_error *err);

/* `threads` counts the caller of hl_pool_run, so 1 starts none. The caller owns the result. */
hl_pool *hl_pool_new(size_t threads);

/* Once `cancellation` is requested, tasks fail instead of starting. Call it before the first run. */
void hl_pool_obey(hl_pool *pool, hl_cancellation *cancellation);

/* A pool for many callers, each with a part of it. They take turns, so that about `threads` of them are in a run at
 * once, with the memory that tasks take. The caller owns the result. */
hl_pool *hl_pool_new_shared(size_t threads);

/* A pool whose runs use at most `threads` of `whole`, which it borrows. The caller owns the result. */
hl_pool *hl_pool_new_part(hl_pool *whole, size_t threads);

/* Runs `task` for every index below `count`, on the pool and on the calling thread, and waits for them all. Indexes
 * start in order and none starts after a failure; the failure with the lowest index is the one reported. Any thread
 * may call it, a task too. */
HL_MUST_USE hl_status hl_pool_run(hl_pool *pool, size_t count, hl_task task, void *context, hl_error *err);

/* The same, for long tasks: `spared` of the pool's threads stay free for other runs. */
HL_MUST_USE hl_status hl_pool_run_sparing(hl_pool *pool, size_t spared, size_t count, hl_task task, void *context,
                                          hl_error *err);

/* While this is set, such runs get all threads, also those that have begun. For when no other run will come. */
void hl_pool_spare_none(hl_pool *pool, bool spares_none);

/* As hl_pool_run, for short tasks that cost more on another core: a few threads help, if no other run has work for
 * them. Within a task, so does the thread that is waiting for it. */
HL_MUST_USE hl_status hl_pool_run_among_idle(hl_pool *pool, size_t most_helpers, size_t count, hl_task task,
                                             void *context, hl_error *err);

typedef struct hl_pipelined_tasks {
    hl_task task;
    /* Once a task and all before it have succeeded, the calling thread runs this for its index, while later tasks go
     * on. */
    hl_task follow;
    /* May be NULL. Other threads than the caller's do this between their tasks, one at a time. */
    void (*chore)(void *context);
} hl_pipelined_tasks;

/* As hl_pool_run, for short tasks that take no memory of their own: in a shared pool it does not wait for its turn. */
HL_MUST_USE hl_status hl_pool_run_pipelined(hl_pool *pool, size_t count, hl_pipelined_tasks tasks, void *context,
                                            hl_error *err);

typedef struct hl_pastime hl_pastime;

/* Until the caller ends it, a thread that no run has work for takes one short `step` after another, for as long as that
 * returns true. None may ever be taken. */
hl_pastime *hl_pool_begin_pastime(hl_pool *pool, bool (*step)(void *context), void *context);

/* Waits for the step in progress, and frees `pastime`. Accepts NULL. */
void hl_pastime_end(hl_pastime *pastime);

/* Accepts NULL. No run may be in progress. */
void hl_pool_free(hl_pool *pool);

#endif
