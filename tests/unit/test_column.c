#include "base/random.h"
#include "base/text.h"
#include "support/check.h"
#include "support/json_rows.h"
#include "support/random_columns.h"

static const char every_layout[] = "b boolean, i int, l long, d decimal(20,1), s string, t struct<x:int,y:string>, "
                                   "a array<array<boolean>>, m map<string,long>";

static const char *const samples[] = {
    "{'b':true,'i':1,'l':2,'d':'3.0','s':'four','t':{'x':5,'y':'six'},'a':[[true],[],[false,true]],'m':{'k':7}}\n",
    "{'b':null,'i':null,'l':null,'d':null,'s':null,'t':null,'a':null,'m':null}\n",
    "{'b':false,'i':-1,'l':-2,'d':'-0.5','s':'','t':{'x':null,'y':null},'a':[],'m':{}}\n",
    ("{'b':true,'i':8,'l':9,'d':'10.1','s':'a text that is longer than what is copied in one short move',"
     "'t':{'x':11,'y':''},'a':[null,[null]],'m':{'p':null,'q':12}}\n"),
};

/* Which sample each row of a column should hold. */
typedef HL_VEC(uint32_t) model;

static char *text_of(const model *rows)
{
    hl_buf text = {0};
    for (size_t i = 0; i < rows->count; i++)
        hl_buf_append_text(&text, samples[rows->items[i]]);
    return hl_buf_take_text(&text);
}

static void assert_null_counts(const hl_column *column)
{
    size_t nulls = 0;
    for (size_t row = 0; row < column->length; row++)
        nulls += hl_column_is_null(column, row);
    assert_int_equal(column->null_count, nulls);
    for (size_t i = 0; i < column->child_count; i++)
        assert_null_counts(&column->children[i]);
}

static void take_random_step(hl_random *random, const hl_batch *source, hl_batch *rows, model *expected)
{
    uint32_t picks[20];
    size_t count = hl_random_below(random, HL_COUNT(picks));
    size_t step = hl_random_below(random, 4);
    if (step == 0) {
        size_t start = hl_random_below(random, source->length - count);
        hl_column_append_range(rows, source, start, count);
        for (size_t i = 0; i < count; i++)
            hl_vec_push(expected, (uint32_t)((start + i) % HL_COUNT(samples)));
    } else if (step == 1) {
        for (size_t i = 0; i < count; i++) {
            picks[i] = (uint32_t)hl_random_below(random, source->length);
            hl_vec_push(expected, (uint32_t)(picks[i] % HL_COUNT(samples)));
        }
        hl_column_append_rows(rows, source, picks, count);
    } else if (step == 2) {
        expected->count = hl_random_below(random, expected->count + 1);
        hl_column_truncate(rows, expected->count);
    } else {
        expected->count = HL_MIN(count, expected->count / 2);
        for (size_t i = 0; i < expected->count; i++) {
            picks[i] = (uint32_t)(2 * i + 1);
            expected->items[i] = expected->items[picks[i]];
        }
        hl_column_keep_rows(rows, picks, expected->count);
    }
}

static void any_copying_and_truncating_keeps_every_row_whole(void **state)
{
    (void)state;
    hl_field schema = schema_from_ddl(every_layout);
    model expected = {0};
    for (uint32_t i = 0; i < 40; i++)
        hl_vec_push(&expected, (uint32_t)(i % HL_COUNT(samples)));
    char *text = text_of(&expected);
    hl_batch source = batch_of_json(&schema, text);
    free(text);

    hl_batch rows = hl_column_make(&schema);
    hl_random random = {3};
    expected.count = 0;
    for (int i = 0; i < 2000; i++) {
        take_random_step(&random, &source, &rows, &expected);
        char *wanted = text_of(&expected);
        char *got = json_of_batch(&schema, &rows);
        assert_string_equal(got, wanted);
        assert_null_counts(&rows);
        free(got);
        free(wanted);
    }
    hl_vec_free(&expected);
    hl_column_free(&rows);
    hl_column_free(&source);
    hl_field_free(&schema);
}

static void truncating_drops_a_row_that_was_never_ended(void **state)
{
    (void)state;
    hl_field schema = schema_from_ddl("s string, a array<int>");
    hl_batch rows = batch_of_json(&schema, "{'s':'one','a':[1]}");
    size_t bytes = hl_column_bytes(&rows);
    hl_column_append_null(&rows.children[0]);
    hl_buf_append_text(&rows.children[0].values, "half");
    hl_column_append_int32(&rows.children[1].children[0], 99);
    hl_column_truncate(&rows, 1);
    assert_int_equal(hl_column_bytes(&rows), bytes);

    hl_column_append_repeated(&rows.children[0], hl_view_of("two"), 2);
    hl_column_end_elements(&rows.children[1]);
    hl_column_append_nulls(&rows.children[1], 1);
    rows.length = 3;
    char *got = json_of_batch(&schema, &rows);
    assert_string_equal(got, "{'s':'one','a':[1]}\n{'s':'two','a':[]}\n{'s':'two','a':null}\n");
    free(got);
    hl_column_free(&rows);
    hl_field_free(&schema);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_copying_and_truncating_keeps_every_row_whole),
        cmocka_unit_test(truncating_drops_a_row_that_was_never_ended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
