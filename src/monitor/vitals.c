#include "monitor/vitals.h"

#include "base/clock.h"

static void note_warning(void *context, const char *message)
{
    hl_readings *readings = hl_vitals_begin(context);
    readings->figures[HL_FIGURE_WARNINGS]++;
    hl_document_add_note(&readings->documents.warnings, message);
    hl_vitals_end(context);
}

hl_vitals *hl_vitals_new(const char *name)
{
    hl_vitals *vitals = hl_new(hl_vitals);
    vitals->name = hl_document_text(name);
    vitals->scope = (hl_log_scope){.on_warning = note_warning, .context = vitals};
    pthread_mutex_init(&vitals->lock, NULL);
    return vitals;
}

void hl_vitals_free(hl_vitals *vitals)
{
    if (!vitals)
        return;
    hl_readings_free(&vitals->readings);
    pthread_mutex_destroy(&vitals->lock);
    json_decref(vitals->name);
    free(vitals);
}

hl_readings *hl_vitals_begin(hl_vitals *vitals)
{
    pthread_mutex_lock(&vitals->lock);
    return &vitals->readings;
}

void hl_vitals_end(hl_vitals *vitals)
{
    pthread_mutex_unlock(&vitals->lock);
}

void hl_vitals_read(hl_vitals *vitals, hl_pipeline_status *out)
{
    hl_readings *readings = &out->readings;
    hl_readings_copy(hl_vitals_begin(vitals), readings);
    hl_vitals_end(vitals);

    int64_t now_us = hl_monotonic_us();
    out->name = vitals->name;
    out->health = hl_health_judge(readings, now_us);
    uint64_t *figures = readings->figures;
    figures[HL_FIGURE_IS_UP] = readings->phase != HL_PHASE_FAILED;
    figures[HL_FIGURE_IS_READY] = out->health.is_ready;
    figures[HL_FIGURE_IS_SOURCE_UP] = !readings->cut_off_since_us;
    figures[HL_FIGURE_FRESHNESS_MS] =
        (uint64_t)hl_health_freshness_ms(readings, now_us, hl_system_clock()->now_ms(hl_system_clock()));
    figures[HL_FIGURE_STORAGE_REQUESTS] = vitals->requests.made;
    figures[HL_FIGURE_STORAGE_FAILURES] = vitals->requests.failed;
}
