#ifndef HL_WRITE_LIFETIMES_H
#define HL_WRITE_LIFETIMES_H

/* How long old files and old instants are kept. The services obey it; it is settled when a writer opens, so that
 * settings that contradict each other are neither used nor remembered. */

#include <stdint.h>

#include "hoodlet/options.h"

typedef enum hl_clean_policy {
    HL_KEEP_COMMITS,
    HL_KEEP_VERSIONS,
    HL_KEEP_HOURS,
} hl_clean_policy;

typedef struct hl_lifetimes {
    hl_clean_policy policy;
    size_t retained;       /* Commits, versions or hours. */
    int64_t grace_ms;      /* Files that were in use this recently stay, for the sake of running queries. */
    size_t fewest_commits; /* Archiving leaves this many active, */
    size_t most_commits;   /* once there are more than this. */
} hl_lifetimes;

/* HL_BAD_OPTION, naming both, for two settings that cannot hold together. */
HL_MUST_USE hl_status hl_lifetimes_read(const hl_options *options, hl_lifetimes *out, hl_error *err);

/* As Java spells it. */
const char *hl_clean_policy_name(hl_clean_policy policy);

#endif
