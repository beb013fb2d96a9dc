#include "stream/trigger.h"

#include "base/memory.h"

/* How long past its tick a batch waits for messages that are known to be there. */
#define PATIENCE_US 1000000

static void begin_batch(hl_trigger *trigger, int64_t start_us)
{
    trigger->start_us = trigger->last_read_us = start_us;
    trigger->messages = 0;
    trigger->goal = UINT64_MAX;
}

hl_trigger hl_trigger_make(int64_t interval_ms, uint64_t limit, int64_t now_us)
{
    hl_trigger trigger = {.interval_us = interval_ms * 1000, .limit = limit ? limit : UINT64_MAX, .tick_us = now_us};
    begin_batch(&trigger, now_us);
    return trigger;
}

void hl_trigger_count(hl_trigger *trigger, uint64_t messages, int64_t now_us)
{
    trigger->messages += messages;
    if (messages)
        trigger->last_read_us = now_us;
}

bool hl_trigger_is_due(hl_trigger *trigger, uint64_t lag, int64_t now_us)
{
    if (now_us < trigger->tick_us)
        return false;
    if (trigger->goal == UINT64_MAX)
        trigger->goal = trigger->messages + lag;
    if (lag == 0 || trigger->messages >= trigger->goal)
        return true;
    /* Without a limit, a long backlog is cut by time, so that it shows in the table as it is worked off. */
    bool has_limit = trigger->limit != UINT64_MAX;
    int64_t patience_us = has_limit ? PATIENCE_US : HL_MAX(trigger->interval_us, PATIENCE_US);
    return trigger->messages && now_us - (has_limit ? trigger->last_read_us : trigger->start_us) >= patience_us;
}

void hl_trigger_advance(hl_trigger *trigger, int64_t ended_us, int64_t now_us)
{
    bool was_full = hl_trigger_is_full(trigger);
    /* A batch that ended early for some other reason has not used its tick up. */
    if (was_full || ended_us >= trigger->tick_us)
        trigger->tick_us = HL_MAX(HL_MIN(trigger->tick_us, ended_us) + trigger->interval_us, now_us);
    /* The limit is also one of speed: a backlog gets one batch a tick. */
    begin_batch(trigger, was_full ? trigger->tick_us : now_us);
}
