#ifndef HL_SERVICES_COMPACTION_POLICY_H
#define HL_SERVICES_COMPACTION_POLICY_H

#include "write/state.h"

bool hl_compaction_is_automatic(const hl_options *options);

/* Appends the file groups whose logs should be merged now; all that have logs, if `is_forced`. */
HL_MUST_USE hl_status hl_compaction_choose(hl_writer *writer, bool is_forced, hl_file_groups *out, hl_error *err);

#endif
