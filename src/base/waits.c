#include "base/waits.h"

#include <stdatomic.h>

#include "base/clock.h"

enum {
    LOOK_EVERY_MS = 50, /* A signal wakes only one of the threads. */
    GRACE_US = 2000000,
};

static atomic_bool are_cut_short;

void hl_waits_cut_short(void)
{
    are_cut_short = true;
}

bool hl_waits_are_cut_short(void)
{
    return are_cut_short;
}

void hl_wait_ms(int64_t duration_ms)
{
    int64_t end_us = hl_monotonic_us() + duration_ms * 1000;
    for (int64_t left_ms = duration_ms; left_ms > 0 && !are_cut_short; left_ms = (end_us - hl_monotonic_us()) / 1000)
        hl_sleep_ms(left_ms < LOOK_EVERY_MS ? left_ms : LOOK_EVERY_MS);
}

hl_status hl_wait_for_lock(int64_t start_us, int64_t pause_ms, hl_error *err)
{
    if (!are_cut_short || hl_monotonic_us() - start_us < GRACE_US) {
        hl_sleep_ms(pause_ms);
        return HL_OK;
    }
    hl_error_add_context(err, "stopped while waiting");
    return err->status = HL_CANCELLED;
}
