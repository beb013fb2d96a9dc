#include "support/model_table.h"

#include <stdio.h>

#include "read/merge.h"
#include "read/scan.h"
#include "support/random_columns.h"
#include "table/schema.h"

enum {
    ORDER_AT_ZERO = 30 /* So that stored values are negative, zero and positive. */
};

hl_field model_schema(model_ordering ordering)
{
    static const char *const types[] = {"long", "long", "int", "string", "decimal(30,2)"};
    char *ddl = hl_format("id string, part string, ts %s, tie string, value int, note int, _hoodie_is_deleted boolean",
                          types[ordering]);
    hl_field schema = schema_from_ddl(ddl);
    free(ddl);
    return schema;
}

static void append_number(hl_column *column, int number)
{
    hl_buf_printf(&column->values, "%d", number);
    hl_column_end_bytes(column);
}

static void append_order(hl_column *column, model_ordering ordering, int order)
{
    if (ordering == ORDER_BY_STRING) {
        /* Alike in their first eight bytes, and of lengths that grow the key directory's entries. */
        hl_buf_printf(&column->values, "ordered by %05d%*s", order, order % 8 * order / 4 % 200, "");
        hl_column_end_bytes(column);
    } else if (ordering == ORDER_BY_DECIMAL) {
        hl_column_append_decimal(column, (hl_int128)(order - ORDER_AT_ZERO) * INT64_C(4000000000000000000));
    } else if (ordering == ORDER_BY_INT) {
        hl_column_append_int32(column, order - ORDER_AT_ZERO);
    } else {
        hl_column_append_int64(column, (ordering == ORDER_BY_SEVERAL ? order / 3 : order) - ORDER_AT_ZERO);
    }
}

hl_batch model_batch(const hl_field *schema, model_ordering ordering, const model_row *rows, size_t count)
{
    hl_batch batch = hl_column_make(schema);
    hl_column *columns = batch.children;
    for (const model_row *row = rows; row < rows + count; row++) {
        /* Keys and partitions are spelt alike, so that confusing the two shows. */
        append_number(&columns[0], row->key);
        append_number(&columns[1], row->partition);
        if (row->order)
            append_order(&columns[2], ordering, row->order);
        else
            hl_column_append_null(&columns[2]);
        append_number(&columns[3], row->order % 3);
        hl_column_append_int32(&columns[4], row->value);
        if (row->note)
            hl_column_append_int32(&columns[5], row->note);
        else
            hl_column_append_null(&columns[5]);
        hl_column_append_boolean(&columns[6], row->is_delete && !row->effect);
    }
    batch.length = count;
    return batch;
}

static hl_field wanted_columns(const hl_field *stored)
{
    static const char *const names[] = {"_hoodie_record_key", "_hoodie_partition_path", "value", "note"};
    hl_field wanted = hl_schema_make();
    for (size_t i = 0; i < HL_COUNT(names); i++)
        hl_field_add(&wanted, hl_field_copy(hl_field_child(stored, names[i])));
    return wanted;
}

/* The path of a table without partitions is 0. */
static int number_in(hl_view text)
{
    int64_t number = 0;
    assert_true(text.size == 0 || hl_parse_int64(text, &number));
    return (int)number;
}

static void collect(const hl_batch *batch, model_rows *out)
{
    const hl_column *columns = batch->children;
    for (size_t i = 0; i < batch->length; i++)
        hl_vec_push(out, (model_row){.key = number_in(hl_column_view(&columns[0], i)),
                                     .partition = number_in(hl_column_view(&columns[1], i)),
                                     .value = hl_column_int32(&columns[2], i),
                                     .note = hl_column_is_null(&columns[3], i) ? 0 : hl_column_int32(&columns[3], i)});
}

static int by_key_and_value(const void *a, const void *b)
{
    const model_row *first = a;
    const model_row *second = b;
    return first->key != second->key ? first->key - second->key : first->value - second->value;
}

static hl_status scan_rows(const hl_snapshot *snapshot, model_rows *out)
{
    hl_field wanted = wanted_columns(hl_snapshot_schema(snapshot));
    hl_scan *scan = NULL;
    hl_batch batch = {0};
    hl_status status = hl_scan_open(snapshot, &wanted, NULL, 0, &scan, &test_err);
    hl_scan_cursor *cursor = status == HL_OK ? hl_scan_cursor_new(scan) : NULL;
    while (status == HL_OK && (status = hl_scan_cursor_next(cursor, &batch, &test_err)) == HL_OK && batch.length)
        collect(&batch, out);
    hl_column_free(&batch);
    hl_scan_cursor_free(cursor);
    hl_scan_free(scan);
    hl_field_free(&wanted);
    return status;
}

hl_status model_read(hl_storage *storage, const hl_runtime *runtime, const hl_time *as_of, model_rows *out)
{
    hl_options *options = hl_options_new();
    hl_snapshot *snapshot = NULL;
    if (as_of)
        assert_ok(hl_options_set(options, "as-of", as_of->text, &test_err));
    hl_status status = hl_snapshot_open(storage, options, runtime, &snapshot, &test_err);
    if (status == HL_OK)
        status = scan_rows(snapshot, out);
    hl_vec_sort(out, by_key_and_value);
    hl_snapshot_free(snapshot);
    hl_options_free(options);
    return status;
}

static void read_base_file(hl_merge_request request, hl_file_slice slice, model_base_files *out)
{
    hl_time *newest = &out->newest[number_in(hl_view_of(slice.partition))];
    if (hl_time_compare(&slice.base_instant, newest) > 0)
        *newest = slice.base_instant;
    if (hl_time_compare(&slice.base_instant, &slice.base.time) == 0)
        slice.logs.count = 0;
    request.slice = &slice;
    request.as_of = &slice.base_instant;
    hl_merge *merge = NULL;
    hl_batch batch = {0};
    assert_ok(hl_merge_open(&request, &merge, &test_err));
    do {
        assert_ok(hl_merge_next(merge, &batch, &test_err));
        collect(&batch, &out->rows);
    } while (batch.length);
    hl_column_free(&batch);
    hl_merge_free(merge);
}

model_base_files model_read_base_files(hl_storage *storage, const hl_field *schema)
{
    model_base_files found = {0};
    hl_table *table = NULL;
    hl_timeline timeline = {0};
    hl_file_view *view = NULL;
    hl_names partitions = {0};
    hl_file_slices slices = {0};
    assert_ok(hl_table_load(storage, &table, &test_err));
    /* A replace commit may be archived between these two. */
    hl_status status = HL_NOT_FOUND;
    for (int tries = 0; status == HL_NOT_FOUND && tries < 5; tries++) {
        assert_ok(hl_timeline_load(table, &timeline, &test_err));
        status = hl_file_view_open(table, &timeline, NULL, &view, &test_err);
    }
    assert_ok(status);
    assert_ok(hl_file_view_partitions(view, &partitions, &test_err));
    for (size_t i = 0; i < partitions.count; i++)
        assert_ok(hl_file_view_latest(view, partitions.items[i], &slices, &test_err));

    hl_field stored = hl_schema_with_meta(schema);
    hl_field wanted = wanted_columns(&stored);
    const hl_merge_request request = {
        .table = table, .timeline = &timeline, .stored = &stored, .wanted = &wanted, .memory_bytes = HL_MIB};
    for (size_t i = 0; i < slices.count; i++) {
        found.is_compacting |= slices.items[i].is_compacting;
        read_base_file(request, slices.items[i], &found);
    }
    hl_field_free(&wanted);
    hl_field_free(&stored);
    hl_file_slices_free(&slices);
    hl_names_free(&partitions);
    hl_file_view_free(view);
    hl_vec_free(&timeline);
    hl_table_free(table);
    return found;
}
