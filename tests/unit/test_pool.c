#include <sched.h>
#include <stdatomic.h>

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tasks_may_run_tasks_and_each_runs_once),
        cmocka_unit_test(the_lowest_failure_is_reported_and_no_more_tasks_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
