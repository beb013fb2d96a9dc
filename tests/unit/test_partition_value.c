#include "support/tables.h"
#include "table/partition_value.h"

#define BY(fields) \
    "hoodie.table.version=9\nhoodie.table.keygenerator.type=COMPLEX\nhoodie.table.partition.fields=" fields "\n"
#define HIVE "hoodie.datasource.write.hive_style_partitioning=true\n"
#define ENCODED "hoodie.datasource.write.partitionpath.urlencode=true\n"
#define DEFAULT "__HIVE_DEFAULT_PARTITION__"

typedef struct example {
    const char *properties;
    const char *partition;
    const char *column;
    hl_comparison comparison;
    const char *text; /* The value of a string column, */
    int number;       /* or of any other. */
} example;

static bool may_match(hl_storage *storage, const example *given)
{
    hl_field schema = hl_schema_make();
    hl_field_add(&schema, hl_field_make("city", HL_TYPE_STRING));
    hl_field_add(&schema, hl_field_make("n", HL_TYPE_INT));
    hl_field_add(&schema, hl_field_make("day", HL_TYPE_DATE));
    hl_field_add(&schema, hl_field_make("at", HL_TYPE_TIMESTAMP));
    hl_scalar value = {.type = hl_field_child(&schema, given->column)->type, .integer = given->number};
    value.bytes = hl_view_of(given->text ? given->text : "");
    hl_predicate predicate = {given->column, given->comparison, &value, given->comparison < HL_IS_NULL};
    hl_table *table = table_with(storage, given->properties);
    bool result = hl_partition_may_match(table, &schema, given->partition, &predicate, 1);
    hl_table_free(table);
    hl_field_free(&schema);
    return result;
}

static void a_path_that_rules_the_value_out_is_skipped(void **state)
{
    static const example examples[] = {
        {BY("city"), "rome", "city", HL_EQUAL, "oslo"},
        {BY("city"), "a/b", "city", HL_EQUAL, "a"},
        {BY("city"), "rome", "city", HL_IS_NULL},
        {BY("city"), DEFAULT, "city", HL_EQUAL, "oslo"},
        {BY("n"), DEFAULT, "n", HL_IS_NOT_NULL},
        {BY("city,n"), "rome/9", "n", HL_GREATER, .number = 10},
        {BY("day"), "1970-01-03", "day", HL_LESS, .number = 2},
        {BY("city,n") HIVE, "city=a/b/n=1", "n", HL_EQUAL, .number = 2},
        {BY("city") HIVE ENCODED, "city=a%2Fb", "city", HL_EQUAL, "a%2Fb"},
    };
    for (size_t i = 0; i < HL_COUNT(examples); i++)
        if (may_match(*state, &examples[i]))
            fail_msg("example %zu was kept", i);
}

static void a_path_that_may_hold_the_value_is_kept(void **state)
{
    static const example examples[] = {
        {BY("city"), "rome", "city", HL_EQUAL, "rome"},
        {BY("city"), "a/b", "city", HL_EQUAL, "a/b"},
        {BY("city"), "a", "city", HL_EQUAL, "a/"},
        {BY("city"), "a%2Fb", "city", HL_EQUAL, "a%2Fb"},
        {BY("city"), "rome", "n", HL_EQUAL, .number = 1},
        {BY("city"), DEFAULT, "city", HL_IS_NULL},
        {BY("city"), DEFAULT, "city", HL_EQUAL, ""},
        {BY("city"), DEFAULT, "city", HL_IS_NOT_NULL},
        {BY("city") "hoodie.table.version=3", "default", "city", HL_IS_NULL},
        {BY("city,n"), "rome/10", "n", HL_GREATER, .number = 9},
        {BY("city,n"), "a/1/2", "n", HL_EQUAL, .number = 2},
        {BY("day"), "1970-01-03", "day", HL_EQUAL, .number = 2},
        {BY("at"), "5", "at", HL_EQUAL, .number = 5000},
        {BY("city,n") HIVE, "city=a/b/n=1", "city", HL_EQUAL, "a/b"},
        {BY("city,n") HIVE, "city=a/n=7/n=1", "city", HL_EQUAL, "a/n=7"},
        {BY("city") HIVE ENCODED, "city=a%2F", "city", HL_GREATER, "a"},
        {BY("city") HIVE ENCODED, "city=a%2Fb", "city", HL_EQUAL, "a/b"},
        {BY("n") "hoodie.table.keygenerator.type=TIMESTAMP", "2024", "n", HL_EQUAL, .number = 1705311000},
        {BY("n") "hoodie.table.keygenerator.type=CUSTOM", "2024", "n", HL_EQUAL, .number = 1705311000},
        {BY("city") "hoodie.table.keygenerator.type=USER_PROVIDED", "ROME", "city", HL_EQUAL, "rome"},
    };
    for (size_t i = 0; i < HL_COUNT(examples); i++)
        if (!may_match(*state, &examples[i]))
            fail_msg("example %zu was skipped", i);
}

static void a_dropped_column_comes_from_the_path_or_is_refused(void **state)
{
    hl_table *table = table_with(*state, BY("city,n") "hoodie.datasource.write.drop.partition.columns=true");
    hl_field field = hl_field_make("n", HL_TYPE_INT);
    hl_column column = hl_column_make(&field);
    assert_ok(hl_partition_append_value(table, "rome/-7", &field, 2, &column, &test_err));
    assert_ok(hl_partition_append_value(table, "rome/" DEFAULT, &field, 1, &column, &test_err));
    assert_int_equal(column.length, 3);
    assert_int_equal(hl_column_int32(&column, 1), -7);
    assert_true(hl_column_is_null(&column, 2));
    assert_fails(hl_partition_append_value(table, "a/1/2", &field, 1, &column, &test_err), HL_UNSUPPORTED, "'a/1/2'");
    hl_column_free(&column);
    hl_field_free(&field);
    hl_table_free(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        storage_test(a_path_that_rules_the_value_out_is_skipped),
        storage_test(a_path_that_may_hold_the_value_is_kept),
        storage_test(a_dropped_column_comes_from_the_path_or_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
