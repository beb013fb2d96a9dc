#include "monitor/readings.h"

#include "base/clock.h"
#include "output/printable.h"

enum {
    FIRST_PERIOD_MS = 1000,
    LONGEST_PERIOD_MS = 16000,
    MAX_TEXT_WIDTH = 2000,
};

const hl_figure_info hl_figures[HL_FIGURE_COUNT] = {
#define HL_FIGURE(name, ...) {__VA_ARGS__},
#include "monitor/figures.def"
#undef HL_FIGURE
};

const char *const hl_stage_names[HL_STAGE_COUNT] = {"fetch", "decode", "route", "lock", "write", "commit", "services"};

const uint32_t hl_commit_bucket_ms[HL_COMMIT_BUCKETS] = {5,    10,   25,   50,    100,   250,   500,
                                                         1000, 2500, 5000, 10000, 30000, 60000, 300000};

static void for_each_document(const struct hl_documents *all, void (*visit)(json_t *document))
{
    json_t *const documents[] = {all->table,        all->settings, all->timeline, all->files,
                                 all->dead_letters, all->warnings, all->error};
    _Static_assert(sizeof documents == sizeof *all, "each is named");
    for (size_t i = 0; i < HL_COUNT(documents); i++)
        visit(documents[i]);
}

static void hold(json_t *document)
{
    json_incref(document);
}

void hl_readings_copy(const hl_readings *readings, hl_readings *out)
{
    *out = *readings;
    out->lags = (hl_partition_lags){0};
    for (size_t i = 0; i < readings->lags.count; i++)
        hl_vec_push(&out->lags, readings->lags.items[i]);
    for_each_document(&out->documents, hold);
}

void hl_readings_free(hl_readings *readings)
{
    hl_vec_free(&readings->lags);
    for_each_document(&readings->documents, json_decref);
}

void hl_readings_add_commit(hl_readings *readings, const hl_commit_reading *commit, int64_t duration_us)
{
    readings->commits[readings->figures[HL_FIGURE_COMMITS]++ % HL_RECENT_COMMITS] = *commit;
    readings->figures[HL_FIGURE_MESSAGES] += commit->messages;
    readings->figures[HL_FIGURE_LAST_COMMIT_MS] = (uint64_t)commit->time_ms;
    readings->commit_us += duration_us;
    for (size_t i = 0; i < HL_COMMIT_BUCKETS; i++)
        readings->commit_buckets[i] += duration_us <= (int64_t)hl_commit_bucket_ms[i] * 1000;
}

static void make_room_for_sample(hl_readings *readings)
{
    hl_sample *samples = readings->samples;
    if (readings->sample_period_ms >= LONGEST_PERIOD_MS) {
        memmove(samples, samples + 1, --readings->sample_count * sizeof *samples);
        return;
    }
    readings->sample_period_ms *= 2;
    readings->sample_count /= 2;
    for (size_t i = 0; i < readings->sample_count; i++) {
        uint64_t peak_lag = HL_MAX(samples[2 * i].peak_lag, samples[2 * i + 1].peak_lag);
        samples[i] = samples[2 * i + 1];
        samples[i].peak_lag = peak_lag;
    }
}

void hl_readings_offer_sample(hl_readings *readings, hl_sample sample)
{
    readings->peak_lag = sample.peak_lag = HL_MAX(readings->peak_lag, sample.peak_lag);
    if (!readings->sample_count) {
        readings->sample_period_ms = FIRST_PERIOD_MS;
    } else {
        int64_t elapsed_ms = sample.time_ms - readings->samples[readings->sample_count - 1].time_ms;
        if (elapsed_ms < 0) /* The clock was set back. */
            readings->sample_count = 0;
        else if (elapsed_ms < readings->sample_period_ms)
            return;
    }
    if (readings->sample_count == HL_MAX_SAMPLES)
        make_room_for_sample(readings);
    readings->samples[readings->sample_count++] = sample;
    readings->peak_lag = 0;
}

void hl_document_replace(json_t **place, json_t *document)
{
    json_decref(*place);
    *place = document;
}

void hl_document_add_note(json_t **list, const char *text)
{
    double time_s = (double)hl_system_clock()->now_ms(hl_system_clock()) / 1000;
    json_t *longer = json_pack("[{s:f, s:o}]", "time", time_s, "text", hl_document_text(text));
    for (size_t i = 0; i < HL_MIN(json_array_size(*list), HL_RECENT_NOTES - 1); i++)
        json_array_append(longer, json_array_get(*list, i));
    hl_document_replace(list, longer);
}

json_t *hl_document_text(const char *text)
{
    hl_buf printable = {0};
    hl_printable_append(hl_view_of(text), MAX_TEXT_WIDTH, &printable);
    json_t *string = json_string(hl_buf_text(&printable));
    hl_buf_free(&printable);
    return string;
}
