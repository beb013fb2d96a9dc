#include "services/services.h"

#include <pthread.h>

#include "base/log.h"
#include "services/compaction.h"

enum {
    RETRY_AFTER_US = 30000000
};

struct hl_services {
    hl_writer *writer;
    int64_t retry_at_us;

    hl_compaction *compaction; /* While this is set, `thread` runs it, and then sets the rest. */
    pthread_t thread;
    hl_status status;
    hl_error err;
    atomic_bool has_ended;
};

hl_services *hl_services_new(hl_writer *writer)
{
    hl_services *services = hl_new(hl_services);
    services->writer = writer;
    return services;
}

static void *run(void *argument)
{
    hl_services *services = argument;
    services->status = hl_compaction_run(services->compaction, &services->err);
    services->has_ended = true;
    return NULL;
}

static hl_status start_due(hl_services *services, hl_error *err)
{
    hl_status status = hl_compaction_begin(services->writer, false, &services->compaction, err);
    services->has_ended = false;
    if (services->compaction && pthread_create(&services->thread, NULL, run, services) != 0) {
        hl_compaction_free(services->compaction);
        services->compaction = NULL;
        return hl_fail(err, HL_IO, "cannot start a thread for compaction");
    }
    return status;
}

/* The service's own failure is left in `services`. */
static hl_status collect(hl_services *services, hl_error *err)
{
    if (!services->compaction)
        return HL_OK;
    pthread_join(services->thread, NULL);
    hl_status status = services->status == HL_OK ? hl_compaction_complete(services->compaction, err) : HL_OK;
    hl_compaction_free(services->compaction);
    services->compaction = NULL;
    return status;
}

hl_status hl_services_stop(hl_services *services, hl_error *err)
{
    bool was_running = services->compaction != NULL;
    hl_status status = collect(services, err);
    if (was_running && services->status != HL_OK) {
        hl_log(HL_LOG_WARNING, "%s; it will be tried again", services->err.message);
        services->retry_at_us = hl_monotonic_us() + RETRY_AFTER_US;
    }
    return status;
}

hl_status hl_services_step(hl_services *services, hl_error *err)
{
    if (services->compaction && !services->has_ended)
        return HL_OK;
    hl_status status = hl_services_stop(services, err);
    return status == HL_OK && hl_monotonic_us() >= services->retry_at_us ? start_due(services, err) : status;
}

hl_status hl_services_finish(hl_services *services, hl_error *err)
{
    hl_status status = hl_services_stop(services, err);
    while (status == HL_OK && (status = start_due(services, err)) == HL_OK && services->compaction) {
        status = collect(services, err);
        if (status == HL_OK && services->status != HL_OK) {
            *err = services->err;
            status = services->status;
        }
    }
    return status;
}

void hl_services_free(hl_services *services)
{
    if (!services)
        return;
    if (services->compaction) {
        hl_compaction_cancel(services->compaction);
        pthread_join(services->thread, NULL);
        hl_compaction_free(services->compaction);
    }
    free(services);
}
