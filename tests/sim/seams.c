/* The clock, chance, threads and memory as the product sees them. Storage and Kafka have files of their own. */

#include "seams.h"

#include <errno.h>

#include "scheduler.h"

/* NOLINTBEGIN(bugprone-reserved-identifier) */

static int64_t wall_ms(hl_clock *self)
{
    (void)self;
    return sim_wall_ms();
}

hl_clock *__wrap_hl_system_clock(void)
{
    static hl_clock wall = {wall_ms};
    return &wall;
}

int64_t __wrap_hl_monotonic_us(void)
{
    return ++sim.now_us;
}

void __wrap_hl_sleep_ms(int64_t duration_ms)
{
    sim_sleep_us(duration_ms * 1000);
}

void __wrap_hl_uuid_new(char out[HL_UUID_LENGTH + 1])
{
    uint64_t high = hl_random_next(&sim.random);
    hl_uuid_from_bits(high, hl_random_next(&sim.random), out);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument)
{
    (void)attributes;
    *thread = sim_thread_start(sim_current_process(), run, argument);
    return 0;
}

int __wrap_pthread_join(pthread_t thread, void **result)
{
    (void)result;
    sim_thread_join(thread);
    return 0;
}

int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex)
{
    while (pthread_mutex_trylock(mutex) != 0)
        sim_wait(mutex, SIM_FOREVER);
    return 0;
}

int __wrap_pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    sim_wake(mutex);
    return __real_pthread_mutex_unlock(mutex);
}

static int wait_on(pthread_cond_t *condition, pthread_mutex_t *mutex, int64_t until_us)
{
    __wrap_pthread_mutex_unlock(mutex);
    bool is_woken = sim_wait(condition, until_us);
    __wrap_pthread_mutex_lock(mutex);
    return is_woken ? 0 : ETIMEDOUT;
}

int __wrap_pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    return wait_on(condition, mutex, SIM_FOREVER);
}

int __wrap_pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock,
                                  const struct timespec *until)
{
    (void)clock;
    return wait_on(condition, mutex, until->tv_sec * 1000000 + until->tv_nsec / 1000);
}

/* POSIX allows it to wake more than one. */
int __wrap_pthread_cond_signal(pthread_cond_t *condition)
{
    return __wrap_pthread_cond_broadcast(condition);
}

int __wrap_pthread_cond_broadcast(pthread_cond_t *condition)
{
    sim_wake(condition);
    return 0;
}

static _Thread_local int shelter_depth;

void sim_shelter(bool is_entered)
{
    shelter_depth += is_entered ? 1 : -1;
}

static bool lacks_memory(void)
{
    sim_process *process = sim_current_process();
    if (!process || shelter_depth)
        return false;
    bool lacks = ++process->counts.allocations == process->fault.at && process->fault.way == SIM_NO_MEMORY;
    process->has_met_fault |= lacks;
    return lacks;
}

void *__wrap_malloc(size_t size)
{
    return lacks_memory() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return lacks_memory() ? NULL : __real_calloc(count, size);
}

void *__wrap_reallocarray(void *memory, size_t count, size_t size)
{
    return lacks_memory() ? NULL : __real_reallocarray(memory, count, size);
}

HL_PRINTF(2, 0) int __wrap_vasprintf(char **out, const char *format, va_list arguments)
{
    return lacks_memory() ? -1 : __real_vasprintf(out, format, arguments);
}

void __wrap_hl_assertion_failed(const char *condition, const char *file, int line)
{
    const sim_process *process = sim_current_process();
    if (!process || !process->has_met_fault || strcmp(condition, "out of memory") != 0)
        sim_fail("%s:%d: %s", file, line, condition);
    sim_abort_process();
}

hl_time __wrap_hl_clean_boundary(const hl_writer *writer)
{
    hl_time boundary = __real_hl_clean_boundary(writer);
    const hl_timeline *timeline = hl_writer_timeline(writer);
    for (size_t i = 0; sim.plant == SIM_PLANT_EAGER_CLEANER && hl_time_is_set(&boundary) && i < timeline->count; i++)
        if (hl_instant_is_completed_write(&timeline->items[i]) &&
            hl_time_compare(&timeline->items[i].time, &boundary) > 0)
            return timeline->items[i].time;
    return boundary;
}

/* NOLINTEND(bugprone-reserved-identifier) */
