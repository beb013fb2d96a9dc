#include <inttypes.h>

#include "base/text.h"
#include "monitor/status.h"

typedef struct printer {
    const hl_process_status *status;
    const hl_pipeline_status *first, *end;
    const char *family;
    hl_buf labels; /* Of the next sample. */
    hl_buf *out;
} printer;

static void begin_typed(printer *self, const char *family, const char *type, const char *help)
{
    self->family = family;
    hl_buf_printf(self->out, "# HELP %s %s\n# TYPE %s %s\n", family, help, family, type);
}

static void begin(printer *self, const char *family, const char *help)
{
    begin_typed(self, family, hl_text_ends_with(family, "_total") ? "counter" : "gauge", help);
}

/* `value` is UTF-8 without control characters. */
static void add_label(printer *self, const char *name, const char *value)
{
    hl_buf_printf(&self->labels, ",%s=\"", name);
    for (; *value; value++) {
        if (*value == '"' || *value == '\\')
            hl_buf_append_byte(&self->labels, '\\');
        hl_buf_append_byte(&self->labels, *value);
    }
    hl_buf_append_byte(&self->labels, '"');
}

static void label_pipeline(printer *self, const hl_pipeline_status *pipeline)
{
    add_label(self, "pipeline", json_string_value(pipeline->name));
}

/* Through integers, so that a program's locale cannot change the decimal point. */
static void append_number(uint64_t amount, uint64_t divisor, hl_buf *out)
{
    hl_buf_printf(out, "%" PRIu64, amount / divisor);
    if (amount % divisor)
        hl_buf_append_byte(out, '.');
    for (uint64_t rest = amount % divisor * 10; rest; rest = rest % divisor * 10)
        hl_buf_append_byte(out, '0' + (int)(rest / divisor));
}

/* `divisor` is a power of ten. */
static void print_sample(printer *self, const char *suffix, uint64_t amount, uint64_t divisor)
{
    hl_buf_printf(self->out, "%s%s", self->family, suffix);
    if (self->labels.size)
        hl_buf_printf(self->out, "{%s}", hl_buf_text(&self->labels) + 1);
    hl_buf_append_byte(self->out, ' ');
    append_number(amount, divisor, self->out);
    hl_buf_append_byte(self->out, '\n');
    self->labels.size = 0;
}

static void print_count(printer *self, uint64_t count)
{
    print_sample(self, "", count, 1);
}

static void print_seconds(printer *self, const char *suffix, int64_t duration_us)
{
    print_sample(self, suffix, (uint64_t)duration_us, 1000000);
}

static void print_process(printer *self)
{
    const hl_process_status *status = self->status;
    begin(self, "hoodlet_build_info", "The release of Hoodlet.");
    add_label(self, "version", HOODLET_VERSION);
    print_count(self, 1);
    begin(self, "hoodlet_memory_limit_bytes", "--memory, which all pipelines of the process share.");
    print_count(self, status->memory_limit_bytes);
    begin(self, "process_resident_memory_bytes", "Resident memory size in bytes.");
    print_count(self, status->resident_bytes);
    begin(self, "process_cpu_seconds_total", "User and system CPU time spent, in seconds.");
    print_seconds(self, "", (int64_t)(status->cpu_s * 1e6));
    begin(self, "process_start_time_seconds", "When the process began to serve, in seconds since 1970.");
    print_count(self, (uint64_t)status->start_s);
}

static void print_tables(printer *self)
{
    begin(self, "hoodlet_pipeline_info", "The table that a pipeline writes.");
    for (const hl_pipeline_status *each = self->first; each != self->end; each++) {
        const json_t *table = each->readings.documents.table;
        if (!table)
            continue;
        label_pipeline(self, each);
        add_label(self, "table", json_string_value(json_object_get(table, "location")));
        print_count(self, 1);
    }
}

static void print_figures(printer *self)
{
    for (size_t i = 0; i < HL_FIGURE_COUNT; i++) {
        const hl_figure_info *figure = &hl_figures[i];
        if (!figure->metric)
            continue;
        char *family = hl_format("hoodlet_%s", figure->metric);
        self->family = family;
        if (figure->help)
            begin(self, family, figure->help);
        for (const hl_pipeline_status *each = self->first; each != self->end; each++) {
            label_pipeline(self, each);
            if (*figure->label)
                hl_buf_printf(&self->labels, ",%s", figure->label);
            print_sample(self, "", each->readings.figures[i], (uint64_t)figure->divisor);
        }
        free(family);
    }
}

static void print_partitions(printer *self, bool as_lag)
{
    for (const hl_pipeline_status *each = self->first; each != self->end; each++) {
        for (size_t i = 0; i < each->readings.lags.count; i++) {
            const hl_partition_lag *partition = &each->readings.lags.items[i];
            label_pipeline(self, each);
            add_label(self, "topic", partition->topic);
            hl_buf_printf(&self->labels, ",partition=\"%" PRId32 "\"", partition->partition);
            print_count(self, as_lag ? partition->lag : (uint64_t)partition->committed);
        }
    }
}

static void print_commit_times(printer *self)
{
    begin_typed(self, "hoodlet_commit_duration_seconds", "histogram",
                "From a batch's last message being read until its commit is complete.");
    for (const hl_pipeline_status *each = self->first; each != self->end; each++) {
        const hl_readings *readings = &each->readings;
        uint64_t count = readings->figures[HL_FIGURE_COMMITS];
        for (size_t i = 0; i < HL_COMMIT_BUCKETS; i++) {
            label_pipeline(self, each);
            hl_buf_append_text(&self->labels, ",le=\"");
            append_number(hl_commit_bucket_ms[i], 1000, &self->labels);
            hl_buf_append_byte(&self->labels, '"');
            print_sample(self, "_bucket", readings->commit_buckets[i], 1);
        }
        label_pipeline(self, each);
        add_label(self, "le", "+Inf");
        print_sample(self, "_bucket", count, 1);
        label_pipeline(self, each);
        print_seconds(self, "_sum", readings->commit_us);
        label_pipeline(self, each);
        print_sample(self, "_count", count, 1);
    }
}

static void print_stages(printer *self)
{
    begin(self, "hoodlet_stage_seconds_total", "Elapsed time of each stage. Idle time is in none.");
    for (const hl_pipeline_status *each = self->first; each != self->end; each++) {
        for (size_t stage = 0; stage < HL_STAGE_COUNT; stage++) {
            label_pipeline(self, each);
            add_label(self, "stage", hl_stage_names[stage]);
            print_seconds(self, "", each->readings.stage_us[stage]);
        }
    }
}

static void print_services(printer *self)
{
    static const struct {
        const char *family, *help;
        uint64_t divisor;
    } metrics[] = {
        {"hoodlet_service_runs_total", "Jobs that a table service completed.", 1},
        {"hoodlet_service_failures_total", "Jobs of a table service that failed.", 1},
        {"hoodlet_service_seconds_total", "Elapsed time of the completed jobs.", 1000000},
        {"hoodlet_service_running", "Whether the service has a job now.", 1},
    };
    for (size_t m = 0; m < HL_COUNT(metrics); m++) {
        begin(self, metrics[m].family, metrics[m].help);
        for (const hl_pipeline_status *each = self->first; each != self->end; each++) {
            for (size_t i = 0; i < each->readings.service_count; i++) {
                const hl_service_reading *service = &each->readings.services[i];
                const uint64_t amounts[HL_COUNT(metrics)] = {service->runs, service->failures,
                                                             (uint64_t)service->busy_us, service->is_running};
                label_pipeline(self, each);
                add_label(self, "service", service->name);
                print_sample(self, "", amounts[m], metrics[m].divisor);
            }
        }
    }
}

void hl_status_print_metrics(const hl_process_status *status, hl_buf *out)
{
    printer self = {status, status->pipelines.items, status->pipelines.items + status->pipelines.count, .out = out};
    print_process(&self);
    print_tables(&self);
    print_figures(&self);
    begin(&self, "hoodlet_lag_messages", "Offsets of a Kafka partition that are not in the table yet.");
    print_partitions(&self, true);
    begin(&self, "hoodlet_committed_offset", "The offset of a Kafka partition from which a restart would read.");
    print_partitions(&self, false);
    print_commit_times(&self);
    print_stages(&self);
    print_services(&self);
    hl_buf_free(&self.labels);
}
