#ifndef HL_SERVICES_SERVICES_H
#define HL_SERVICES_SERVICES_H

/* The table's upkeep, beside a writer. The coordinator plans and completes; each service has a thread of its own. */

#include "services/hive/follower.h"
#include "write/writer.h"

typedef struct hl_services hl_services;

/* Borrows `writer`, which must outlive the result and need not have a table yet. */
hl_services *hl_services_new(hl_writer *writer);

/* Completes work that has finished and starts what is due, without waiting. Call it after each commit and now and then
 * while idle. While rows are pending, it leaves out the services that change file groups. A service that fails is
 * logged and tried again later; only a failure to keep the timeline is returned. */
HL_MUST_USE hl_status hl_services_step(hl_services *services, hl_error *err);

/* Whether one of those has work for the step after the sealed commit, so that no rows should be added before it. */
bool hl_services_need_rest(const hl_services *services);

/* As hl_services_step with no rows pending, but waits until nothing is running or due, and returns a service's failure.
 */
HL_MUST_USE hl_status hl_services_finish(hl_services *services, hl_error *err);

/* Waits for the work that is running and completes it, but starts no more: for a run that was told to stop. */
HL_MUST_USE hl_status hl_services_stop(hl_services *services, hl_error *err);

typedef struct hl_service_news {
    const char *name;
    uint64_t runs; /* These three are since the news was last taken. */
    uint64_t failures;
    int64_t busy_us;
    bool is_running;
    bool is_failing; /* Nothing has gone well since its last failure. */
} hl_service_news;

/* False if there are no more than `index` services. */
bool hl_services_take_news(hl_services *services, size_t index, hl_service_news *out);

/* How far the Hive metastore is behind the table. */
hl_catalog_lag hl_services_catalog_lag(const hl_services *services);

/* Abandons running work, which the next run takes up from its plan. Accepts NULL. */
void hl_services_free(hl_services *services);

#endif
