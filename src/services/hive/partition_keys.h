#ifndef HL_SERVICES_HIVE_PARTITION_KEYS_H
#define HL_SERVICES_HIVE_PARTITION_KEYS_H

/* A catalog knows a partition by one value for each key. These are the rules of Hudi's partition value extractors. */

#include "base/options.h"
#include "table/config.h"

typedef enum hl_hive_extractor {
    HL_EXTRACT_SINGLE,     /* 2024/03/01 is 2024-03-01. */
    HL_EXTRACT_MULTI,      /* a/b and x=a/y=b are a and b. */
    HL_EXTRACT_HIVE_STYLE, /* x=a/b is a/b. */
    HL_EXTRACT_DAY,        /* 2024/3/1 is 2024-03-01. */
    HL_EXTRACT_HOUR,       /* 2024/3/1/9 is 2024-03-01-09. */
    HL_EXTRACT_NONE,
} hl_hive_extractor;

typedef struct hl_hive_keys {
    hl_names names; /* None if the catalog's table has no partitions. */
    hl_hive_extractor extractor;
    bool decodes;
} hl_hive_keys;

/* The caller frees `names`. */
hl_hive_keys hl_hive_keys_choose(const hl_table_config *config, const hl_options *options);

/* Fills the empty `out` with one value for each key. HL_BAD_INPUT, saying what to set, if the folder does not give
 * that. */
HL_MUST_USE hl_status hl_hive_values_of_folder(const hl_hive_keys *keys, const char *folder, hl_names *out,
                                               hl_error *err);

#endif
