/* One stream, on the caller's thread. */

#include "base/options.h"
#include "monitor/monitor.h"
#include "stream/loop.h"
#include "stream/stream.h"

/* The last folder of the table's path. The caller owns the result. */
static char *name_after(const char *location)
{
    const char *end = location + strlen(location);
    while (end > location && (end[-1] == '/' || end[-1] == '*'))
        end--;
    const char *slash = memrchr(location, '/', (size_t)(end - location));
    const char *start = slash ? slash + 1 : location;
    return hl_text_of_view(hl_view_at(start, (size_t)(end - start)));
}

static hl_status loop_alone(const char *location, const hl_options *options, hl_console *console,
                            hl_ingest_observer observer, void *context, hl_error *err)
{
    hl_stream_host host = {.console = console};
    if (!hl_options_get(options, "metrics"))
        return hl_stream_loop(location, options, &host, observer, context, err);

    char *name = name_after(location ? location : "console");
    host.vitals = hl_vitals_new(name);
    hl_monitor *monitor;
    hl_status status = hl_monitor_start(options, &host.vitals, 1, &monitor, err);
    const hl_log_scope *outer = hl_log_enter(&host.vitals->scope);
    if (status == HL_OK)
        status = hl_stream_loop(location, options, &host, observer, context, err);
    hl_log_enter(outer);
    hl_monitor_stop(monitor);
    hl_vitals_free(host.vitals);
    free(name);
    return status;
}

hl_status hl_stream_ingest(const char *location, const hl_options *options, hl_ingest_observer observer, void *context,
                           hl_error *err)
{
    if (hl_options_boolean(options, "console") || hl_options_boolean(options, "dry-run"))
        return hl_fail(err, HL_BAD_OPTION, "for console and dry-run, call hl_ingest_console or hl_ingest_dry_run");
    return loop_alone(location, options, NULL, observer, context, err);
}

hl_status hl_stream_to_console(const hl_options *options, int fd, hl_ingest_observer observer, void *context,
                               hl_error *err)
{
    hl_console *console;
    hl_status status = hl_console_open(options, fd, &console, err);
    if (status == HL_OK)
        status = loop_alone(NULL, options, console, observer, context, err);
    hl_console_free(console);
    return status;
}
