#include "services/services.h"

#include "base/log.h"
#include "services/inventory.h"
#include "services/runner.h"

enum {
    RETRY_AFTER_US = 30000000
};

/* In the order in which one makes work for the next. */
static const hl_service *const all_services[] = {
    &hl_compaction_service,
    &hl_clustering_service,
    &hl_cleaning_service,
    &hl_archiving_service,
};

typedef struct lane {
    hl_runner runner;
    int64_t retry_at_us;
    hl_service_news news;
} lane;

struct hl_services {
    hl_service_request request;
    hl_inventory inventory;
    hl_hive_follower *catalog;
    lane lanes[HL_COUNT(all_services)];
};

hl_services *hl_services_new(hl_writer *writer)
{
    hl_services *services = hl_new(hl_services);
    services->request = (hl_service_request){.writer = writer, .inventory = &services->inventory};
    for (size_t i = 0; i < HL_COUNT(all_services); i++)
        services->lanes[i].runner.service = all_services[i];
    services->catalog = hl_hive_follower_new(writer);
    return services;
}

/* Completes a job whose thread has ended, or waits for that. */
static hl_status collect(lane *self, bool waits, hl_error *err)
{
    hl_runner *runner = &self->runner;
    hl_status status = HL_OK;
    while (status == HL_OK && runner->is_running && (waits || runner->has_ended))
        status = hl_runner_collect(runner, err);
    const hl_job *job = runner->job;
    if (status == HL_OK && job && !runner->is_running && job->outputs.files && hl_time_is_set(&job->time))
        hl_log(HL_LOG_INFO, "%s %s: %zu file groups, %.1f MiB", runner->service->name, job->time.text,
               (size_t)job->units, (double)job->outputs.bytes / HL_MIB);
    if (status == HL_OK && job && !runner->is_running) {
        self->news.runs++;
        self->news.busy_us += runner->busy_us;
        self->news.is_failing = false;
    }
    if (!runner->is_running)
        hl_runner_clear(runner);
    return status;
}

/* Writing goes on after a service's failure, unless the timeline may no longer be what the writer believes. */
static hl_status forgive(lane *self, hl_status status, const hl_error *err)
{
    if (status == HL_OK || status == HL_CONFLICT || status == HL_OUTCOME_UNKNOWN)
        return status;
    hl_runner_clear(&self->runner);
    hl_log(HL_LOG_WARNING, "%s; it will be tried again", err->message);
    self->news.failures++;
    self->news.is_failing = true;
    self->retry_at_us = hl_monotonic_us() + RETRY_AFTER_US;
    return HL_OK;
}

static bool can_start(const lane *self)
{
    return !self->runner.job && hl_monotonic_us() >= self->retry_at_us;
}

bool hl_services_need_rest(const hl_services *services)
{
    for (const lane *at = services->lanes; at != services->lanes + HL_COUNT(all_services); at++)
        if (at->runner.service->changes_groups &&
            (at->runner.is_running ? at->runner.has_ended
                                   : can_start(at) && hl_runner_may_have_work(&at->runner, &services->request)))
            return true;
    return false;
}

hl_status hl_services_step(hl_services *services, hl_error *err)
{
    hl_hive_follower_step(services->catalog);
    hl_status status = HL_OK;
    for (lane *at = services->lanes; status == HL_OK && at != services->lanes + HL_COUNT(all_services); at++) {
        if (at->runner.service->changes_groups && services->request.writer->index.has_begun)
            continue;
        status = collect(at, false, err);
        if (status == HL_OK && can_start(at)) {
            status = hl_runner_start(&at->runner, &services->request, err);
            at->news.is_failing &= at->runner.job != NULL;
        }
        status = forgive(at, status, err);
    }
    return status;
}

/* A run that is ending leaves its upkeep to the writer that has outdated it, or has removed a file under it. */
static hl_status unless_outdated(const hl_services *services, hl_status status)
{
    hl_writer *writer = services->request.writer;
    bool is_outdated = status == HL_CONFLICT ? writer->turn.is_outdated : hl_turn_has_lost_file(writer, status);
    return is_outdated ? HL_OK : status;
}

static hl_status collect_all(hl_services *services, hl_error *err)
{
    hl_pool *pool = services->request.writer->runtime->pool;
    hl_pool_spare_none(pool, true);
    hl_status status = HL_OK;
    for (lane *at = services->lanes; status == HL_OK && at != services->lanes + HL_COUNT(all_services); at++)
        status = forgive(at, collect(at, true, err), err);
    hl_pool_spare_none(pool, false);
    return status;
}

hl_status hl_services_stop(hl_services *services, hl_error *err)
{
    return unless_outdated(services, collect_all(services, err));
}

static hl_status exhaust(lane *self, const hl_service_request *request, hl_error *err)
{
    hl_runner *runner = &self->runner;
    hl_status status = HL_OK;
    while (status == HL_OK && (status = hl_runner_start(runner, request, err)) == HL_OK && runner->job)
        status = collect(self, true, err);
    hl_runner_clear(runner);
    return status;
}

hl_status hl_services_finish(hl_services *services, hl_error *err)
{
    hl_hive_follower_step(services->catalog);
    hl_status status = collect_all(services, err);
    services->request.is_finishing = true;
    for (size_t i = 0; status == HL_OK && i < HL_COUNT(all_services); i++)
        status = exhaust(&services->lanes[i], &services->request, err);
    services->request.is_finishing = false;
    hl_hive_follower_finish(services->catalog);
    return unless_outdated(services, status);
}

void hl_services_free(hl_services *services)
{
    if (!services)
        return;
    for (size_t i = 0; i < HL_COUNT(all_services); i++)
        hl_runner_clear(&services->lanes[i].runner);
    hl_inventory_free(&services->inventory);
    hl_hive_follower_free(services->catalog);
    free(services);
}

bool hl_services_take_news(hl_services *services, size_t index, hl_service_news *out)
{
    if (index >= HL_COUNT(all_services))
        return false;
    lane *self = &services->lanes[index];
    *out = self->news;
    out->name = self->runner.service->name;
    out->is_running = self->runner.is_running;
    self->news = (hl_service_news){.is_failing = out->is_failing};
    return true;
}

hl_catalog_lag hl_services_catalog_lag(const hl_services *services)
{
    return hl_hive_follower_lag(services->catalog);
}
