#include "oracle.h"

#include "actors.h"
#include "broker.h"
#include "scheduler.h"
#include "stream/offsets.h"
#include "table/commit.h"

sim_oracle oracle;
static sim_state states[2 * SIM_MOST_COMMITS];

const sim_state *sim_oracle_state(size_t index)
{
    return &states[index];
}

const sim_state *sim_oracle_as_of(size_t commit)
{
    while (commit > 0 && !oracle.commits[commit].state)
        commit--;
    return &states[oracle.commits[commit].state];
}

static sim_state *push_state(const sim_state *from)
{
    HL_ASSERT(oracle.state_count + 1 < HL_COUNT(states));
    states[++oracle.state_count] = *from;
    return &states[oracle.state_count];
}

/* Whether it is a file of the table's own timeline whose name ends so. */
static bool is_instant(const char *path, const char *ending, hl_time *time)
{
    const char *name = strrchr(path, '/') + 1;
    hl_view folder = hl_view_at(path, (size_t)(name - path));
    return (hl_view_equal(folder, hl_view_of(SIM_TABLE "/.hoodie/")) ||
            hl_view_equal(folder, hl_view_of(SIM_TABLE "/.hoodie/timeline/"))) &&
           hl_text_ends_with(name, ending) && hl_time_parse(hl_view_at(name, strspn(name, "0123456789")), time);
}

static size_t count_before(const hl_time *time)
{
    size_t count = 0;
    while (count < oracle.commit_count && hl_time_compare(&oracle.commits[count].time, time) < 0)
        count++;
    return count;
}

/* Only the committer's own topic may move, and only forwards. */
static void take_messages(const sim_actor *actor, const json_t *commit, sim_state *state)
{
    hl_offsets offsets = {0};
    hl_error err;
    const char *text = hl_commit_extra(commit, HL_TOPIC_OFFSETS_KEY);
    HL_ASSERT(!text || hl_offsets_parse(text, &offsets, &err) == HL_OK);
    for (size_t lane = 0; lane < SIM_STREAM_LANES; lane++) {
        const char *topic = sim_topic_names[lane / SIM_LANES_OF_TOPIC];
        size_t start = state->offsets[lane];
        size_t end = (size_t)HL_MAX(hl_topic_offset(hl_offsets_find(&offsets, topic), lane % SIM_LANES_OF_TOPIC), 0);
        bool is_own = actor->task == SIM_INGEST && actor->topic == lane / SIM_LANES_OF_TOPIC;
        if (is_own ? end < start : end != start)
            sim_fail("%s moves an offset of topic %s from %zu to %zu", actor->process.name, topic, start, end);
        for (size_t offset = start; offset < end; offset++) {
            sim_rows_apply(&state->rows, "upsert", &sim_messages[lane].items[offset], 1);
            oracle.letters[lane][offset] += sim_messages[lane].items[offset].is_bad;
        }
        state->offsets[lane] = end;
    }
    hl_offsets_free(&offsets);
}

static void add_commit(const hl_time *time, const json_t *commit)
{
    sim_actor *actor = (sim_actor *)sim_current_process();
    sim_commit added = {*time};
    size_t at = count_before(time);
    if (!hl_commit_is_service(commit)) {
        for (size_t later = at; later < oracle.commit_count; later++)
            if (oracle.commits[later].state)
                sim_fail("commit %s completes after %s", time->text, oracle.commits[later].time.text);
        sim_state *state = push_state(sim_oracle_present());
        take_messages(actor, commit, state);
        if (actor->task != SIM_INGEST && (actor->task != SIM_WRITE || actor->has_committed))
            sim_fail("%s has nothing to commit in %s", actor->process.name, time->text);
        sim_rows_apply(&state->rows, actor->operation, actor->changes, actor->change_count);
        actor->has_committed = true;
        oracle.is_erasing = false;
        added.state = oracle.state_count;
    }
    HL_ASSERT(oracle.commit_count < SIM_MOST_COMMITS);
    memmove(oracle.commits + at + 1, oracle.commits + at, (oracle.commit_count++ - at) * sizeof added);
    oracle.commits[at] = added;
}

static sim_commit *find(const hl_time *time)
{
    size_t at = count_before(time);
    return at < oracle.commit_count && hl_time_compare(&oracle.commits[at].time, time) == 0 ? &oracle.commits[at]
                                                                                            : NULL;
}

static void mark_saved(const hl_time *time, bool is_saved)
{
    sim_commit *commit = find(time);
    if (commit)
        commit->is_saved = is_saved;
}

static void undo_from(size_t at, size_t count)
{
    oracle.commit_count -= count;
    memmove(oracle.commits + at, oracle.commits + at + count, (oracle.commit_count - at) * sizeof(sim_commit));
    push_state(oracle.commit_count ? sim_oracle_as_of(oracle.commit_count - 1) : &states[0]);
    oracle.undone_count++;
}

/* A restore takes effect with its plan. */
static void begin_restore(void)
{
    const sim_actor *actor = (sim_actor *)sim_current_process();
    size_t kept = count_before(&actor->instant) + (actor->task == SIM_RESTORE);
    undo_from(kept, oracle.commit_count - kept);
}

void sim_oracle_see_file(const char *path, hl_view content)
{
    hl_time time;
    json_t *commit = NULL;
    hl_error err;
    if (is_instant(path, ".savepoint", &time))
        mark_saved(&time, true);
    if (is_instant(path, ".restore.requested", &time))
        begin_restore();
    if (!is_instant(path, "commit", &time))
        return;
    HL_ASSERT(hl_instant_decode(content, &commit, &err) == HL_OK);
    add_commit(&time, commit);
    json_decref(commit);
}

/* Archiving takes the oldest commit, and never the last; any other is being undone. */
static void remove_commit(const hl_time *time)
{
    sim_commit *commit = find(time);
    size_t at = count_before(time);
    if (commit && at + 1 < oracle.commit_count && (at == 0 || oracle.commits[at - 1].is_archived))
        commit->is_archived = true;
    else if (commit)
        undo_from(at, 1);
}

void sim_oracle_see_removal(const char *path)
{
    const sim_actor *actor = (sim_actor *)sim_current_process();
    hl_time time;
    if (actor && actor->overwrites && !actor->has_committed) {
        oracle.is_erasing = true;
        oracle.commit_count = 0;
        if (memcmp(sim_oracle_present(), &states[0], sizeof states[0]) != 0)
            push_state(&states[0]);
    } else if (is_instant(path, ".savepoint", &time)) {
        mark_saved(&time, false);
    } else if (is_instant(path, "commit", &time)) {
        remove_commit(&time);
    }
}
