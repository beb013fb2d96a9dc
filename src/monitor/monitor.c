#include "monitor/monitor.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/options.h"
#include "monitor/page.h"
#include "monitor/status.h"

enum {
    NOT_FOUND = 404,
    UNAVAILABLE = 503,
};

struct hl_monitor {
    hl_server *server;
    hl_vitals *const *pipelines;
    size_t count;
    double start_s;
    uint64_t memory_limit_bytes;
};

static double seconds_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* The second field of statm; see proc_pid_statm(5). */
static uint64_t resident_bytes(void)
{
    char line[128];
    FILE *file = fopen("/proc/self/statm", "re");
    const char *field = file && fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    if (file)
        fclose(file);
    return field ? strtoull(field, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}

static hl_process_status read_status(const hl_monitor *monitor)
{
    hl_process_status status = {seconds_on(CLOCK_REALTIME), monitor->start_s, seconds_on(CLOCK_PROCESS_CPUTIME_ID),
                                resident_bytes(), monitor->memory_limit_bytes};
    hl_vec_reserve(&status.pipelines, monitor->count);
    for (size_t i = 0; i < monitor->count; i++)
        hl_vitals_read(monitor->pipelines[i], &status.pipelines.items[status.pipelines.count++]);
    return status;
}

static void print_readiness(const hl_process_status *status, const char *only, hl_server_reply *out)
{
    for (size_t i = 0; i < status->pipelines.count; i++) {
        const hl_pipeline_status *each = &status->pipelines.items[i];
        const char *name = json_string_value(each->name);
        if (only && strcmp(only, name) != 0)
            continue;
        const json_t *error = each->readings.phase == HL_PHASE_FAILED ? each->readings.documents.error : NULL;
        const char *reason = error ? json_string_value(error) : each->health.reason;
        hl_buf_printf(&out->body, "%s: %s%s%s\n", name, each->health.state, *reason ? ": " : "", reason);
        if (!each->health.is_ready)
            out->code = UNAVAILABLE;
    }
    if (!out->body.size) {
        out->code = NOT_FOUND;
        hl_buf_append_text(&out->body, "no pipeline has that name\n");
    }
}

static void serve(void *context, const char *path, const char *pipeline, hl_server_reply *out)
{
    if (hl_page_serve(path, out))
        return;
    hl_process_status status = read_status(context);
    if (strcmp(path, "/healthz") == 0) {
        hl_buf_append_text(&out->body, "ok\n");
    } else if (strcmp(path, "/readyz") == 0) {
        print_readiness(&status, pipeline, out);
    } else if (strcmp(path, "/metrics") == 0) {
        out->content_type = "text/plain; version=0.0.4; charset=utf-8";
        hl_status_print_metrics(&status, &out->body);
    } else if (strcmp(path, "/status.json") == 0) {
        out->content_type = "application/json";
        hl_status_print_json(&status, pipeline, &out->body);
    } else {
        out->code = NOT_FOUND;
        hl_buf_append_text(&out->body, "there are /, /status.json, /metrics, /healthz and /readyz\n");
    }
    for (size_t i = 0; i < status.pipelines.count; i++)
        hl_readings_free(&status.pipelines.items[i].readings);
    hl_vec_free(&status.pipelines);
}

hl_status hl_monitor_start(const hl_options *options, hl_vitals *const *pipelines, size_t count, hl_monitor **out,
                           hl_error *err)
{
    hl_monitor *monitor = hl_new(hl_monitor);
    *monitor = (hl_monitor){.pipelines = pipelines,
                            .count = count,
                            .start_s = seconds_on(CLOCK_REALTIME),
                            .memory_limit_bytes = (uint64_t)hl_options_number(options, "memory")};
    hl_status status = hl_server_start(hl_options_get(options, "metrics"), serve, monitor, &monitor->server, err);
    *out = status == HL_OK ? monitor : NULL;
    if (status == HL_OK)
        hl_log(HL_LOG_INFO, "the status page is at %s", hl_server_url(monitor->server));
    else
        hl_monitor_stop(monitor);
    return status;
}

void hl_monitor_stop(hl_monitor *monitor)
{
    if (monitor)
        hl_server_stop(monitor->server);
    free(monitor);
}
