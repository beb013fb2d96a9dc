#ifndef HL_SERVICES_CLEAN_POLICY_H
#define HL_SERVICES_CLEAN_POLICY_H

#include "services/service.h"
#include "table/commit.h"

/* The earliest commit whose files are retained. Not set if all are, or if file versions count instead. */
hl_time hl_clean_boundary(const hl_writer *writer);

/* Appends the files that may go now, group by group. *groups is how many groups they are of. */
HL_MUST_USE hl_status hl_clean_choose(const hl_service_request *request, const hl_time *boundary, hl_written_files *out,
                                      uint64_t *groups, hl_error *err);

#endif
