#include "columns/convert.h"
#include "support/check.h"
#include "support/json_rows.h"
#include "support/random_columns.h"

/* `wanted` is the rows, or else the message of the refusal. */
static void assert_read_as(const char *stored_ddl, const char *lines, const char *read_ddl, const char *wanted)
{
    hl_field stored = schema_from_ddl(stored_ddl);
    hl_field read = schema_from_ddl(read_ddl);
    hl_batch rows = batch_of_json(&stored, lines);
    if (wanted[0] == '{') {
        assert_ok(hl_column_convert(&rows, &stored, &read, &test_err));
        char *got = json_of_batch(&read, &rows);
        assert_string_equal(got, wanted);
        free(got);
    } else {
        assert_fails(hl_column_convert(&rows, &stored, &read, &test_err), HL_UNSUPPORTED, wanted);
    }
    hl_column_free(&rows);
    hl_field_free(&read);
    hl_field_free(&stored);
}

static void fields_match_by_name_at_any_depth(void **state)
{
    (void)state;
    assert_read_as("a int, gone string, b string", "{'a':1,'gone':'x','b':'y'}", "b string, new array<int>, a int",
                   "{'b':'y','new':null,'a':1}\n");
    assert_read_as("l array<struct<x:int,y:int>>", "{'l':[{'x':1,'y':2},null]}\n{}", "l array<struct<z:date,y:long>>",
                   "{'l':[{'z':null,'y':2},null]}\n{'l':null}\n");
    assert_read_as("m map<string,int>", "{'m':{'k':1}}", "m map<string,double>", "{'m':{'k':1.0}}\n");
}

static void numbers_are_promoted_and_nulls_stay(void **state)
{
    (void)state;
    assert_read_as("a int, b int, c long, d float", "{'a':-1,'b':2,'c':3000000000,'d':0.5}\n{}",
                   "a long, b float, c double, d double",
                   "{'a':-1,'b':2.0,'c':3000000000.0,'d':0.5}\n{'a':null,'b':null,'c':null,'d':null}\n");
    assert_read_as("a long, b double, c float", "{'a':7,'b':1e7,'c':177.6}", "a string, b string, c string",
                   "{'a':'7','b':'1.0E7','c':'177.6'}\n");
    assert_read_as("a decimal(3,1)", "{'a':-12.5}", "a decimal(6,3)", "{'a':'-12.500'}\n");
}

static void the_same_values_may_carry_another_label(void **state)
{
    (void)state;
    assert_read_as("a string, b long", "{'a':'hi','b':1}", "a binary, b timestamp",
                   "{'a':'6869','b':'1970-01-01T00:00:00.000001Z'}\n");
}

static void a_change_that_could_lose_something_names_both_types(void **state)
{
    (void)state;
    assert_read_as("k int, a long, z string", "{'a':1}", "k long, a int, z string",
                   "field a is stored as long and cannot be read as int");
    assert_read_as("a decimal(5,1)", "{}", "a decimal(5,2)", "decimal(5,1) and cannot be read as decimal(5,2)");
    assert_read_as("a string", "{}", "a long", "string and cannot be read as long");
    assert_read_as("a array<int>", "{}", "a struct<x:int>", "array<int> and cannot be read as struct<x:int>");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_match_by_name_at_any_depth),
        cmocka_unit_test(numbers_are_promoted_and_nulls_stay),
        cmocka_unit_test(the_same_values_may_carry_another_label),
        cmocka_unit_test(a_change_that_could_lose_something_names_both_types),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
