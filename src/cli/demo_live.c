#include "demo_live.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "console.h"
#include "hoodlet/unstable/generate.h"
#include "meter.h"
#include "stop.h"

#define MEAN_RATE 1500.0

typedef struct traffic {
    hl_options *options;
    atomic_bool is_over;
    hl_status status;
    hl_error err;
    cli_meter meter;
} traffic;

static hl_status set_number(hl_options *options, const char *name, long number, hl_error *err)
{
    char text[24];
    snprintf(text, sizeof text, "%ld", number);
    return hl_options_set(options, name, text, err);
}

/* A second's worth: new trips and updates in turn. */
static hl_status send_burst(hl_options *options, long second, hl_error *err)
{
    long rate = lround(MEAN_RATE * (1 + 0.5 * sin((double)second / 12) + 0.15 * sin((double)second / 2.7)));
    const struct {
        const char *name;
        long number;
    } settings[] = {{"n", rate}, {"rate", rate}, {"keys", rate / 2}, {"seed", second}};
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < sizeof settings / sizeof *settings; i++)
        status = set_number(options, settings[i].name, settings[i].number, err);
    if (second % 2)
        hl_options_unset(options, "keys");
    return status == HL_OK ? hl_generate("trips", options, NULL, NULL, err) : status;
}

static void *keep_sending(void *context)
{
    traffic *self = context;
    for (long second = 0; self->status == HL_OK && !self->is_over; second++)
        self->status = send_burst(self->options, second, &self->err);
    self->is_over = true;
    return NULL;
}

static bool observe(void *context, const hl_ingest_progress *progress)
{
    traffic *self = context;
    cli_meter_note(&self->meter, progress);
    cli_meter_show(&self->meter, "");
    return !cli_stop_is_asked() && !self->is_over;
}

hl_status cli_demo_stream_on(const char *table, const char *topic, hl_options *options, hl_error *err)
{
    const char *const settings[][2] = {{"topic", topic},   {"type", "mor"},          {"key", "uuid"},
                                       {"order-by", "ts"}, {"partition-by", "city"}, {"trigger", "2s"},
                                       {"group", ""},      {"compact-every", "10"}};
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < sizeof settings / sizeof *settings; i++)
        status = hl_options_set(options, settings[i][0], settings[i][1], err);
    if (status != HL_OK)
        return status;
    traffic self = {hl_options_copy(options), .meter = cli_meter_start()};
    pthread_t sender;
    cli_stop_on_signals();
    if (pthread_create(&sender, NULL, keep_sending, &self) == 0) {
        cli_note("streaming made-up trips into %s, until Ctrl-C", table);
        status = hl_ingest(table, options, observe, &self, err);
        self.is_over = true;
        pthread_join(sender, NULL);
    } else {
        status = cli_fail(err, HL_IO, "cannot start a thread");
    }
    hl_options_free(self.options);
    if (status != HL_OK || self.status == HL_OK)
        return status;
    *err = self.err;
    return self.status;
}
