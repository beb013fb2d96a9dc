#include "services/by_hand.h"

#include "services/inventory.h"
#include "services/runner.h"

enum {
    REPORT_EVERY_MS = 10
};

static void report(const hl_upkeep_observer *observer, const hl_job *job, hl_upkeep_stage stage)
{
    if (!observer)
        return;
    /* While the job runs, its own thread may be adding to them. */
    const hl_tally outputs = stage == HL_UPKEEP_RUNNING ? (hl_tally){0} : job->outputs;
    const hl_upkeep_progress progress = {
        .stage = stage,
        .fraction_done = job->work ? (double)job->work_done / (double)job->work : 0,
        .instant = hl_time_is_set(&job->time) ? job->time.text : NULL,
        .units = job->units,
        .input_files = job->inputs.files,
        .input_bytes = job->inputs.bytes,
        .output_files = outputs.files,
        .output_bytes = outputs.bytes,
        .input_paths = stage == HL_UPKEEP_PLANNED ? (const char *const *)job->input_paths.items : NULL,
    };
    observer->report(observer->context, &progress);
}

static hl_status watch(hl_runner *runner, const hl_upkeep_observer *observer, hl_error *err)
{
    hl_status status = HL_OK;
    while (status == HL_OK && runner->is_running) {
        for (; observer && !runner->has_ended; hl_sleep_ms(REPORT_EVERY_MS))
            report(observer, runner->job, HL_UPKEEP_RUNNING);
        status = hl_runner_collect(runner, err);
    }
    return status;
}

hl_status hl_service_run_by_hand(hl_writer *writer, const hl_service *service, const hl_upkeep_observer *observer,
                                 hl_error *err)
{
    hl_inventory inventory = {0};
    const hl_service_request request = {.writer = writer,
                                        .inventory = &inventory,
                                        .is_by_hand = true,
                                        .is_dry_run = hl_options_boolean(writer->options, "dry-run")};
    hl_runner runner = {.service = service};
    hl_status status = HL_OK;
    for (bool may_be_more = true; status == HL_OK && may_be_more; hl_runner_clear(&runner)) {
        status = hl_runner_start(&runner, &request, err);
        if (status == HL_OK)
            status = watch(&runner, observer, err);
        if (status == HL_OK && runner.job)
            report(observer, runner.job, request.is_dry_run ? HL_UPKEEP_PLANNED : HL_UPKEEP_DONE);
        may_be_more = runner.job && runner.job->is_resumed && !request.is_dry_run;
    }
    hl_inventory_free(&inventory);
    return status;
}
