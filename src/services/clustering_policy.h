#ifndef HL_SERVICES_CLUSTERING_POLICY_H
#define HL_SERVICES_CLUSTERING_POLICY_H

/* Which file groups are clustered, and when. */

#include "services/service.h"
#include "table/clustering_plan.h"
#include "write/clustering_settings.h"

/* In a completed clustering's extra metadata. */
#define HL_SORTED_BY_KEY "hoodlet.sorted.by"

/* Fills `out`, which is zeroed, with what is due; it has no groups if nothing is. */
HL_MUST_USE hl_status hl_clustering_choose(const hl_service_request *request, hl_clustering_plan *out, hl_error *err);

#endif
