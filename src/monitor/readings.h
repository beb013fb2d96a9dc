#ifndef HL_MONITOR_READINGS_H
#define HL_MONITOR_READINGS_H

/* All that is known of one pipeline at one moment. Times that end in _us are monotonic, and those in _ms count from
 * 1970. */

#include <jansson.h>

#include "base/buf.h"

typedef enum hl_figure {
#define HL_FIGURE(name, ...) HL_FIGURE_##name,
#include "monitor/figures.def"
#undef HL_FIGURE
    HL_FIGURE_COUNT,
} hl_figure;

typedef struct hl_figure_info {
    const char *key;
    const char *metric; /* NULL if Prometheus can work it out from others. */
    const char *label;
    int divisor;
    const char *help;
} hl_figure_info;

extern const hl_figure_info hl_figures[HL_FIGURE_COUNT];

/* What the coordinator spends its time on, apart from waiting for messages to be sent or for the trigger. */
typedef enum hl_stage {
    HL_STAGE_FETCH,
    HL_STAGE_DECODE,
    HL_STAGE_ROUTE,
    HL_STAGE_LOCK,
    HL_STAGE_WRITE,
    HL_STAGE_COMMIT,
    HL_STAGE_SERVICES,
    HL_STAGE_COUNT,
} hl_stage;

extern const char *const hl_stage_names[HL_STAGE_COUNT];

enum {
    HL_COMMIT_BUCKETS = 14,
    HL_MAX_SAMPLES = 240,
    HL_MAX_SERVICES = 8,
    HL_RECENT_COMMITS = 60,
    HL_RECENT_NOTES = 10,
};

/* The upper bounds of the histogram of commit times. */
extern const uint32_t hl_commit_bucket_ms[HL_COMMIT_BUCKETS];

typedef enum hl_phase {
    HL_PHASE_STARTING,
    HL_PHASE_RUNNING,
    HL_PHASE_FINISHING, /* It reads no more, and waits for its services. */
    HL_PHASE_FINISHED,
    HL_PHASE_FAILED,
} hl_phase;

typedef struct hl_partition_lag {
    char topic[250]; /* Kafka allows no longer name. */
    int32_t partition;
    int64_t committed;
    uint64_t lag;
} hl_partition_lag;

typedef HL_VEC(hl_partition_lag) hl_partition_lags;

/* The counts only grow, so dropping samples loses detail but no message. */
typedef struct hl_sample {
    int64_t time_ms;
    uint64_t arrived;
    uint64_t read;
    uint64_t peak_lag; /* Since the sample before it. */
} hl_sample;

typedef struct hl_commit_reading {
    char instant[24];
    int64_t time_ms;
    uint64_t messages;
    int64_t stage_us[HL_STAGE_COUNT]; /* Since the commit before it. */
} hl_commit_reading;

typedef struct hl_service_reading {
    const char *name; /* Static. */
    uint64_t runs;
    uint64_t failures;
    int64_t busy_us;
    bool is_running;
    bool is_failing; /* Its last try failed. */
} hl_service_reading;

typedef struct hl_readings {
    uint64_t figures[HL_FIGURE_COUNT];
    hl_phase phase;
    int64_t patience_us;      /* For how long it may make no headway before it counts as stalled. */
    int64_t heard_us;         /* When its coordinator last reported. */
    int64_t behind_since_us;  /* Since when there has been lag and no commit; 0 without lag. */
    int64_t cut_off_since_us; /* Since when Kafka has not answered; 0 if it does. */
    int64_t oldest_ms;        /* The Kafka time of the oldest message that awaits its commit; 0 if unknown. */
    bool is_catalog_failing;

    int64_t stage_us[HL_STAGE_COUNT];
    uint64_t commit_buckets[HL_COMMIT_BUCKETS]; /* Each counts all that took at most its bound. */
    int64_t commit_us;
    hl_service_reading services[HL_MAX_SERVICES];
    size_t service_count;
    hl_partition_lags lags;

    hl_sample samples[HL_MAX_SAMPLES];
    size_t sample_count;
    int64_t sample_period_ms;
    uint64_t peak_lag;                            /* Since the last sample. */
    hl_commit_reading commits[HL_RECENT_COMMITS]; /* A ring; the figure COMMITS tells where it ends. */

    /* Parts of status.json, NULL until they are known. They are replaced and never changed, so copies share them. */
    struct hl_documents {
        json_t *table, *settings, *timeline, *files, *dead_letters, *warnings, *error;
    } documents;
} hl_readings;

/* The caller frees `out`. */
void hl_readings_copy(const hl_readings *readings, hl_readings *out);
void hl_readings_free(hl_readings *readings);

void hl_readings_add_commit(hl_readings *readings, const hl_commit_reading *commit, int64_t duration_us);

/* Keeps it if one is due. The longer a run lasts, the further apart they are, until they cover about an hour. */
void hl_readings_offer_sample(hl_readings *readings, hl_sample sample);

/* Takes `document`, which may be NULL. */
void hl_document_replace(json_t **place, json_t *document);

/* Adds an entry, with the time, to one of the lists of recent notes. */
void hl_document_add_note(json_t **list, const char *text);

/* Users' text as a JSON string: cut if it is very long, with escapes for control characters and what is not UTF-8. */
json_t *hl_document_text(const char *text);

#endif
