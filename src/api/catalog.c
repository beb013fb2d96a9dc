#include "hoodlet/catalog.h"

#include "services/hive/ddl.h"
#include "services/hive/sync.h"
#include "write/catalog_options.h"

/* A table that is open for reading, with its settled options. Close it on failure too. */
typedef struct visit {
    hl_storage *storage;
    hl_table *table;
    hl_options *options;
} visit;

static hl_status open_visit(const char *location, const hl_options *options, bool connects, visit *out, hl_error *err)
{
    *out = (visit){.options = hl_options_copy(options)};
    hl_status status = hl_storage_open(location, options, &out->storage, err);
    if (status == HL_OK)
        status = hl_table_load(out->storage, &out->table, err);
    if (status == HL_OK)
        status = hl_catalog_options_settle_by_hand(&out->table->config.properties, connects, out->options, err);
    return status;
}

static void close_visit(visit *self)
{
    hl_options_free(self->options);
    hl_table_free(self->table);
    hl_storage_free(self->storage);
}

hl_status hl_catalog_sync(const char *location, const hl_options *options, const hl_catalog_observer *observer,
                          hl_error *err)
{
    visit opened;
    hl_status status = open_visit(location, options, true, &opened, err);
    hl_hive_sync sync = {opened.table, opened.options, .compares_all = true};
    if (observer)
        sync.observer = *observer;
    if (status == HL_OK)
        status = hl_hive_sync_run(&sync, err);
    hl_hive_sync_free(&sync);
    close_visit(&opened);
    return status;
}

hl_status hl_catalog_ddl(const char *location, const hl_options *options, char **out, hl_error *err)
{
    visit opened;
    hl_buf ddl = {0};
    hl_status status = open_visit(location, options, false, &opened, err);
    if (status == HL_OK)
        status = hl_hive_print_ddl(opened.table, opened.options, &ddl, err);
    *out = status == HL_OK ? hl_buf_take_text(&ddl) : NULL;
    hl_buf_free(&ddl);
    close_visit(&opened);
    return status;
}
