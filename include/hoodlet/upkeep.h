#ifndef HOODLET_UPKEEP_H
#define HOODLET_UPKEEP_H

/* Table services, run by hand. Each takes the table's lock. */

#include "hoodlet/options.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Finishes pending compactions, and then merges all logs into new base files. */
HL_PUBLIC HL_MUST_USE hl_status hl_compact(const char *location, const hl_options *options, hl_error *err);

#ifdef __cplusplus
}
#endif

#endif
