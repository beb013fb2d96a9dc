#include "base/clock.h"

#include <time.h>

static int64_t read_us(clockid_t which)
{
    struct timespec now;
    clock_gettime(which, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static int64_t system_now_ms(hl_clock *self)
{
    (void)self;
    return read_us(CLOCK_REALTIME) / 1000;
}

hl_clock *hl_system_clock(void)
{
    static hl_clock system_clock = {system_now_ms};
    return &system_clock;
}

int64_t hl_monotonic_us(void)
{
    return read_us(CLOCK_MONOTONIC);
}

void hl_sleep_ms(int64_t duration_ms)
{
    struct timespec duration = {duration_ms / 1000, duration_ms % 1000 * 1000000};
    nanosleep(&duration, NULL);
}
