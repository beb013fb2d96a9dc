#include "actors.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/local_file.h"
#include "broker.h"
#include "checks.h"
#include "scheduler.h"
#include "seams.h"

hl_buf sim_table_settings;
size_t sim_retained_commits;

sim_actor sim_write_of(sim_generator *generator, size_t lane, const char *operation, size_t count)
{
    sim_actor actor = {.task = SIM_WRITE, .operation = operation, .change_count = count};
    for (size_t i = 0; i < count; i++)
        actor.changes[i] = sim_draw_change(generator, lane, operation);
    return actor;
}

static void set(hl_options *options, const char *name, const char *value)
{
    hl_error err;
    if (value && *value && hl_options_set(options, name, value, &err) != HL_OK)
        sim_fail("%s", err.message);
}

static void set_all(hl_options *options, const char *settings)
{
    hl_names entries = {0};
    hl_names_split(settings, ';', &entries);
    for (size_t i = 0; i < entries.count; i++) {
        char *equals = strchrnul(entries.items[i], '=');
        *equals = '\0';
        set(options, entries.items[i], equals + 1);
    }
    hl_names_free(&entries);
}

static bool goes_on(void *context, const hl_ingest_progress *progress)
{
    return !((const sim_actor *)context)->stops_early || !progress->commits;
}

static hl_status ingest(sim_actor *self, hl_options *options)
{
    set(options, "topic", sim_topic_names[self->topic]);
    set(options, "dead-letters", self->topic ? SIM_LETTERS "/b" : SIM_LETTERS "/a");
    return hl_ingest(SIM_TABLE, options, goes_on, self, &self->err);
}

static hl_status write_batch(sim_actor *self, hl_options *options)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", self->input);
    set(options, "format", "json");
    set(options, "mode", self->overwrites ? "overwrite" : "append");
    return hl_write_files(SIM_TABLE, options, (const char *[]){path}, 1, NULL, &self->err);
}

static hl_status call(sim_actor *self, hl_options *options)
{
    char saved[HL_INSTANT_SIZE];
    uint64_t undone;
    switch (self->task) {
    case SIM_INGEST:
        return ingest(self, options);
    case SIM_WRITE:
        return write_batch(self, options);
    case SIM_UPKEEP:
        return hl_upkeep_run(SIM_TABLE, options, self->service, NULL, &self->err);
    case SIM_SAVEPOINT:
        return hl_savepoint_create(SIM_TABLE, options, self->instant.text, saved, &self->err);
    case SIM_DELETE_SAVEPOINT:
        return hl_savepoint_delete(SIM_TABLE, options, self->instant.text, &self->err);
    case SIM_ROLLBACK:
        return hl_rollback_commit(SIM_TABLE, options, self->instant.text, &undone, &self->err);
    case SIM_RESTORE:
        return hl_restore(SIM_TABLE, options, self->instant.text, &undone, &self->err);
    case SIM_READ:
        set(options, "as-of", self->instant.text);
        return sim_read(self, options);
    default:
        return sim_verify(self, options);
    }
}

static void *act(void *argument)
{
    sim_actor *self = argument;
    hl_options *options = hl_options_new();
    set_all(options, hl_buf_text(&sim_table_settings));
    set_all(options, self->settings);
    set(options, "op", self->operation);
    self->status = call(self, options);
    hl_options_free(options);
    sim_trace("%s ends: %s", self->process.name, self->status ? self->err.message : "done");
    return NULL;
}

static void prepare(sim_actor *self)
{
    static const char *const names[] = {"ingest",   "write",   "upkeep", "savepoint", "unsave",
                                        "rollback", "restore", "read",   "verify"};
    self->process.name = self->task == SIM_INGEST && self->topic ? "ingest b" : names[self->task];
    self->status = hl_fail(&self->err, HL_CANCELLED, "it was aborted");
    self->input = memfd_create("rows", 0);
    sim_trace("%s starts: %s %s, fault %s at %zu", self->process.name, self->operation ? self->operation : "",
              self->instant.text, sim_way_names[self->process.fault.way], self->process.fault.at);
    for (size_t i = 0; i < self->change_count; i++) {
        sim_trace("  %s", self->changes[i].json);
        HL_ASSERT(hl_fd_write(self->input, hl_view_of(self->changes[i].json)) &&
                  hl_fd_write(self->input, hl_view_of("\n")));
    }
}

static bool is_active(const hl_time *time)
{
    for (size_t i = 0; i < oracle.commit_count; i++)
        if (hl_time_compare(&oracle.commits[i].time, time) == 0)
            return true;
    return false;
}

/* A success must have had its effect. */
static void check_effect(const sim_actor *self)
{
    bool has_effect = true;
    if (self->task == SIM_WRITE)
        has_effect = self->has_committed;
    else if (self->task == SIM_ROLLBACK)
        has_effect = !is_active(&self->instant);
    else if (self->task == SIM_RESTORE)
        has_effect = hl_time_compare(&oracle.commits[oracle.commit_count - 1].time, &self->instant) == 0;
    if (!has_effect)
        sim_fail("%s succeeds without its effect", self->process.name);
}

/* What names an instant or replaces files may be refused, and what needs a table may find none. */
static void check_reason(const sim_actor *self, bool had_commits)
{
    bool is_refused = self->status == HL_NOT_FOUND || self->status == HL_CONFLICT;
    bool may_be_refused = (self->task >= SIM_SAVEPOINT && self->task <= SIM_RESTORE) ||
                          (self->task == SIM_WRITE && strstr(self->err.message, "has a pending compaction"));
    bool needs_table = self->task != SIM_INGEST && !(self->task == SIM_WRITE && !strstr(self->operation, "delete"));
    if (!self->process.has_met_fault && !self->process.is_dead && !(is_refused && may_be_refused) &&
        !(needs_table && !had_commits))
        sim_fail("%s fails: %s", self->process.name, self->err.message);
}

void sim_run(sim_actor *actors, size_t count)
{
    pthread_t threads[8];
    bool had_commits = oracle.commit_count > 0;
    HL_ASSERT(count <= HL_COUNT(threads));
    for (size_t i = 0; i < count; i++) {
        prepare(&actors[i]);
        threads[i] = sim_thread_start(&actors[i].process, act, &actors[i]);
    }
    for (size_t i = 0; i < count; i++)
        sim_thread_join(threads[i]);
    sim_storage_forget_locks();
    for (size_t i = 0; i < count; i++) {
        close(actors[i].input);
        if (actors[i].status == HL_OK)
            check_effect(&actors[i]);
        else
            check_reason(&actors[i], had_commits);
    }
}

void sim_must(sim_actor actor)
{
    sim_run(&actor, 1);
    if (actor.status != HL_OK)
        sim_fail("%s fails: %s", actor.process.name, actor.err.message);
}
