#ifndef HL_STREAM_SAMPLES_H
#define HL_STREAM_SAMPLES_H

/* Made-up messages that follow from a seed. */

#include "base/buf.h"
#include "base/random.h"
#include "hoodlet/options.h"

typedef struct hl_samples {
    const struct hl_sample_kind *kind;
    hl_random random;
    uint64_t made;
    uint64_t key_count; /* 0 if every key is new. */
    uint64_t key_salt;
    int64_t start_ms;
    bool has_deletes;
    double delete_fraction;
} hl_samples;

HL_MUST_USE hl_status hl_samples_init(hl_samples *samples, const char *kind, const hl_options *options, hl_error *err);

const char *hl_samples_name(const hl_samples *samples);
bool hl_samples_are_json(const hl_samples *samples); /* If not, they are fields between bars. */

/* As DDL, without the flag of deletes. */
const char *hl_samples_schema(const hl_samples *samples);

/* Appends one message, without a newline. Returns its record key, which lies within `out`. */
hl_view hl_samples_next(hl_samples *samples, hl_buf *out);

#endif
