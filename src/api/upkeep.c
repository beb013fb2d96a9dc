#include "hoodlet/upkeep.h"

#include "services/by_hand.h"

static const hl_service *const services[] = {
    [HL_UPKEEP_COMPACT] = &hl_compaction_service,
    [HL_UPKEEP_CLUSTER] = &hl_clustering_service,
};

/* A table that is open for upkeep. Close it on failure too. */
typedef struct visit {
    hl_runtime runtime;
    hl_storage *storage;
    hl_writer *writer;
} visit;

static hl_status open_visit(const char *location, const hl_options *options, visit *out, hl_error *err)
{
    *out = (visit){0};
    hl_runtime_init(&out->runtime, options);
    hl_status status = hl_storage_open(location, options, &out->storage, err);
    return status == HL_OK ? hl_writer_open_for_upkeep(out->storage, options, &out->runtime, &out->writer, err)
                           : status;
}

static void close_visit(visit *self)
{
    hl_writer_free(self->writer);
    hl_storage_free(self->storage);
    hl_runtime_free(&self->runtime);
}

hl_status hl_upkeep_run(const char *location, const hl_options *options, hl_upkeep_service service,
                        const hl_upkeep_observer *observer, hl_error *err)
{
    if ((size_t)service >= HL_COUNT(services))
        return hl_fail(err, HL_BAD_OPTION, "there is no table service with the number %d", (int)service);
    visit table;
    hl_status status = open_visit(location, options, &table, err);
    if (status == HL_OK)
        status = hl_service_run_by_hand(table.writer, services[service], observer, err);
    close_visit(&table);
    return status;
}

hl_status hl_compact(const char *location, const hl_options *options, hl_error *err)
{
    return hl_upkeep_run(location, options, HL_UPKEEP_COMPACT, NULL, err);
}
