#include "stream/kafka/settings.h"
#include "stream/kafka/subscription.h"
#include "support/check.h"

static hl_status read_one(const char *key, const char *value, hl_properties *out)
{
    hl_options *options = hl_options_new();
    assert_ok(hl_options_set(options, "kafka.bootstrap.servers", "127.0.0.1:1", &test_err));
    assert_ok(hl_options_set(options, key, value, &test_err));
    hl_status status = hl_kafka_settings_read(options, out, &test_err);
    hl_options_free(options);
    return status;
}

static void javas_settings_become_librdkafkas(void **state)
{
    (void)state;
    static const char *const cases[][4] = {
        {"kafka.fetch.max.wait.ms", "7", "fetch.wait.max.ms", "7"},
        {"kafka.ssl.endpoint.identification.algorithm", "", "ssl.endpoint.identification.algorithm", "none"},
        {"kafka.ssl.truststore.location", "ca.pem", "ssl.ca.location", "ca.pem"},
        {"kafka.ssl.keystore.location", "me.pem", "ssl.key.location", "me.pem"},
        {"kafka.ssl.keystore.location", "me.p12", "ssl.keystore.location", "me.p12"},
        {"kafka.sasl.jaas.config", "a.PlainLoginModule required username=me password=\"a;b= \\\"c\";", "sasl.password",
         "a;b= \"c"},
        {"kafka.sasl.jaas.config", " a.ScramLoginModule required\n password = 'p'\n username='$me' ", "sasl.username",
         "$me"},
    };
    for (size_t i = 0; i < HL_COUNT(cases); i++) {
        hl_properties settings = {0};
        assert_ok(read_one(cases[i][0], cases[i][1], &settings));
        assert_string_equal(hl_properties_get(&settings, cases[i][2]), cases[i][3]);
        hl_properties_free(&settings);
    }
}

static void a_refusal_says_what_to_do_and_shows_no_secret(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"kafka.sasl.jaas.config", "a.PlainLoginModule required username=me password=\"sesame", "must have the form"},
        {"kafka.sasl.jaas.config", "a.PlainLoginModule required password=sesame;", "must have the form"},
        {"kafka.sasl.jaas.config", "a.PlainLoginModule required username=me password=a;sesame", "must have the form"},
        {"kafka.sasl.jaas.config", "sesame", "must begin with"},
        {"kafka.sasl.jaas.config", "", "must begin with"},
        {"kafka.sasl.pasword", "sesame", "did you mean sasl.password?"},
        {"kafka.ssl.truststore.location", "trust.jks", "keytool"},
        {"kafka.ssl.keystore.location", "me.jks", "keytool"},
    };
    for (size_t i = 0; i < HL_COUNT(cases); i++) {
        hl_properties settings = {0};
        assert_fails(read_one(cases[i][0], cases[i][1], &settings), HL_BAD_OPTION, cases[i][2]);
        assert_null(strstr(test_err.message, "sesame"));
        hl_properties_free(&settings);
    }
}

static void patterns_match_whole_names_as_javas_do(void **state)
{
    (void)state;
    /* A pattern, a name that it matches and one that it does not. */
    static const char *const cases[][3] = {
        {"a|b", "b", "ab"},
        {"log\\.\\d+", "log.12", "logx12"},
        {"[\\w\\-\\.]+x", "a-b.c_x", "x"},
        {".*", "_schemas", "__consumer_offsets"},
        {"(?i)a"},
        {"a\\b"},
        {"a\\"},
    };
    for (size_t i = 0; i < HL_COUNT(cases); i++) {
        hl_options *options = hl_options_new();
        hl_subscription subscription;
        assert_ok(hl_options_set(options, "subscribePattern", cases[i][0], &test_err));
        if (cases[i][1]) {
            assert_ok(hl_subscription_read(options, &subscription, &test_err));
            assert_true(hl_subscription_matches(&subscription, cases[i][1]));
            assert_false(hl_subscription_matches(&subscription, cases[i][2]));
        } else {
            assert_fails(hl_subscription_read(options, &subscription, &test_err), HL_BAD_OPTION, cases[i][0]);
        }
        hl_subscription_free(&subscription);
        hl_options_free(options);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(javas_settings_become_librdkafkas),
        cmocka_unit_test(a_refusal_says_what_to_do_and_shows_no_secret),
        cmocka_unit_test(patterns_match_whole_names_as_javas_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
