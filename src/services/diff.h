#ifndef HL_SERVICES_DIFF_H
#define HL_SERVICES_DIFF_H

#include "hoodlet/unstable/diff.h"

/* As hl_diff. */
HL_MUST_USE hl_status hl_diff_open(const char *const locations[2], const hl_options *options,
                                   struct ArrowArrayStream *out, hl_diff_summary *summary, hl_error *err);

#endif
