#ifndef HOODLET_VERIFY_H
#define HOODLET_VERIFY_H

/* A table's health check. It changes nothing and takes no lock. */

#include <stdint.h>

#include "hoodlet/arrow.h"
#include "hoodlet/options.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The caller provides it, so it never grows. */
typedef struct hl_verify_summary {
    uint64_t damage; /* Findings that make queries fail or give wrong rows. */
    uint64_t warnings;
    uint64_t file_groups; /* Those that were read, */
    uint64_t rows;        /* and their rows. */
} hl_verify_summary;

/* Called on any thread, by one at a time. */
typedef struct hl_verify_observer {
    void (*report)(void *context, double fraction_done);
    void *context;
} hl_verify_observer;

/* A row for each finding; docs/upkeep.md lists the columns, and more may be added. Finding damage is no failure.
 * `observer` may be NULL. The caller releases `out`, which is left released on failure. */
HL_PUBLIC HL_MUST_USE hl_status hl_verify(const char *location, const hl_options *options,
                                          const hl_verify_observer *observer, struct ArrowArrayStream *out,
                                          hl_verify_summary *summary, hl_error *err);

#ifdef __cplusplus
}
#endif

#endif
