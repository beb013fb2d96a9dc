#ifndef HL_STREAM_KAFKA_SUBSCRIPTION_H
#define HL_STREAM_KAFKA_SUBSCRIPTION_H

/* Which topics and partitions the options ask for, and from where to where. */

#include <regex.h>

#include "base/text.h"
#include "hoodlet/options.h"
#include "stream/offsets.h"

typedef struct hl_subscription {
    hl_names topics;          /* None if there is a pattern. */
    const char *pattern_text; /* Borrowed from the options; NULL if there is no pattern. */
    regex_t pattern;
    hl_offsets assigned; /* If not empty, the only partitions to read. */

    int64_t start;       /* HL_OFFSET_EARLIEST, HL_OFFSET_LATEST, or a time in milliseconds. */
    hl_offsets starting; /* If not empty, it stands in for `start`. */
    bool is_reset;
    bool has_end;
    bool ends_when_caught_up;
    hl_offsets ending; /* If empty, the end is the latest offsets. */
    bool fails_on_loss;
} hl_subscription;

/* The caller frees `out`, even on failure. */
HL_MUST_USE hl_status hl_subscription_read(const hl_options *options, hl_subscription *out, hl_error *err);

bool hl_subscription_matches(const hl_subscription *subscription, const char *topic);
void hl_subscription_free(hl_subscription *subscription);

#endif
