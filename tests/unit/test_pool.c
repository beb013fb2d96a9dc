#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/pool.h"
#include "support/check.h"

enum {
    TASKS = 100
};

typedef struct tally {
    hl_pool *pool;
    atomic_int runs[TASKS];
    atomic_int arrived;
} tally;

static hl_status count_run(void *context, size_t index, hl_error *err)
{
    (void)err;
    ((tally *)context)->runs[index]++;
    return HL_OK;
}

static hl_status run_all_again(void *context, size_t index, hl_error *err)
{
    (void)index;
    return hl_pool_run(((tally *)context)->pool, TASKS, count_run, context, err);
}

static void tasks_may_run_tasks_and_each_runs_once(void **state)
{
    (void)state;
    for (size_t threads = 1; threads <= 4; threads++) {
        tally counts = {.pool = hl_pool_new(threads)};
        assert_ok(hl_pool_run(counts.pool, 0, run_all_again, &counts, &test_err));
        assert_ok(hl_pool_run(counts.pool, 7, run_all_again, &counts, &test_err));
        hl_pool_free(counts.pool);
        for (size_t i = 0; i < TASKS; i++)
            assert_int_equal(counts.runs[i], 7);
    }
}

/* Three must be running at once for any to end, and the highest fails first. */
static hl_status fail_in_reverse(void *context, size_t index, hl_error *err)
{
    tally *counts = context;
    counts->runs[index]++;
    while (counts->arrived < 2 - (int)index)
        sched_yield();
    counts->arrived++;
    return hl_fail(err, HL_IO, "task %zu failed", index);
}

static void the_lowest_failure_is_reported_and_no_more_tasks_start(void **state)
{
    (void)state;
    tally counts = {.pool = hl_pool_new(3)};
    assert_fails(hl_pool_run(counts.pool, TASKS, fail_in_reverse, &counts, &test_err), HL_IO, "task 0 failed");
    assert_int_equal(counts.arrived, 3);
    assert_ok(hl_pool_run(counts.pool, TASKS, count_run, &counts, &test_err));
    assert_int_equal(counts.runs[TASKS - 1], 1);
    hl_pool_free(counts.pool);
}

static hl_status stay_on_the_callers_thread(void *context, size_t index, hl_error *err)
{
    (void)index;
    pthread_t *caller = context;
    usleep(1000);
    return pthread_equal(*caller, pthread_self()) ? HL_OK : hl_fail(err, HL_CONFLICT, "a spared thread ran a task");
}

static void a_spared_thread_takes_no_task(void **state)
{
    (void)state;
    hl_pool *pool = hl_pool_new(2);
    pthread_t caller = pthread_self();
    assert_ok(hl_pool_run_sparing(pool, 1, 50, stay_on_the_callers_thread, &caller, &test_err));
    hl_pool_free(pool);
}

typedef struct meeting {
    hl_pool *pool;
    pthread_barrier_t barrier;
} meeting;

static hl_status wait_for_another(void *context, size_t index, hl_error *err)
{
    (void)err;
    meeting *self = context;
    if (index == 0)
        hl_pool_spare_none(self->pool, true);
    pthread_barrier_wait(&self->barrier);
    return HL_OK;
}

static void a_spared_thread_joins_a_run_once_none_is_spared(void **state)
{
    (void)state;
    meeting self = {hl_pool_new(2)};
    pthread_barrier_init(&self.barrier, NULL, 2);
    assert_ok(hl_pool_run_sparing(self.pool, 1, 2, wait_for_another, &self, &test_err));
    pthread_barrier_destroy(&self.barrier);
    hl_pool_free(self.pool);
}

typedef struct delegation {
    meeting both;
    pthread_t caller;
} delegation;

static hl_status meet(void *context, size_t index, hl_error *err)
{
    (void)index;
    (void)err;
    pthread_barrier_wait(&((delegation *)context)->both.barrier);
    return HL_OK;
}

/* Each thread gets one of these. The worker's then needs a second thread, and there is only the caller. */
static hl_status meet_then_delegate(void *context, size_t index, hl_error *err)
{
    delegation *self = context;
    hl_status status = meet(self, index, err);
    if (pthread_equal(self->caller, pthread_self()))
        return status;
    usleep(1000); /* So that the caller must be woken. */
    return hl_pool_run_among_idle(self->both.pool, 1, 2, meet, self, err);
}

static void a_waiting_caller_helps_with_what_its_tasks_hand_out(void **state)
{
    (void)state;
    delegation self = {{hl_pool_new(2)}, pthread_self()};
    pthread_barrier_init(&self.both.barrier, NULL, 2);
    assert_ok(hl_pool_run(self.both.pool, 2, meet_then_delegate, &self, &test_err));
    pthread_barrier_destroy(&self.both.barrier);
    hl_pool_free(self.both.pool);
}

typedef struct procession {
    tally counts;
    pthread_t caller;
    size_t followed;
    atomic_int at_chore;
    atomic_bool has_misplaced_chore;
} procession;

static hl_status fail_at_90(void *context, size_t index, hl_error *err)
{
    ((procession *)context)->counts.runs[index]++;
    return index == 90 ? hl_fail(err, HL_IO, "task 90 failed") : HL_OK;
}

static void note_chore(void *context)
{
    procession *self = context;
    if (self->at_chore++ || pthread_equal(self->caller, pthread_self()))
        self->has_misplaced_chore = true;
    sched_yield();
    self->at_chore--;
}

static hl_status follow_in_order(void *context, size_t index, hl_error *err)
{
    procession *self = context;
    bool is_due = index == self->followed++ && self->counts.runs[index] == 1;
    return is_due && pthread_equal(self->caller, pthread_self()) ? HL_OK : hl_fail(err, HL_CONFLICT, "out of turn");
}

static void the_caller_follows_each_task_in_order_up_to_a_failure(void **state)
{
    (void)state;
    for (size_t threads = 1; threads <= 4; threads++) {
        hl_pool *pool = hl_pool_new(threads);
        procession whole = {.caller = pthread_self()};
        procession cut = {.caller = pthread_self()};
        const hl_pipelined_tasks tasks = {fail_at_90, follow_in_order, note_chore};
        assert_ok(hl_pool_run_pipelined(pool, 90, tasks, &whole, &test_err));
        assert_fails(hl_pool_run_pipelined(pool, TASKS, tasks, &cut, &test_err), HL_IO, "task 90");
        assert_int_equal(whole.followed, 90);
        assert_int_equal(cut.followed, 90);
        assert_false(whole.has_misplaced_chore || whole.at_chore || cut.has_misplaced_chore || cut.at_chore);
        hl_pool_free(pool);
    }
}

typedef struct stepper {
    atomic_int steps;
    atomic_bool is_in_step;
    int wanted;
} stepper;

static bool take_slow_step(void *context)
{
    stepper *self = context;
    self->is_in_step = true;
    bool wants_more = ++self->steps != self->wanted;
    usleep(2000);
    self->is_in_step = false;
    return wants_more;
}

static void a_pastime_stops_when_it_is_done_or_ended_and_needs_a_second_thread(void **state)
{
    (void)state;
    for (int wanted = 0; wanted <= 3; wanted += 3) {
        tally counts = {.pool = hl_pool_new(2)};
        stepper self = {.wanted = wanted};
        hl_pastime *pastime = hl_pool_begin_pastime(counts.pool, take_slow_step, &self);
        while (self.steps < 3)
            usleep(100);
        assert_ok(hl_pool_run(counts.pool, TASKS, count_run, &counts, &test_err));
        usleep(wanted ? 10000 : 0);
        hl_pastime_end(pastime);
        assert_false(self.is_in_step);
        int steps = self.steps;
        usleep(10000);
        assert_int_equal(self.steps, wanted ? wanted : steps);
        hl_pool_free(counts.pool);
    }
    hl_pool *alone = hl_pool_new(1);
    stepper never = {0};
    hl_pastime_end(hl_pool_begin_pastime(alone, take_slow_step, &never));
    assert_int_equal(never.steps, 0);
    hl_pool_free(alone);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tasks_may_run_tasks_and_each_runs_once),
        cmocka_unit_test(the_lowest_failure_is_reported_and_no_more_tasks_start),
        cmocka_unit_test(the_caller_follows_each_task_in_order_up_to_a_failure),
        cmocka_unit_test(a_spared_thread_takes_no_task),
        cmocka_unit_test(a_spared_thread_joins_a_run_once_none_is_spared),
        cmocka_unit_test(a_waiting_caller_helps_with_what_its_tasks_hand_out),
        cmocka_unit_test(a_pastime_stops_when_it_is_done_or_ended_and_needs_a_second_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
