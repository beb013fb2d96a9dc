#ifndef HL_SERVICES_VERIFY_H
#define HL_SERVICES_VERIFY_H

/* A table's health check. It changes nothing and takes no lock, so a writer may be at work meanwhile. */

#include "base/runtime.h"
#include "columns/result.h"
#include "hoodlet/verify.h"
#include "storage/storage.h"

/* Fills `out`, which is zeroed and which the caller frees, with a row for each finding. Finding damage is no failure.
 * `observer` may be NULL. */
HL_MUST_USE hl_status hl_verify_table(hl_storage *storage, const hl_options *options, const hl_runtime *runtime,
                                      const hl_verify_observer *observer, hl_result *out, hl_verify_summary *summary,
                                      hl_error *err);

#endif
