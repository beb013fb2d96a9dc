#ifndef HL_SERVICES_BY_HAND_H
#define HL_SERVICES_BY_HAND_H

/* One service, run to its end because someone asked. */

#include "hoodlet/upkeep.h"
#include "services/service.h"

/* Finishes the service's pending plans, and then does all that it can. `observer` may be NULL. */
HL_MUST_USE hl_status hl_service_run_by_hand(hl_writer *writer, const hl_service *service,
                                             const hl_upkeep_observer *observer, hl_error *err);

#endif
