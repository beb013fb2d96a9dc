#include "upkeep.h"

#include <stdio.h>

#include "console.h"
#include "human.h"

typedef struct run {
    const cli_service *service;
    double start_seconds;
    bool has_summary;
} run;

static void print_count(uint64_t count, const char *noun)
{
    printf("%s %s%s", cli_count(count).text, noun, count == 1 ? "" : "s");
}

static void print_files(const char *before, uint64_t files, uint64_t bytes)
{
    fputs(before, stdout);
    print_count(files, "file");
    printf(" (%s)", cli_size(bytes).text);
}

static void print_summary(const run *self, const hl_upkeep_progress *progress)
{
    bool is_done = progress->stage == HL_UPKEEP_DONE;
    for (uint64_t i = 0; progress->input_paths && i < progress->input_files; i++)
        puts(progress->input_paths[i]);
    printf(is_done ? "%s " : "would %s ", is_done ? self->service->done : self->service->verb);
    print_count(progress->units, self->service->unit);
    print_files(": ", progress->input_files, progress->input_bytes);
    if (progress->output_files)
        print_files(" into ", progress->output_files, progress->output_bytes);
    if (progress->instant)
        printf(", as %s", progress->instant);
    if (is_done)
        printf(", in %s", cli_duration(cli_seconds() - self->start_seconds).text);
    putchar('\n');
}

static void report(void *context, const hl_upkeep_progress *progress)
{
    run *self = context;
    if (progress->stage == HL_UPKEEP_RUNNING) {
        cli_progress(progress->fraction_done, "%s %s files (%s)", self->service->doing,
                     cli_count(progress->input_files).text, cli_size(progress->input_bytes).text);
        return;
    }
    cli_status_clear();
    print_summary(self, progress);
    self->has_summary = true;
    self->start_seconds = cli_seconds();
}

hl_status cli_run_service(const cli_call *call, const cli_service *service, hl_error *err)
{
    run self = {.service = service, .start_seconds = cli_seconds()};
    hl_status status = hl_upkeep_run(call->operands.items[0], call->options, service->service,
                                     &(hl_upkeep_observer){report, &self}, err);
    cli_status_clear();
    if (status == HL_OK && !self.has_summary)
        puts(service->idle);
    return status;
}
