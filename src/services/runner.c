#include "services/runner.h"

static void *run(void *argument)
{
    hl_runner *runner = argument;
    runner->status = runner->job->run(runner->job, &runner->err);
    runner->has_ended = true;
    return NULL;
}

static hl_status launch(hl_runner *runner, hl_error *err)
{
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

hl_status hl_runner_start(hl_runner *runner, const hl_service_request *request, hl_error *err)
{
    HL_ASSERT(!runner->job);
    if (!hl_writer_table(request->writer) || !hl_writer_schema(request->writer) ||
        !(request->is_by_hand || hl_options_boolean(request->writer->options, "services")))
        return HL_OK;
    hl_status status = runner->service->plan(request, &runner->job, err);
    if (status == HL_OK && runner->job && !request->is_dry_run)
        status = launch(runner, err);
    return name_failure(runner, status, err);
}

hl_status hl_runner_collect(hl_runner *runner, hl_error *err)
{
    pthread_join(runner->thread, NULL);
    runner->is_running = false;
    hl_status status = runner->status;
    if (status == HL_OK)
        status = runner->job->complete(runner->job, err);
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
    runner->job = NULL;
    runner->is_running = false;
}
