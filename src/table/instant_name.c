#include "table/instant_name.h"

static const char *const action_names[] = {
    [HL_ACTION_COMMIT] = "commit",
    [HL_ACTION_DELTACOMMIT] = "deltacommit",
    [HL_ACTION_REPLACECOMMIT] = "replacecommit",
    [HL_ACTION_COMPACTION] = "compaction",
    [HL_ACTION_LOGCOMPACTION] = "logcompaction",
    [HL_ACTION_CLUSTERING] = "clustering",
    [HL_ACTION_CLEAN] = "clean",
    [HL_ACTION_ROLLBACK] = "rollback",
    [HL_ACTION_RESTORE] = "restore",
    [HL_ACTION_SAVEPOINT] = "savepoint",
    [HL_ACTION_INDEXING] = "indexing",
};

const char *hl_action_name(const hl_table *table, hl_action action, hl_state state)
{
    bool is_completed = state == HL_STATE_COMPLETED;
    if (action == HL_ACTION_COMPACTION && is_completed)
        action = HL_ACTION_COMMIT;
    else if (action == HL_ACTION_LOGCOMPACTION && is_completed)
        action = HL_ACTION_DELTACOMMIT;
    else if (action == HL_ACTION_CLUSTERING && (is_completed || !table->dialect.has_completion_times))
        action = HL_ACTION_REPLACECOMMIT;
    return action_names[action];
}

const char *hl_state_name(hl_state state)
{
    static const char *const names[] = {"requested", "inflight", "completed"};
    return names[state];
}

bool hl_action_parse(hl_view name, hl_action *out)
{
    for (size_t i = 0; i < HL_COUNT(action_names); i++)
        if (hl_view_equal(name, hl_view_of(action_names[i]))) {
            *out = (hl_action)i;
            return true;
        }
    return false;
}

static hl_view between(const char *start, const char *end)
{
    return hl_view_at(start, (size_t)(end - start));
}

bool hl_instant_name_parse(const char *name, hl_instant *out)
{
    *out = (hl_instant){0};
    const char *time_end = name + strcspn(name, "_.");
    const char *dot = strchr(time_end, '.');
    if (!dot || !hl_time_parse(between(name, time_end), &out->time))
        return false;
    out->is_completion_stored = time_end != dot;
    if (out->is_completion_stored && !hl_time_parse(between(time_end + 1, dot), &out->completed))
        return false;

    /* The inflight file of a plain commit names no action. */
    const char *action = strcmp(dot, ".inflight") == 0 ? "commit.inflight" : dot + 1;
    const char *state = strchrnul(action, '.');
    if (*state == '\0')
        out->state = HL_STATE_COMPLETED;
    else if (strcmp(state, ".inflight") == 0)
        out->state = HL_STATE_INFLIGHT;
    else if (strcmp(state, ".requested") != 0)
        return false;
    return hl_action_parse(between(action, state), &out->action);
}

char *hl_instant_path(const hl_table *table, const hl_instant *instant, hl_state state)
{
    const char *dir = table->dialect.timeline_dir;
    const char *time = instant->time.text;
    const char *action = hl_action_name(table, instant->action, state);
    if (state == HL_STATE_INFLIGHT && instant->action == HL_ACTION_COMMIT)
        return hl_format("%s/%s.inflight", dir, time);
    if (state != HL_STATE_COMPLETED)
        return hl_format("%s/%s.%s.%s", dir, time, action, hl_state_name(state));
    if (instant->is_completion_stored)
        return hl_format("%s/%s_%s.%s", dir, time, instant->completed.text, action);
    return hl_format("%s/%s.%s", dir, time, action);
}
