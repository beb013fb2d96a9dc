#ifndef HL_BASE_OPTIONS_H
#define HL_BASE_OPTIONS_H

/* Typed reading of options. Values were checked when they were set, so reading cannot fail. `name` must be a name in
 * the option table. To tell a default from a given value, use hl_options_get. */

#include "base/properties.h"
#include "base/text.h"
#include "hoodlet/options.h"

struct hl_options {
    hl_properties values;    /* By the option's name; under a prefix, by the whole key. Choices are normalised. */
    hl_properties spellings; /* The key that each value was given under. */
    hl_names reported;       /* Keys without effect that were given, and need no more logging. */
    struct hl_cancellation *cancellation;
    hl_batch_function batch_function; /* May be NULL. */
    void *batch_context;
    hl_names from_environment; /* Those of `values` that a file took from environment variables. */
};

/* The given value, else the default, else NULL. */
const char *hl_options_text(const hl_options *options, const char *name);
bool hl_options_is(const hl_options *options, const char *name, const char *choice);
bool hl_options_boolean(const hl_options *options, const char *name);

/* An integer, bytes, or a duration in milliseconds; 0 if there is neither a value nor a default. */
int64_t hl_options_number(const hl_options *options, const char *name);
double hl_options_fraction(const hl_options *options, const char *name);

/* Whether the value that `values` has under `key` must not be shown. */
bool hl_options_is_secret(const hl_options *options, const char *key);

#endif
