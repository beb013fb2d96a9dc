#include "write/sorted_files.h"

#include "table/clustering_plan.h"

#define SORT_MODE "hoodie.bulkinsert.sort.mode"

hl_status hl_sort_order_find(const hl_field *schema, const char *list, hl_sort_order *out, hl_error *err)
{
    *out = (hl_sort_order){0};
    hl_names_split(list, ',', &out->names);
    return hl_field_paths_find(schema, &out->names, "sort", &out->fields, err);
}

void hl_sort_order_free(hl_sort_order *order)
{
    hl_names_free(&order->names);
    hl_vec_free(&order->fields);
}

hl_status hl_sort_order_of_bulk_insert(const hl_file_context *context, const hl_options *options, hl_sort_order *out,
                                       hl_error *err)
{
    const char *given = hl_options_get(options, "sort-by");
    /* Java's other modes only gather each partition's rows, as every write here does. */
    bool ends_with_key = given && *given ? hl_options_boolean(options, "hoodie.bulkinsert.sort.suffix.record_key")
                                         : hl_options_is(options, SORT_MODE, "global_sort") ||
                                               hl_options_is(options, SORT_MODE, "partition_sort");
    char *list = hl_format("%s,%s", given ? given : "", ends_with_key ? hl_meta_names[HL_META_RECORD_KEY] : "");
    hl_status status = hl_sort_order_find(&context->carried, list, out, err);
    free(list);
    return status;
}

hl_status hl_sort_options_check(const hl_options *options, const hl_field *schema, hl_error *err)
{
    static const char *const lists[] = {"sort-by", HL_CLUSTERING_SORT_KEY};
    hl_field sortable = hl_field_copy(schema);
    for (size_t i = 0; i < HL_CARRIED_META_COUNT; i++)
        hl_field_add(&sortable, hl_field_make(hl_meta_names[i], HL_TYPE_STRING));
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < HL_COUNT(lists); i++) {
        hl_sort_order order;
        status = hl_sort_order_find(&sortable, hl_options_get(options, lists[i]), &order, err);
        hl_sort_order_free(&order);
    }
    hl_field_free(&sortable);
    return status;
}

hl_status hl_sorter_add_merged(hl_sorter *sorter, hl_merge *merge, hl_error *err)
{
    hl_batch rows = {0};
    size_t count = 0;
    hl_status status = HL_OK;
    for (; status == HL_OK && (status = hl_merge_next(merge, &rows, err)) == HL_OK && rows.length; count += rows.length)
        status = hl_sorter_add(sorter, &rows, err);
    hl_column_free(&rows);
    if (status == HL_OK && count != hl_merge_rows(merge))
        return hl_fail(err, HL_CORRUPT, "a merge gave %zu rows where %zu were due", count, hl_merge_rows(merge));
    return status;
}

hl_status hl_write_sorted(const hl_file_context *context, hl_sorter *sorter, size_t rows, hl_write_stat *stat,
                          hl_error *err)
{
    hl_base_writer *writer = NULL;
    hl_batch batch = {0};
    hl_status status = hl_base_writer_open(context, stat, rows, &writer, err);
    while (status == HL_OK && stat->rows < rows &&
           (status = hl_sorter_next(sorter, rows - stat->rows, &batch, err)) == HL_OK) {
        HL_ASSERT(batch.length);
        status = hl_base_writer_add(writer, &batch, err);
    }
    if (status == HL_OK)
        status = hl_base_writer_finish(writer, err);
    hl_column_free(&batch);
    hl_base_writer_free(writer);
    return status;
}
