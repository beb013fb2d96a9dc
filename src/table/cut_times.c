#include "table/cut_times.h"

#include "storage/remote.h"

enum {
    STORE_CLOCK_SLACK_MS = 100 /* How far behind ours it may be. */
};

void hl_outlast_start_second(const hl_table *table, hl_clock *clock, const hl_instant *instant)
{
    const hl_remote *remote = table->storage->remote;
    if (!remote || !remote->cuts_times || table->dialect.has_completion_times || !table->config.is_merge_on_read ||
        !hl_action_writes_data(instant->action))
        return;
    int64_t store_ms = clock->now_ms(clock) - STORE_CLOCK_SLACK_MS;
    int64_t second_ms = store_ms - store_ms % 1000;
    for (int tries = 0; tries < 2; tries++, second_ms += 1000) {
        hl_time second = hl_time_from_ms(table, second_ms);
        if (hl_time_compare(&second, &instant->time) > 0)
            break;
    }
    /* A signal cuts a sleep short. */
    for (int64_t end_us = hl_monotonic_us() + (second_ms - store_ms) * 1000; hl_monotonic_us() < end_us;)
        hl_sleep_ms(10);
}
