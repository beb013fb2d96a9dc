#include "services/hive/follower.h"

#include <pthread.h>

#include "base/log.h"
#include "services/hive/sync.h"
#include "write/catalog_options.h"
#include "write/state.h"

enum {
    PAUSE_US = 1000000, /* Commits that come faster share a sync. */
    MAX_PAUSE_WHILE_DOWN_US = 8000000,
    MAX_PAUSE_WHILE_REFUSED_US = 60000000,
    WARN_AGAIN_US = 300000000,
    PARTING_US = 2000000,
};

struct hl_hive_follower {
    hl_writer *writer;
    hl_options *options; /* NULL if sync is off. */

    /* While `is_running`, these belong to `thread`, until it sets `has_ended`. */
    hl_hive_sync sync;
    hl_status status;
    hl_error err;
    bool is_running;
    const hl_log_scope *scope;
    pthread_t thread;
    atomic_bool has_ended;

    hl_hive_mark started; /* The writer's timeline when the last try began. */
    hl_hive_mark synced;  /* The same for the last good one. */
    int64_t behind_since_us;
    int64_t next_try_us;
    int64_t pause_us;
    uint64_t failures;
    hl_error warned; /* Its status is HL_OK unless the last try failed. */
    int64_t warned_us;
    bool is_finished;
};

static void log_change(void *context, const hl_catalog_change *change)
{
    (void)context;
    if (change->is_created || change->has_new_columns)
        hl_log(HL_LOG_INFO, "%s %s.%s in the Hive metastore",
               change->is_created ? "registered" : "changed the columns of", change->database, change->table);
}

hl_hive_follower *hl_hive_follower_new(hl_writer *writer)
{
    hl_hive_follower *self = hl_new(hl_hive_follower);
    self->writer = writer;
    if (hl_catalog_sync_is_on(hl_writer_options(writer)))
        self->options = hl_options_copy(hl_writer_options(writer));
    self->sync.options = self->options;
    self->sync.observer.report = log_change;
    return self;
}

/* It opens the table for itself, because the writer changes the properties of its own. */
static void *run(void *context)
{
    hl_hive_follower *self = context;
    hl_log_enter(self->scope);
    self->status = self->sync.table ? HL_OK : hl_table_load(self->writer->storage, &self->sync.table, &self->err);
    if (self->status == HL_OK)
        self->status = hl_hive_sync_run(&self->sync, &self->err);
    /* The cleaner or the archiver may have taken a file between the listing and the reading. */
    if (self->sync.table && (self->status == HL_NOT_FOUND || self->status == HL_CORRUPT))
        self->status = hl_hive_sync_run(&self->sync, &self->err);
    self->has_ended = true;
    return NULL;
}

static bool is_behind(const hl_hive_follower *self)
{
    hl_hive_mark mark = hl_hive_mark_of(hl_writer_timeline(self->writer));
    return !hl_hive_mark_equal(&mark, &self->synced);
}

static void start(hl_hive_follower *self)
{
    self->started = hl_hive_mark_of(hl_writer_timeline(self->writer));
    self->scope = hl_log_current_scope();
    self->has_ended = false;
    self->is_running = pthread_create(&self->thread, NULL, run, self) == 0;
    HL_ASSERT(self->is_running);
}

static void note_failure(hl_hive_follower *self, bool is_last_try)
{
    int64_t now_us = hl_monotonic_us();
    if (is_last_try)
        hl_log(HL_LOG_WARNING, "%s. No commit is lost: `hoodlet sync %s` or the next write catches up",
               self->err.message, self->writer->storage->location);
    else if (strcmp(self->warned.message, self->err.message) != 0 || now_us - self->warned_us > WARN_AGAIN_US) {
        hl_log(HL_LOG_WARNING, "%s. Writing goes on, and the sync will be tried again", self->err.message);
        self->warned_us = now_us;
    }
    self->warned = self->err;
    self->failures++;
    self->pause_us = HL_MIN(HL_MAX(2 * self->pause_us, PAUSE_US),
                            self->status == HL_UNREACHABLE ? MAX_PAUSE_WHILE_DOWN_US : MAX_PAUSE_WHILE_REFUSED_US);
}

/* Waits for the thread. */
static void collect(hl_hive_follower *self, bool is_last_try)
{
    pthread_join(self->thread, NULL);
    self->is_running = false;
    if (self->status != HL_OK) {
        note_failure(self, is_last_try);
    } else {
        if (self->warned.status != HL_OK)
            hl_log(HL_LOG_INFO, "the Hive metastore %s has caught up", hl_options_get(self->options, "hive-sync"));
        self->warned = (hl_error){HL_OK};
        self->synced = self->started;
        self->behind_since_us = 0;
        self->pause_us = PAUSE_US;
    }
    self->next_try_us = hl_monotonic_us() + self->pause_us;
}

void hl_hive_follower_step(hl_hive_follower *follower)
{
    if (follower->is_running && follower->has_ended)
        collect(follower, false);
    if (!follower->options || !is_behind(follower))
        return;
    if (!follower->behind_since_us)
        follower->behind_since_us = hl_monotonic_us();
    if (!follower->is_running && hl_monotonic_us() >= follower->next_try_us)
        start(follower);
}

hl_catalog_lag hl_hive_follower_lag(const hl_hive_follower *follower)
{
    hl_catalog_lag lag = {.is_on = follower->options != NULL,
                          .failures = follower->failures,
                          .is_failing = follower->warned.status != HL_OK};
    const hl_timeline *timeline = hl_writer_timeline(follower->writer);
    for (size_t i = 0; lag.is_on && i < timeline->count; i++)
        lag.commits += hl_hive_is_past_mark(&timeline->items[i], &follower->synced);
    if (follower->behind_since_us)
        lag.behind_ms = (hl_monotonic_us() - follower->behind_since_us) / 1000;
    return lag;
}

static void catch_up(hl_hive_follower *self, int64_t deadline_us)
{
    for (bool may_work = self->options != NULL; may_work && (self->is_running || is_behind(self));) {
        if (!self->is_running)
            start(self);
        for (; deadline_us != INT64_MAX && !self->has_ended; hl_sleep_ms(5))
            self->sync.is_cancelled = hl_monotonic_us() >= deadline_us;
        collect(self, true);
        may_work = self->status == HL_OK;
    }
    self->is_finished = true;
}

void hl_hive_follower_finish(hl_hive_follower *follower)
{
    catch_up(follower, INT64_MAX);
}

void hl_hive_follower_free(hl_hive_follower *follower)
{
    if (!follower->is_finished || follower->is_running)
        catch_up(follower, hl_monotonic_us() + PARTING_US);
    hl_table_free(follower->sync.table);
    hl_hive_sync_free(&follower->sync);
    hl_options_free(follower->options);
    free(follower);
}
