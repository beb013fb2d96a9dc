#include "table/archive_forms.h"

enum {
    MOST_TRIES = 5
};

/* A writer may merge files away under a reader, which then starts again. */
hl_status hl_archive_visit(hl_table *table, const hl_archive_visitor *visitor, hl_error *err)
{
    hl_status status = HL_NOT_FOUND;
    for (int tries = 0; status == HL_NOT_FOUND && tries < MOST_TRIES; tries++)
        status = table->dialect.has_completion_times ? hl_archive_visit_history(table, visitor, err)
                                                     : hl_archive_visit_logs(table, visitor, err);
    return status;
}

static hl_status put(void *timeline, const hl_instant *instant, const json_t *content, hl_error *err)
{
    (void)content;
    (void)err;
    hl_timeline_put(timeline, instant);
    return HL_OK;
}

hl_status hl_archive_load(hl_table *table, hl_timeline *out, hl_error *err)
{
    return hl_archive_visit(table, &(hl_archive_visitor){put, out}, err);
}

hl_status hl_archive_load_since(hl_table *table, const hl_time *since, hl_timeline *out, hl_error *err)
{
    return hl_archive_visit(table, &(hl_archive_visitor){put, out, .since = *since}, err);
}
