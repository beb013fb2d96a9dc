#ifndef HL_BASE_OPTION_TABLE_H
#define HL_BASE_OPTION_TABLE_H

/* The one table behind flags, `-o`, `--help`, validation and the reference page. Its sections are in options/. */

#include <stdint.h>

#include "base/text.h"
#include "hoodlet/options.h"

typedef enum hl_option_kind {
    HL_OPTION_TEXT,
    HL_OPTION_BOOLEAN,
    HL_OPTION_INTEGER,
    HL_OPTION_FRACTION, /* From 0 to 1. */
    HL_OPTION_BYTES,    /* 512MiB, 2g, 1048576 */
    HL_OPTION_DURATION, /* 200ms, 10s, 7d, "10 seconds"; read as milliseconds. */
    HL_OPTION_CHOICE,   /* One of `value_name`, split at `|`. Case is ignored, and `-` equals `_`. */
    HL_OPTION_PREFIX,   /* Stands for every key that begins with its name, which ends in a dot. */
} hl_option_kind;

typedef struct hl_option_spec {
    hl_option_info info;
    hl_option_kind kind;
    int64_t min;          /* Of integers, bytes and durations. */
    int64_t max;          /* 0 means no limit. */
    const char *synonyms; /* Other spellings of choices, as "COPY_ON_WRITE=cow MERGE_ON_READ=mor". */
} hl_option_spec;

/* Each section ends with a row without a name. */
extern const hl_option_spec hl_general_options[];
extern const hl_option_spec hl_table_options[];
extern const hl_option_spec hl_service_options[];
extern const hl_option_spec hl_clustering_options[];
extern const hl_option_spec hl_catalog_options[];
extern const hl_option_spec hl_input_options[];
extern const hl_option_spec hl_kafka_options[];
extern const hl_option_spec hl_query_options[];
extern const hl_option_spec hl_read_options[];
extern const hl_option_spec hl_output_options[];
extern const hl_option_spec hl_generate_options[];
extern const hl_option_spec hl_storage_options[];

/* By name, alias or prefix; NULL if there is none. */
const hl_option_spec *hl_option_find(const char *key);

/* Appends every key that is known by name, whatever becomes of it; the honoured ones come first. */
void hl_option_list_keys(hl_names *out);

/* The name, alias or other real key that `key` is a slip for, which the caller owns, or NULL. */
char *hl_option_find_near(const char *key);

#endif
