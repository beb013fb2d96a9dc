/* Addresses, locations and partition values. Nothing here connects. */

#include "services/hive/location.h"
#include "services/hive/partition_keys.h"
#include "support/check.h"
#include "write/catalog_options.h"

/* Takes `text`. */
static void assert_owned(char *text, const char *wanted)
{
    assert_string_equal(text ? text : "(none)", wanted ? wanted : "(none)");
    free(text);
}

static void locations_get_a_scheme_that_spark_knows(void **state)
{
    (void)state;
    assert_owned(hl_hive_location_of("/lake/my trips"), "file:/lake/my trips");
    assert_owned(hl_hive_location_of("s3://bucket/t"), "s3a://bucket/t");
    assert_owned(hl_hive_location_of("oss://bucket/t"), "oss://bucket/t");
    assert_owned(hl_hive_location_of("hdfs://cluster/t"), "hdfs://cluster/t");
}

static void one_place_is_known_under_each_spelling_and_no_other_is_taken_for_it(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"file:/lake/t", "file:///lake/t/", ""},
        {"file:/lake/t", "/lake/t/a/b", "a/b"},
        {"s3a://bucket/t", "s3://bucket/t/x:1", "x:1"},
        {"s3a://bucket", "s3a://bucket/a", "a"},
        {"hdfs:///lake/t", "hdfs://node:8020/lake/t", ""},
        {"webhdfs://node:9870/t", "hdfs://NODE:8020/t", ""},
        {"file:/lake/t", "file:/lake/t2", NULL},
        {"file:/lake/t", "file:/lake", NULL},
        {"file:/lake/t", "hdfs://node/lake/t", NULL},
        {"s3a://bucket/t", "s3a://other/t", NULL},
        {"s3a://bucket/t", "oss://bucket/t", NULL},
        {"hdfs://node:8020/t", "hdfs://other:8020/t", NULL},
        {"file:/lake/t", "", NULL},
    };
    for (size_t i = 0; i < HL_COUNT(cases); i++)
        assert_owned(hl_hive_location_within(cases[i][0], cases[i][1]), cases[i][2]);
}

static void each_extractor_gives_one_value_for_each_key_or_fails(void **state)
{
    (void)state;
    static const struct {
        hl_hive_extractor extractor;
        const char *keys;
        const char *folder;
        const char *values;
    } cases[] = {
        {HL_EXTRACT_SINGLE, "a", "2024/03/01", "2024-03-01"},
        {HL_EXTRACT_MULTI, "a,b", "a=1/b=x=y", "1|x=y"},
        {HL_EXTRACT_MULTI, "a,b", "1/2/3", NULL},
        {HL_EXTRACT_MULTI, "a,b", "a=/b=2", NULL},
        {HL_EXTRACT_MULTI, "a,b", "__HIVE_DEFAULT_PARTITION__",
         "__HIVE_DEFAULT_PARTITION__|__HIVE_DEFAULT_PARTITION__"},
        {HL_EXTRACT_HIVE_STYLE, "a", "a=2024/03", "2024/03"},
        {HL_EXTRACT_HIVE_STYLE, "a,b", "a=1", NULL},
        {HL_EXTRACT_DAY, "a", "y=2024/m=3/d=1", "2024-03-01"},
        {HL_EXTRACT_DAY, "a", "2024/02/30", NULL},
        {HL_EXTRACT_DAY, "a", "__HIVE_DEFAULT_PARTITION__", "__HIVE_DEFAULT_PARTITION__"},
        {HL_EXTRACT_HOUR, "a", "2024/3/1/9", "2024-03-01-09"},
        {HL_EXTRACT_HOUR, "a", "2024/3/1", NULL},
    };
    for (size_t i = 0; i < HL_COUNT(cases); i++) {
        hl_hive_keys keys = {.extractor = cases[i].extractor};
        hl_names values = {0};
        hl_names_split(cases[i].keys, ',', &keys.names);
        hl_status status = hl_hive_values_of_folder(&keys, cases[i].folder, &values, &test_err);
        assert_owned(status == HL_OK ? hl_names_join(&values, "|") : NULL, cases[i].values);
        hl_names_free(&values);
        hl_names_free(&keys.names);
    }
}

static void an_address_may_list_several_servers(void **state)
{
    (void)state;
    hl_catalog_address address;
    assert_ok(hl_catalog_address_parse("thrift://one.example, thrift://[::1]:9/lake", &address, &test_err));
    assert_owned(hl_names_join(&address.hosts, " "), "one.example ::1");
    assert_owned(hl_names_join(&address.ports, " "), "9083 9");
    assert_string_equal(address.database, "lake");
    hl_catalog_address_free(&address);

    static const char *const bad[] = {"", "a:9083", "thrift://", "thrift://a:", "thrift://a:65536", "thrift://[::1"};
    for (size_t i = 0; i < HL_COUNT(bad); i++) {
        assert_fails(hl_catalog_address_parse(bad[i], &address, &test_err), HL_BAD_OPTION, "thrift://HOST:PORT");
        hl_catalog_address_free(&address);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(locations_get_a_scheme_that_spark_knows),
        cmocka_unit_test(one_place_is_known_under_each_spelling_and_no_other_is_taken_for_it),
        cmocka_unit_test(each_extractor_gives_one_value_for_each_key_or_fails),
        cmocka_unit_test(an_address_may_list_several_servers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
