#ifndef HL_WRITE_SORTED_FILES_H
#define HL_WRITE_SORTED_FILES_H

/* Base files whose rows are in order, as bulk inserts and clustering make them. */

#include "write/data_file.h"
#include "write/sorter.h"

/* A zeroed one sorts by nothing. */
typedef struct hl_sort_order {
    hl_names names;
    hl_field_paths fields;
} hl_sort_order;

/* Finds the fields of `list`, which may be NULL, in `schema`, which it borrows. Free `out` on failure too. */
HL_MUST_USE hl_status hl_sort_order_find(const hl_field *schema, const char *list, hl_sort_order *out, hl_error *err);
void hl_sort_order_free(hl_sort_order *order);

/* The order, among the carried columns, in which these options have a bulk insert store its rows. */
HL_MUST_USE hl_status hl_sort_order_of_bulk_insert(const hl_file_context *context, const hl_options *options,
                                                   hl_sort_order *out, hl_error *err);

/* HL_BAD_OPTION if the options would sort by a field that `schema`, which has no meta columns, lacks. */
HL_MUST_USE hl_status hl_sort_options_check(const hl_options *options, const hl_field *schema, hl_error *err);

/* Adds all that `merge` gives. */
HL_MUST_USE hl_status hl_sorter_add_merged(hl_sorter *sorter, hl_merge *merge, hl_error *err);

/* Writes the sorter's next `rows` rows, which it must have, to the file that `stat` names. */
HL_MUST_USE hl_status hl_write_sorted(const hl_file_context *context, hl_sorter *sorter, size_t rows,
                                      hl_write_stat *stat, hl_error *err);

#endif
