#include "write/placeholders.h"

#include "read/combine.h"
#include "read/ordering.h"

static ptrdiff_t find_placeholder(const hl_batch *rows, size_t row)
{
    for (size_t i = 0; i < rows->child_count; i++)
        if (hl_is_unavailable(&rows->children[i], row))
            return (ptrdiff_t)i;
    return -1;
}

hl_status hl_reject_unfillable(hl_index *index, const hl_batch *rows, const hl_routed_row *row,
                               const hl_reject_handler *handler, bool *is_rejected, hl_error *err)
{
    ptrdiff_t column = row->kind == HL_RECORD_ROW ? find_placeholder(rows, row->position) : -1;
    *is_rejected = false;
    if (column < 0)
        return HL_OK;
    const hl_key_entry *entry;
    hl_view ordering;
    hl_status status = hl_directory_peek(&index->layout->directory, hl_index_salt(index, row->partition, row->hash),
                                         &entry, &ordering, err);
    if (status != HL_OK)
        return status;
    bool is_live = entry && entry->state == HL_KEY_LIVE;
    bool is_stale = (is_live || (entry && entry->state == HL_KEY_DELETED)) && index->config->merge.orders_base &&
                    hl_ordering_is_less(row->ordering, ordering);
    if (is_stale || (is_live && index->layout->groups.items[entry->group]->partition == row->partition))
        return HL_OK;
    char *reason = hl_format("field %s holds Debezium's placeholder for a value that did not change, and %s; set "
                             "REPLICA IDENTITY FULL on the source table",
                             index->keying->schema->children[column].name,
                             is_live ? "the row moves to another partition" : "there is no stored row to take it from");
    *is_rejected = true;
    status = hl_reject_row(handler, row->position, reason, err);
    free(reason);
    return status;
}
