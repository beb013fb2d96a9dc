#include "base/foreign_keys.h"
#include "base/log.h"
#include "base/option_value.h"
#include "base/options.h"
#include "support/check.h"

static hl_buf logged;

static void note_log(void *context, hl_log_level level, const char *message)
{
    (void)context;
    hl_buf_printf(&logged, "%s: %s\n", level == HL_LOG_WARNING ? "warning" : "note", message);
}

static int make_options(void **state)
{
    hl_log_set_handler(note_log, NULL);
    *state = hl_options_new();
    return 0;
}

static int free_options(void **state)
{
    hl_options_free(*state);
    hl_buf_free(&logged);
    return 0;
}

#define options_test(name) cmocka_unit_test_setup_teardown(name, make_options, free_options)

static void an_option_is_read_by_name_whatever_its_spelling(void **state)
{
    hl_options *options = *state;
    assert_null(hl_options_get(options, "memory"));
    assert_int_equal(hl_options_number(options, "memory"), 512 << 20);
    assert_ok(hl_options_set(options, "topic", "first", &test_err));
    assert_ok(hl_options_set(options, "SUBSCRIBE", "second", &test_err));
    assert_ok(hl_options_set(options, "spark.hoodie.base.path", "lake", &test_err));
    assert_ok(hl_options_set(options, "kafka.sasl.password", " as typed ", &test_err));
    assert_ok(hl_options_set(options, "output", " JSONL ", &test_err));
    assert_ok(hl_options_set(options, "meta", "True", &test_err));

    hl_options *copy = hl_options_copy(options);
    assert_string_equal(hl_options_get(copy, "topic"), "second");
    assert_string_equal(hl_options_get(copy, "hoodie.base.path"), "lake");
    assert_string_equal(hl_options_get(copy, "kafka.sasl.password"), " as typed ");
    assert_true(hl_options_is(copy, "output", "jsonl"));
    assert_true(hl_options_boolean(copy, "meta"));
    hl_options_free(copy);
    assert_text(&logged, "");
}

static int64_t number_of(hl_option_kind kind, const char *text)
{
    int64_t number;
    return hl_option_value_number(kind, text, &number) ? number : -1;
}

static void quantities_take_the_units_of_spark_jobs(void **state)
{
    (void)state;
    assert_int_equal(number_of(HL_OPTION_BYTES, "1048576"), 1 << 20);
    assert_int_equal(number_of(HL_OPTION_BYTES, "2g"), INT64_C(2) << 30);
    assert_int_equal(number_of(HL_OPTION_BYTES, "1.5 MiB"), 3 << 19);
    assert_int_equal(number_of(HL_OPTION_BYTES, "9223372036854775807"), INT64_MAX);
    assert_int_equal(number_of(HL_OPTION_DURATION, "10 seconds"), 10000);
    assert_int_equal(number_of(HL_OPTION_DURATION, "1.001s"), 1001);
    assert_int_equal(number_of(HL_OPTION_DURATION, "7d"), 604800000);
    assert_int_equal(number_of(HL_OPTION_DURATION, "0"), 0);
    static const char *const bad[] = {"", "10", "s", "-1s", "1e3s", "0x1s", "1.2.3s", "5 parsecs", "999999999999999d"};
    for (size_t i = 0; i < HL_COUNT(bad); i++)
        assert_int_equal(number_of(HL_OPTION_DURATION, bad[i]), -1);
}

static void a_bad_value_names_what_is_wanted_and_changes_nothing(void **state)
{
    hl_options *options = *state;
    assert_ok(hl_options_set(options, "threads", "3", &test_err));
    assert_fails(hl_options_set(options, "threads", "many", &test_err), HL_BAD_OPTION, "whole number, not 'many'");
    assert_fails(hl_options_set(options, "threads", "0", &test_err), HL_BAD_OPTION, "at least 1,");
    assert_fails(hl_options_set(options, "threads", "1025", &test_err), HL_BAD_OPTION, "at most 1024,");
    assert_fails(hl_options_set(options, "memory", "512", &test_err), HL_BAD_OPTION, "at least 128MiB, not 512");
    assert_fails(hl_options_set(options, "meta", "yes", &test_err), HL_BAD_OPTION, "true|false");
    assert_fails(hl_options_set(options, "output", "xml", &test_err), HL_BAD_OPTION, "table|jsonl");
    assert_int_equal(hl_options_number(options, "threads"), 3);
}

static void a_slip_names_the_nearest_real_key(void **state)
{
    static const char *const slips[][2] = {
        {"subscirbe", "did you mean subscribe?"},
        {"hoodie.keep.max.commit", "did you mean hoodie.keep.max.commits?"},
        {"hoodie.keep.min.comits", "did you mean hoodie.keep.min.commits?"},
        {"hoodie.datasource.write.recordkey.fields", "did you mean hoodie.datasource.write.recordkey.field?"},
    };
    for (size_t i = 0; i < HL_COUNT(slips); i++)
        assert_fails(hl_options_set(*state, slips[i][0], "1", &test_err), HL_BAD_OPTION, slips[i][1]);
}

static void no_real_key_is_unknown_or_taken_for_a_slip(void **state)
{
    for (const char *const *key = hl_real_keys; *key; key++)
        if (!hl_option_find(*key))
            assert_ok(hl_options_set(*state, *key, "", &test_err));
    assert_non_null(strstr(hl_buf_text(&logged), "minOffsetsPerTrigger is ignored"));
    assert_null(strstr(hl_buf_text(&logged), "unknown"));
}

static void keys_without_effect_are_reported_once_and_without_their_values(void **state)
{
    for (int i = 0; i < 2; i++) {
        assert_ok(hl_options_set(*state, "spark.serializer", "secret", &test_err));
        assert_ok(hl_options_set(*state, "sasl.jaas.config", "secret", &test_err));
        assert_ok(hl_options_set(*state, "hoodie.write.async", "secret", &test_err));
    }
    assert_text(&logged, "note: spark.serializer is unneeded: there is no Spark and no JVM\n"
                         "warning: sasl.jaas.config is ignored: a Kafka client setting needs kafka. in front, or -X\n"
                         "warning: hoodie.write.async is ignored: unknown option\n");
}

static void a_key_is_refused_only_for_a_value_that_matters(void **state)
{
    assert_ok(hl_options_set(*state, "hoodie.table.cdc.enabled", "False ", &test_err));
    assert_ok(hl_options_set(*state, "hoodie.index.class", "", &test_err));
    assert_text(&logged, "");
    assert_fails(hl_options_set(*state, "hoodie.table.cdc.enabled", "true", &test_err), HL_BAD_OPTION,
                 "hoodie.table.cdc.enabled is refused unless it is false");
    assert_fails(hl_options_set(*state, "spark.hoodie.index.class", "my.Secret", &test_err), HL_BAD_OPTION,
                 "hoodie.index.class is refused");
    assert_null(strstr(test_err.message, "Secret"));
}

static void every_spelling_leads_to_its_own_row_and_every_default_is_valid(void **state)
{
    const hl_option_info *option;
    for (size_t i = 0; (option = hl_option_at(i)); i++) {
        hl_names spellings = {0};
        hl_names_add(&spellings, option->name);
        hl_names_split(option->aliases, ' ', &spellings);
        for (size_t j = 0; j < spellings.count; j++)
            if (&hl_option_find(spellings.items[j])->info != option)
                fail_msg("%s belongs to two options", spellings.items[j]);
        hl_names_free(&spellings);
        if (option->default_value)
            assert_ok(hl_options_set(*state, option->name, option->default_value, &test_err));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        options_test(an_option_is_read_by_name_whatever_its_spelling),
        options_test(quantities_take_the_units_of_spark_jobs),
        options_test(a_bad_value_names_what_is_wanted_and_changes_nothing),
        options_test(a_slip_names_the_nearest_real_key),
        options_test(no_real_key_is_unknown_or_taken_for_a_slip),
        options_test(keys_without_effect_are_reported_once_and_without_their_values),
        options_test(a_key_is_refused_only_for_a_value_that_matters),
        options_test(every_spelling_leads_to_its_own_row_and_every_default_is_valid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
