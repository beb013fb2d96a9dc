#include "services/runner.h"

#include <unistd.h>

enum {
    /* Enough for a commit to get a core first, yet under full load a service still gets a quarter of one. */
    SERVICE_NICENESS = 5
};

static void *run(void *argument)
{
    hl_runner *runner = argument;
    /* On Linux it is the calling thread's alone, and raising it cannot fail. */
    if (runner->job->spared_threads)
        (void)!nice(SERVICE_NICENESS);
    hl_log_enter(runner->scope);
    int64_t start_us = hl_monotonic_us();
    runner->status = runner->job->run(runner->job, &runner->err);
    runner->busy_us += hl_monotonic_us() - start_us;
    runner->has_ended = true;
    return NULL;
}

static hl_status launch(hl_runner *runner, hl_error *err)
{
    runner->scope = hl_log_current_scope();
    runner->has_ended = false;
    runner->job->runs_again = false;
    runner->is_running = pthread_create(&runner->thread, NULL, run, runner) == 0;
    return runner->is_running ? HL_OK : hl_fail(err, HL_IO, "cannot start a thread");
}

static hl_status name_failure(const hl_runner *runner, hl_status status, hl_error *err)
{
    const char *time = runner->job ? runner->job->time.text : "";
    if (status != HL_OK)
        hl_error_add_context(err, "%s%s%s", runner->service->name, *time ? " " : "", time);
    return status;
}

/* By what the writer knows, which may be out of date; so a failure is left for the real plan to meet. */
static bool may_have_work(const hl_service *service, const hl_service_request *request)
{
    hl_service_request trial = *request;
    trial.is_dry_run = true;
    hl_job *job = NULL;
    hl_error ignored;
    bool has_work = service->plan(&trial, &job, &ignored) != HL_OK || job;
    hl_job_free(job);
    return has_work;
}

static bool is_at_work(const hl_service_request *request)
{
    return hl_writer_table(request->writer) && hl_writer_schema(request->writer) &&
           (request->is_by_hand || hl_options_boolean(request->writer->options, "services"));
}

bool hl_runner_may_have_work(const hl_runner *runner, const hl_service_request *request)
{
    return is_at_work(request) && may_have_work(runner->service, request);
}

/* By hand it waits for another process that runs the service; otherwise it leaves the work to that one. Nothing is
 * planned beside a live write of another engine, which would then have to give up. */
static hl_status plan_in_turn(hl_runner *runner, const hl_service_request *request, hl_error *err)
{
    hl_writer *writer = runner->writer = request->writer;
    const hl_service *service = runner->service;
    if (!request->is_by_hand && (hl_time_is_set(&writer->turn.java_instant) || !may_have_work(service, request)))
        return HL_OK;
    hl_status status =
        (request->is_by_hand ? hl_claim_await : hl_claim_try)(writer->storage, service->claim, &runner->claim, err);
    if (!runner->claim)
        return status;
    writer->turn.runs[service->claim] = true;
    status = hl_writer_take_turn(writer, err);
    if (status != HL_OK)
        return status;
    if (!hl_time_is_set(&writer->turn.java_instant))
        status = service->plan(request, &runner->job, err);
    else if (request->is_by_hand)
        status = hl_turn_check_no_java(writer, err);
    hl_writer_end_turn(writer);
    return status;
}

static void release_claim(hl_runner *runner)
{
    if (runner->claim)
        runner->writer->turn.runs[runner->service->claim] = false;
    hl_lock_release(&runner->claim);
}

hl_status hl_runner_complete(hl_runner *runner, hl_error *err)
{
    hl_status status = hl_writer_take_turn(runner->writer, err);
    if (status != HL_OK)
        return status;
    status = runner->job->complete(runner->job, err);
    hl_writer_end_turn(runner->writer);
    return status;
}

hl_status hl_runner_plan(hl_runner *runner, const hl_service_request *request, hl_error *err)
{
    HL_ASSERT(!runner->job);
    if (!is_at_work(request))
        return HL_OK;
    hl_status status =
        request->is_dry_run ? runner->service->plan(request, &runner->job, err) : plan_in_turn(runner, request, err);
    if (!runner->job)
        release_claim(runner);
    return name_failure(runner, status, err);
}

hl_status hl_runner_start(hl_runner *runner, const hl_service_request *request, hl_error *err)
{
    hl_status status = hl_runner_plan(runner, request, err);
    if (status != HL_OK || !runner->job || request->is_dry_run)
        return status;
    runner->job->spared_threads = !request->is_by_hand && !request->is_finishing;
    return name_failure(runner, launch(runner, err), err);
}

hl_status hl_runner_collect(hl_runner *runner, hl_error *err)
{
    pthread_join(runner->thread, NULL);
    runner->is_running = false;
    hl_status status = runner->status;
    if (status == HL_OK)
        status = hl_runner_complete(runner, err);
    else
        *err = runner->err;
    if (status == HL_OK && runner->job->runs_again)
        status = launch(runner, err);
    return name_failure(runner, status, err);
}

void hl_runner_clear(hl_runner *runner)
{
    if (runner->is_running) {
        runner->job->cancel(runner->job);
        pthread_join(runner->thread, NULL);
    }
    hl_job_free(runner->job);
    release_claim(runner);
    runner->job = NULL;
    runner->busy_us = 0;
    runner->is_running = false;
}
