#include <stdio.h>

#include "base/random.h"
#include "support/check.h"
#include "write/sorter.h"

/* What a row holds follows from its serial number, which also gives the order of equal rows. */
typedef struct sample {
    int64_t serial;
    bool has_text;
    char text[24];
    double number;
} sample;

static sample sample_of(int64_t serial)
{
    static const char *const texts[] = {"", "a", "a long shared prefix 1", "a long shared prefix 2", "b", "é"};
    hl_random random = {(uint64_t)serial};
    sample row = {serial, hl_random_below(&random, 10) > 0, "", (double)hl_random_below(&random, 9) / 2 - 2};
    if (row.has_text)
        snprintf(row.text, sizeof row.text, "%s", texts[hl_random_below(&random, HL_COUNT(texts))]);
    return row;
}

static int compare_samples(const void *left, const void *right)
{
    const sample *a = left;
    const sample *b = right;
    int order = a->has_text != b->has_text ? a->has_text - b->has_text : strcmp(a->text, b->text);
    order = order ? order : (a->number > b->number) - (a->number < b->number);
    return order ? order : (a->serial > b->serial) - (a->serial < b->serial);
}

static void add_samples(hl_sorter *sorter, const hl_field *schema, const sample *rows, size_t count)
{
    hl_batch batch = hl_column_make(schema);
    hl_column_append_view(&batch.children[3], hl_view_of("constant"));
    for (const sample *row = rows; row != rows + count; row++, batch.length++) {
        hl_column_append_int64(&batch.children[0], row->serial);
        if (row->has_text)
            hl_column_append_view(&batch.children[1], hl_view_of(row->text));
        else
            hl_column_append_null(&batch.children[1]);
        hl_column_append_double(&batch.children[2], row->number);
    }
    assert_ok(hl_sorter_add(sorter, &batch, &test_err));
    hl_column_free(&batch);
}

static void check_sort(size_t count, size_t memory_bytes)
{
    hl_field schema = hl_schema_make();
    hl_field_add(&schema, hl_field_make("serial", HL_TYPE_LONG));
    hl_field_add(&schema, hl_field_make("text", HL_TYPE_STRING));
    hl_field_add(&schema, hl_field_make("number", HL_TYPE_DOUBLE));
    hl_field_add(&schema, hl_field_make("constant", HL_TYPE_STRING));
    hl_field_paths by = {0};
    assert_ok(hl_field_paths_find(&schema, &(hl_names){(char *[]){"text", "number"}, 2}, "sort", &by, &test_err));
    sample *rows = hl_alloc(count + 1, sizeof *rows);
    for (size_t i = 0; i < count; i++)
        rows[i] = sample_of((int64_t)i);

    hl_sorter *sorter = hl_sorter_new(&by, memory_bytes, NULL);
    for (size_t first = 0; first < count; first += 50)
        add_samples(sorter, &schema, rows + first, HL_MIN(50, count - first));
    qsort(rows, count, sizeof *rows, compare_samples);
    hl_batch batch = {0};
    size_t seen = 0;
    do {
        assert_ok(hl_sorter_next(sorter, 77, &batch, &test_err));
        assert_true(batch.length <= HL_MIN(77, count - seen));
        for (size_t i = 0; i < batch.length; i++, seen++) {
            assert_int_equal(hl_column_int64(&batch.children[0], i), rows[seen].serial);
            assert_int_equal(hl_column_is_null(&batch.children[1], i), !rows[seen].has_text);
            assert_true(hl_view_equal(hl_column_view(&batch.children[1], i), hl_view_of(rows[seen].text)));
            assert_true(hl_view_equal(hl_column_view(&batch.children[3], i), hl_view_of("constant")));
        }
    } while (batch.length);
    assert_int_equal(seen, count);

    hl_column_free(&batch);
    hl_sorter_free(sorter);
    free(rows);
    hl_vec_free(&by);
    hl_field_free(&schema);
}

static void rows_that_fit_in_memory_come_in_order(void **state)
{
    (void)state;
    check_sort(0, HL_MIB);
    check_sort(1, HL_MIB);
    check_sort(3000, 16 * HL_MIB);
}

static void spilled_rows_come_in_the_same_order(void **state)
{
    (void)state;
    check_sort(20000, 256 * HL_KIB);
}

static void more_runs_than_one_merge_takes_come_in_the_same_order(void **state)
{
    (void)state;
    check_sort(7001, 4 * HL_KIB);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_that_fit_in_memory_come_in_order),
        cmocka_unit_test(spilled_rows_come_in_the_same_order),
        cmocka_unit_test(more_runs_than_one_merge_takes_come_in_the_same_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
