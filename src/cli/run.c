#include "hoodlet/unstable/run.h"

#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "console.h"
#include "flags.h"
#include "meter.h"
#include "stop.h"

#define EXTENSION ".properties"

typedef struct entry {
    char *name;
    hl_options *options;
    hl_ingest_progress progress;
    bool has_failed;
    bool has_reported;
} entry;

typedef struct board {
    entry *entries;
    size_t count;
    pthread_mutex_t lock; /* Over the rest, and each entry's last three. */
    hl_ingest_progress sum;
    size_t failed_count;
    cli_meter meter;
} board;

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The file's name, or its path if another file has that name too. The caller owns the result. */
static char *name_pipeline(cli_words files, size_t index)
{
    const char *name = file_name(files.items[index]);
    for (size_t i = 0; i < files.count; i++)
        if (i != index && strcmp(file_name(files.items[i]), file_name(files.items[index])) == 0)
            name = files.items[index];
    const char *dot = strrchr(name, '.');
    return cli_must(
        strndup(name, dot && dot != name && strcmp(dot, EXTENSION) == 0 ? (size_t)(dot - name) : strlen(name)));
}

/* A file that was written for `ingest` may set what a process has only one of. */
static hl_status hand_up(const char *path, const char *name, hl_options *own, hl_options *whole, hl_error *err)
{
    const char *wanted = hl_options_get(own, name);
    const char *present = hl_options_get(whole, name);
    if (wanted && present && strcmp(wanted, present) != 0)
        cli_warn("%s: %s is ignored, since the process has another", path, name);
    hl_status status = wanted && !present ? hl_options_set(whole, name, wanted, err) : HL_OK;
    hl_options_unset(own, name);
    return status;
}

/* Flags beat the pipeline's file, which beats `--config`. Only its own file can set memory or threads aside for it. */
static hl_status load_pipeline(const cli_call *call, const char *path, hl_options *options, hl_error *err)
{
    hl_options_unset(options, "memory");
    hl_options_unset(options, "threads");
    hl_status status = hl_options_load_defaults(options, path, err);
    bool has_memory = hl_options_get(options, "memory") != NULL;
    bool has_threads = hl_options_get(options, "threads") != NULL;
    if (status == HL_OK)
        status = cli_load_configs(call, options, err);
    if (!has_memory)
        hl_options_unset(options, "memory");
    if (!has_threads)
        hl_options_unset(options, "threads");
    if (status == HL_OK)
        status = hand_up(path, "metrics", options, call->options, err);
    if (status == HL_OK)
        status = hand_up(path, "log-format", options, call->options, err);
    cli_console_set_format(hl_options_get(call->options, "log-format"));
    if (status == HL_OK && !hl_options_get(options, "hoodie.base.path"))
        return cli_fail(err, HL_BAD_OPTION, "%s names no table; add path=TABLE", path);
    return status;
}

static void add_up(board *self, const hl_run_event *event)
{
    entry *each = &self->entries[event->pipeline];
    const hl_ingest_progress *progress = event->progress;
    self->sum.messages += progress->messages - each->progress.messages;
    self->sum.commits += progress->commits - each->progress.commits;
    self->sum.lag += progress->lag - each->progress.lag;
    self->sum.commit = progress->commit;
    /* The backlog that a pipeline starts with has not just arrived. */
    self->meter.sample.lag += each->has_reported ? 0 : progress->lag;
    each->has_reported = true;
    each->progress = *progress;
    self->failed_count -= each->has_failed;
    each->has_failed = !event->is_running;
    self->failed_count += each->has_failed;
    cli_meter_note(&self->meter, &self->sum);
}

static bool observe(void *context, const hl_run_event *event)
{
    board *self = context;
    if (event->failure)
        cli_report_error(event->failure);
    else if (event->progress->commit && !cli_status_is_live())
        cli_meter_log_commit(event->progress, false);
    pthread_mutex_lock(&self->lock);
    add_up(self, event);
    if (cli_status_is_live()) {
        char lead[64];
        snprintf(lead, sizeof lead, "%zu of %zu up  ", self->count - self->failed_count, self->count);
        cli_meter_show(&self->meter, lead);
    }
    pthread_mutex_unlock(&self->lock);
    cli_console_unfold(false);
    return !cli_stop_is_asked();
}

static void prepare_process(void)
{
    /* Else glibc gives each pipeline's thread a heap, and what one has freed there is of no use to the next. */
    mallopt(M_ARENA_MAX, 2);
    /* Each pipeline has some twenty open files, and the usual soft limit is 1,024. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

static hl_status run_all(board *self, const hl_options *options, hl_error *err)
{
    hl_run_pipeline *pipelines = cli_must(calloc(self->count, sizeof *pipelines));
    for (size_t i = 0; i < self->count; i++) {
        const entry *each = &self->entries[i];
        pipelines[i] = (hl_run_pipeline){each->name, hl_options_get(each->options, "hoodie.base.path"), each->options};
    }
    prepare_process();
    cli_stop_on_signals();
    hl_status status = hl_run(pipelines, self->count, options, observe, self, err);
    cli_status_clear();
    if (status == HL_OK || self->sum.commits)
        cli_meter_log_totals(&self->meter, false);
    free(pipelines);
    return status;
}

static hl_status run(const cli_call *call, hl_error *err)
{
    cli_words files = call->operands;
    board self = {cli_must(calloc(files.count, sizeof(entry))), files.count, PTHREAD_MUTEX_INITIALIZER,
                  .meter = cli_meter_start()};
    cli_console_fold_warnings();
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < files.count; i++) {
        self.entries[i] = (entry){name_pipeline(files, i), hl_options_copy(call->given)};
        status = load_pipeline(call, files.items[i], self.entries[i].options, err);
    }
    if (status == HL_OK)
        status = run_all(&self, call->options, err);
    cli_console_unfold(true);
    for (size_t i = 0; i < files.count; i++) {
        free(self.entries[i].name);
        hl_options_free(self.entries[i].options);
    }
    free(self.entries);
    return status;
}

const cli_command cli_run_command = {
    .name = "run",
    .operands = "FILE...",
    .min_operands = 1,
    .max_operands = CLI_NO_LIMIT,
    .flags = "kafka trigger max-offsets-per-trigger until-caught-up monitor",
    .summary = "Run many pipelines in one process, one for each properties file",
    .details =
        "Each file holds what ingest would be given, with the table as path=TABLE. The pipelines share --memory, "
        "the threads and the status page. Flags and -o apply to all of them, and --config fills what a file "
        "leaves out. One that fails is started again while the others go on; the command exits when none is "
        "running.",
    .examples = "hoodlet run trips.properties orders.properties --metrics 9464\n"
                "hoodlet run jobs/*.properties --config cluster.properties --memory 2GiB",
    .run = run,
};
