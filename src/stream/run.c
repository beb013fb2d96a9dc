/* Many streams, each on a thread of its own. */

#include <stdatomic.h>

#include "monitor/monitor.h"
#include "stream/allotment.h"
#include "stream/loop.h"
#include "stream/stream.h"

enum {
    FIRST_PAUSE_MS = 1000,
    LONGEST_PAUSE_MS = 60000,
    NAP_MS = 100,
};

typedef struct fleet fleet;

typedef struct member {
    fleet *fleet;
    size_t index;
    const hl_run_pipeline *given;
    hl_log_scope scope;
    bool has_thread;
    pthread_t thread;

    hl_ingest_progress earlier;  /* What its earlier starts committed. */
    hl_ingest_progress progress; /* With that of this start. */
    uint64_t committed_messages;
    bool is_stopping;
    hl_status status;
    hl_error err;
} member;

struct fleet {
    size_t count; /* Of each of the next three. */
    member *members;
    hl_options **options;
    hl_vitals **vitals; /* NULLs if nobody watches. */
    hl_pool *pool;
    hl_run_observer observer;
    void *context;
    atomic_size_t running; /* Members that have neither ended nor are pausing after a failure. */
};

static bool tell(member *self, const hl_error *failure, bool is_running)
{
    const fleet *all = self->fleet;
    if (all->observer &&
        !all->observer(all->context, &(hl_run_event){self->index, &self->progress, failure, is_running}))
        self->is_stopping = true;
    self->progress.commit = NULL;
    return !self->is_stopping;
}

static bool observe(void *context, const hl_ingest_progress *progress)
{
    member *self = context;
    self->progress = *progress;
    self->progress.messages += self->earlier.messages;
    self->progress.commits += self->earlier.commits;
    if (progress->commit)
        self->committed_messages = self->progress.messages;
    return tell(self, NULL, true);
}

/* A socket's lines cannot be read again, so going on would hide their loss. */
static bool may_start_again(const member *self, const hl_options *options)
{
    return self->status != HL_OK && self->status != HL_BAD_OPTION && !hl_options_boolean(options, "until-caught-up") &&
           !hl_options_get(options, "ending-offsets") && !hl_options_get(options, "socket");
}

/* Once nothing runs, the process had better exit, so that whatever supervises it learns of the failure. */
static bool pause_beside_others(member *self, int64_t pause_ms)
{
    for (int64_t waited_ms = 0; self->fleet->running && tell(self, NULL, false); waited_ms += NAP_MS) {
        if (waited_ms >= pause_ms)
            return true;
        hl_sleep_ms(NAP_MS);
    }
    return false;
}

static void *keep_running(void *context)
{
    member *self = context;
    fleet *all = self->fleet;
    hl_options *options = all->options[self->index];
    const hl_stream_host host = {.pool = all->pool, .vitals = all->vitals[self->index]};
    hl_log_enter(&self->scope);
    for (int64_t pause_ms = FIRST_PAUSE_MS;; pause_ms = HL_MIN(2 * pause_ms, LONGEST_PAUSE_MS)) {
        self->status = hl_stream_loop(self->given->location, options, &host, observe, self, &self->err);
        /* A commit that failed may have landed all the same, and offsets must not be reset twice. */
        bool may_have_reset = hl_options_boolean(options, "reset-offsets") && self->status == HL_OUTCOME_UNKNOWN;
        if (self->progress.commits > self->earlier.commits) {
            pause_ms = FIRST_PAUSE_MS;
            hl_options_unset(options, "reset-offsets");
        }
        self->progress.messages = self->committed_messages;
        self->earlier = self->progress;
        if (self->status != HL_OK)
            tell(self, &self->err, false);
        all->running--;
        if (may_have_reset || !may_start_again(self, options) || !pause_beside_others(self, pause_ms))
            return NULL;
        all->running++;
        hl_log(HL_LOG_INFO, "starting again");
    }
}

/* As when a file was copied and not edited. Other overlaps are for the table's locks to find. */
static bool are_twins(const hl_run_pipeline *a, const hl_run_pipeline *b)
{
    const char *topics = hl_options_get(a->options, "topic");
    return strcmp(a->location, b->location) == 0 && topics && hl_options_is(b->options, "topic", topics);
}

static hl_status check_pipelines(const hl_run_pipeline *pipelines, size_t count, hl_error *err)
{
    for (const hl_run_pipeline *each = pipelines; each != pipelines + count; each++) {
        if (hl_options_boolean(each->options, "console") || hl_options_boolean(each->options, "dry-run"))
            return hl_fail(err, HL_BAD_OPTION, "%s: console and dry-run are for ingest alone", each->name);
        for (const hl_run_pipeline *earlier = pipelines; earlier != each; earlier++) {
            if (are_twins(each, earlier))
                return hl_fail(err, HL_BAD_OPTION, "%s and %s name the same table and the same topics", earlier->name,
                               each->name);
            if (strcmp(each->name, earlier->name) == 0)
                return hl_fail(err, HL_BAD_OPTION, "two pipelines are called %s", each->name);
        }
    }
    return count ? HL_OK : hl_fail(err, HL_BAD_OPTION, "there is no pipeline to run");
}

static void enlist(fleet *all, const hl_run_pipeline *pipelines, bool is_watched)
{
    all->members = hl_alloc(all->count, sizeof(member));
    all->options = (hl_options **)hl_alloc(all->count, sizeof(hl_options *));
    all->vitals = (hl_vitals **)hl_alloc(all->count, sizeof(hl_vitals *));
    for (size_t i = 0; i < all->count; i++) {
        all->options[i] = hl_options_copy(pipelines[i].options);
        all->vitals[i] = is_watched ? hl_vitals_new(pipelines[i].name) : NULL;
        all->members[i] = (member){all, i, &pipelines[i], is_watched ? all->vitals[i]->scope : (hl_log_scope){0}};
        all->members[i].scope.name = pipelines[i].name;
    }
}

static void disband(fleet *all)
{
    for (size_t i = 0; i < all->count; i++) {
        hl_options_free(all->options[i]);
        hl_vitals_free(all->vitals[i]);
    }
    free(all->members);
    free((void *)all->options);
    free((void *)all->vitals);
}

static void run_members(fleet *all)
{
    all->running = all->count;
    for (member *each = all->members; each != all->members + all->count; each++) {
        each->has_thread = pthread_create(&each->thread, NULL, keep_running, each) == 0;
        if (each->has_thread)
            continue;
        each->status = hl_fail(&each->err, HL_IO, "cannot start a thread for %s", each->given->name);
        tell(each, &each->err, false);
        all->running--;
    }
    for (member *each = all->members; each != all->members + all->count; each++)
        if (each->has_thread)
            pthread_join(each->thread, NULL);
}

static hl_status report_failures(const fleet *all, hl_error *err)
{
    hl_names failed = {0};
    const member *first = NULL;
    for (const member *each = all->members; each != all->members + all->count; each++) {
        if (each->status == HL_OK)
            continue;
        hl_names_add(&failed, each->given->name);
        first = first ? first : each;
    }
    char *names = hl_names_join(&failed, ", ");
    if (first)
        hl_error_set(err, first->status, "%zu of %zu pipelines failed: %s", failed.count, all->count, names);
    free(names);
    hl_names_free(&failed);
    return first ? first->status : HL_OK;
}

hl_status hl_stream_run(const hl_run_pipeline *pipelines, size_t count, const hl_options *options,
                        hl_run_observer observer, void *context, hl_error *err)
{
    hl_status status = check_pipelines(pipelines, count, err);
    if (status != HL_OK)
        return status;
    bool is_watched = hl_options_get(options, "metrics") != NULL;
    fleet all = {.count = count, .observer = observer, .context = context};
    enlist(&all, pipelines, is_watched);
    hl_monitor *monitor = NULL;
    status = hl_allot(options, all.options, count, err);
    if (status == HL_OK && is_watched)
        status = hl_monitor_start(options, all.vitals, count, &monitor, err);
    if (status == HL_OK) {
        all.pool = hl_pool_new_shared(hl_runtime_limits(options).threads);
        run_members(&all);
        hl_pool_free(all.pool);
        status = report_failures(&all, err);
    }
    hl_monitor_stop(monitor);
    disband(&all);
    return status;
}
