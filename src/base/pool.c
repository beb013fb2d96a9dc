#include "base/pool.h"

#include <pthread.h>
#include <stdint.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/seats.h"

/* Most runs are shorter. One that is not may be waiting for storage, and must not keep the other callers waiting. */
#define SEAT_PERIOD_US 1000000

/* Mostly on the stack of hl_pool_run. Everything that changes is under the pool's lock. */
typedef struct job {
    hl_task task;
    hl_task follow; /* May be NULL, and then so is the next. */
    bool *has_succeeded;
    void *context;
    void (*chore)(void *context); /* NULL while a thread is at it. */
    const hl_log_scope *scope;
    hl_cancellation *cancellation;
    size_t count;
    size_t started;
    size_t running;
    size_t helpers_left; /* Workers that may still join in, */
    size_t spared;       /* of which these are left to other runs while `owner` spares any. */
    const hl_pool *owner;
    bool comes_last;
    size_t failed_index;
    hl_status status;
    hl_error *err;
    const struct job *parent; /* The run of the same pool whose task began this one, or NULL. */
    struct job *older;
} job;

struct hl_pool {
    hl_pool *whole;  /* Has the workers and the jobs: itself, unless this is a part. */
    size_t helpers;  /* Workers that one run may have. */
    hl_seats *seats; /* NULL unless it is shared. */
    pthread_mutex_t lock;
    pthread_cond_t work_arrived;
    pthread_cond_t job_ended;
    job *newest; /* Served first, so that a commit does not queue behind a long compaction. */
    bool closing;
    bool spares_none; /* Under the lock of `whole`. */
    hl_cancellation *cancellation;
    HL_VEC(pthread_t) workers;
};

static _Thread_local const job *job_at_hand; /* Of the innermost task on this thread. */

static bool has_work(const job *candidate)
{
    return candidate->status == HL_OK && candidate->started < candidate->count;
}

static bool wants_helper(const job *candidate)
{
    return has_work(candidate) && candidate->helpers_left > (candidate->owner->spares_none ? 0 : candidate->spared);
}

static job *find_job(const hl_pool *pool)
{
    job *last_resort = NULL;
    for (job *candidate = pool->newest; candidate; candidate = candidate->older) {
        if (wants_helper(candidate) && !candidate->comes_last)
            return candidate;
        if (wants_helper(candidate))
            last_resort = candidate;
    }
    return last_resort;
}

static void note_failure(job *current, size_t index, hl_status status, const hl_error *err)
{
    if (status != HL_OK && (current->status == HL_OK || index < current->failed_index)) {
        current->status = status;
        current->failed_index = index;
        *current->err = *err;
    }
}

/* These five are called and left with the lock held. */
static void run_next_task(hl_pool *pool, job *current)
{
    size_t index = current->started++;
    current->running++;
    pthread_mutex_unlock(&pool->lock);
    hl_error err;
    hl_status status = hl_cancellation_check(current->cancellation, &err);
    const job *outer = job_at_hand;
    job_at_hand = current;
    if (status == HL_OK)
        status = current->task(current->context, index, &err);
    job_at_hand = outer;
    pthread_mutex_lock(&pool->lock);

    note_failure(current, index, status, &err);
    if (current->follow)
        current->has_succeeded[index] = status == HL_OK;
    if ((--current->running == 0 || current->follow) && !has_work(current))
        pthread_cond_broadcast(&pool->job_ended);
}

static void do_chore(hl_pool *pool, job *current)
{
    void (*chore)(void *) = current->chore;
    current->chore = NULL;
    current->running++;
    pthread_mutex_unlock(&pool->lock);
    chore(current->context);
    pthread_mutex_lock(&pool->lock);
    current->chore = chore;
    if (--current->running == 0)
        pthread_cond_broadcast(&pool->job_ended);
}

static void help(hl_pool *pool, job *candidate)
{
    candidate->helpers_left--;
    const hl_log_scope *before = hl_log_enter(candidate->scope);
    if (candidate->chore)
        do_chore(pool, candidate);
    if (has_work(candidate))
        run_next_task(pool, candidate);
    hl_log_enter(before);
    candidate->helpers_left++;
}

/* Short tasks that one of this run's own has handed out. */
static job *find_offspring(const hl_pool *pool, const job *current)
{
    job *candidate = pool->newest;
    while (candidate && !(candidate->parent == current && candidate->comes_last && wants_helper(candidate)))
        candidate = candidate->older;
    return candidate;
}

static void take_part(hl_pool *pool, job *current)
{
    for (size_t followed = 0;;) {
        if (current->follow && followed < current->count && current->has_succeeded[followed]) {
            pthread_mutex_unlock(&pool->lock);
            hl_error err;
            hl_status status = current->follow(current->context, followed, &err);
            pthread_mutex_lock(&pool->lock);
            note_failure(current, followed, status, &err);
            followed = status == HL_OK ? followed + 1 : current->count;
        } else if (has_work(current)) {
            run_next_task(pool, current);
        } else if (current->running) {
            job *offspring = find_offspring(pool, current);
            if (offspring)
                help(pool, offspring);
            else
                pthread_cond_wait(&pool->job_ended, &pool->lock);
        } else {
            return;
        }
    }
}

static void *work(void *argument)
{
    hl_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        job *candidate = find_job(pool);
        if (candidate)
            help(pool, candidate);
        else
            pthread_cond_wait(&pool->work_arrived, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

hl_pool *hl_pool_new(size_t threads)
{
    hl_pool *pool = hl_new(hl_pool);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_arrived, NULL);
    pthread_cond_init(&pool->job_ended, NULL);
    /* If the system refuses a thread, the others and the caller do its share. */
    pthread_t worker;
    for (size_t i = 1; i < threads && pthread_create(&worker, NULL, work, pool) == 0; i++)
        hl_vec_push(&pool->workers, worker);
    pool->whole = pool;
    pool->helpers = pool->workers.count;
    return pool;
}

void hl_pool_obey(hl_pool *pool, hl_cancellation *cancellation)
{
    pool->cancellation = hl_cancellation_share(cancellation);
}

hl_pool *hl_pool_new_shared(size_t threads)
{
    hl_pool *pool = hl_pool_new(threads);
    /* One more, since a run also waits for the disk. */
    pool->seats = hl_seats_new(threads + 1, SEAT_PERIOD_US);
    return pool;
}

hl_pool *hl_pool_new_part(hl_pool *whole, size_t threads)
{
    hl_pool *part = hl_pool_new(1);
    part->whole = whole;
    part->helpers = HL_MIN(threads - 1, whole->helpers);
    return part;
}

/* Leaves the lock held. */
static void post(hl_pool *pool, size_t most_helpers, job *current)
{
    current->scope = hl_log_current_scope();
    current->helpers_left = HL_MIN(pool->helpers, most_helpers);
    current->owner = pool;
    current->parent = job_at_hand && job_at_hand->owner == pool ? job_at_hand : NULL;
    current->cancellation = pool->cancellation;
    pool = pool->whole;
    pthread_mutex_lock(&pool->lock);
    current->older = pool->newest;
    pool->newest = current;
    if (current->count > 1 && wants_helper(current)) {
        pthread_cond_broadcast(&pool->work_arrived);
        if (current->comes_last && current->parent && !has_work(current->parent))
            pthread_cond_broadcast(&pool->job_ended);
    }
}

/* Is called with the lock held, and gives it up. */
static void finish(hl_pool *whole, job *current)
{
    take_part(whole, current);
    job **link = &whole->newest;
    while (*link != current)
        link = &(*link)->older;
    *link = current->older;
    pthread_mutex_unlock(&whole->lock);
}

static hl_status run(hl_pool *pool, size_t most_helpers, job current)
{
    post(pool, most_helpers, &current);
    finish(pool->whole, &current);
    return current.status;
}

hl_status hl_pool_run(hl_pool *pool, size_t count, hl_task task, void *context, hl_error *err)
{
    return hl_pool_run_sparing(pool, 0, count, task, context, err);
}

hl_status hl_pool_run_sparing(hl_pool *pool, size_t spared, size_t count, hl_task task, void *context, hl_error *err)
{
    const job wanted = {.task = task, .context = context, .count = count, .spared = spared, .err = err};
    hl_seats *seats = pool->whole->seats;
    if (!seats || !count || job_at_hand)
        return run(pool, SIZE_MAX, wanted);
    hl_seat seat = hl_seats_take(seats);
    hl_status status = run(pool, SIZE_MAX, wanted);
    hl_seats_leave(seats, seat);
    return status;
}

void hl_pool_spare_none(hl_pool *pool, bool spares_none)
{
    pthread_mutex_lock(&pool->whole->lock);
    pool->spares_none = spares_none;
    pthread_cond_broadcast(&pool->whole->work_arrived);
    pthread_mutex_unlock(&pool->whole->lock);
}

hl_status hl_pool_run_among_idle(hl_pool *pool, size_t most_helpers, size_t count, hl_task task, void *context,
                                 hl_error *err)
{
    return run(pool, most_helpers,
               (job){.task = task, .context = context, .count = count, .comes_last = true, .err = err});
}

hl_status hl_pool_run_pipelined(hl_pool *pool, size_t count, hl_pipelined_tasks tasks, void *context, hl_error *err)
{
    bool *has_succeeded = hl_alloc(count, sizeof *has_succeeded);
    hl_status status =
        run(pool, SIZE_MAX,
            (job){tasks.task, tasks.follow, has_succeeded, context, tasks.chore, .count = count, .err = err});
    free(has_succeeded);
    return status;
}

struct hl_pastime {
    job steps;
    bool (*step)(void *context);
    void *context;
    hl_error ending;
};

static hl_status take_step(void *context, size_t index, hl_error *err)
{
    (void)index;
    const hl_pastime *self = context;
    return self->step(self->context) ? HL_OK : hl_fail(err, HL_CANCELLED, "there is nothing more to do");
}

hl_pastime *hl_pool_begin_pastime(hl_pool *pool, bool (*step)(void *context), void *context)
{
    hl_pastime *self = hl_new(hl_pastime);
    self->steps =
        (job){.task = take_step, .context = self, .count = SIZE_MAX, .comes_last = true, .err = &self->ending};
    self->step = step;
    self->context = context;
    post(pool, 1, &self->steps);
    pthread_mutex_unlock(&pool->whole->lock);
    return self;
}

void hl_pastime_end(hl_pastime *pastime)
{
    if (!pastime)
        return;
    hl_pool *whole = pastime->steps.owner->whole;
    pthread_mutex_lock(&whole->lock);
    pastime->steps.count = 0;
    finish(whole, &pastime->steps);
    free(pastime);
}

void hl_pool_free(hl_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->work_arrived);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->workers.count; i++)
        pthread_join(pool->workers.items[i], NULL);
    hl_vec_free(&pool->workers);
    pthread_cond_destroy(&pool->job_ended);
    pthread_cond_destroy(&pool->work_arrived);
    pthread_mutex_destroy(&pool->lock);
    hl_cancellation_release(pool->cancellation);
    hl_seats_free(pool->seats);
    free(pool);
}
