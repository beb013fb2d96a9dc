#include <time.h>

#include "base/calendar.h"
#include "base/random.h"
#include "base/time_pattern.h"
#include "support/check.h"

#define FRIDAY_AFTERNOON INT64_C(1709310605123456) /* 2024-03-01 16:30:05.123456 in UTC. */

static void assert_formatted(const char *text, const char *zone_name, int64_t micros, const char *wanted)
{
    hl_time_pattern *pattern;
    hl_zone *zone;
    hl_buf out = {0};
    assert_ok(hl_time_pattern_compile(text, &pattern, &test_err));
    assert_ok(hl_zone_open(zone_name, &zone, &test_err));
    hl_time_pattern_format(pattern, micros, zone, &out);
    assert_text(&out, wanted);
    hl_zone_free(zone);
    hl_time_pattern_free(pattern);
}

/* -1 if it does not fit. */
static int64_t parsed(const char *text, const char *zone_name, const char *value)
{
    hl_time_pattern *pattern;
    hl_zone *zone;
    hl_written_time time;
    assert_ok(hl_time_pattern_compile(text, &pattern, &test_err));
    assert_ok(hl_zone_open(zone_name, &zone, &test_err));
    int64_t micros =
        hl_time_pattern_parse(pattern, hl_view_of(value), &time) ? hl_written_time_to_utc(&time, zone) : -1;
    hl_zone_free(zone);
    hl_time_pattern_free(pattern);
    return micros;
}

static void every_letter_is_formatted(void **state)
{
    (void)state;
    assert_formatted("yyyy/MM/dd/HH", "UTC", FRIDAY_AFTERNOON, "2024/03/01/16");
    assert_formatted("yy M d D EEE EEEE MMM MMMM", "Z", FRIDAY_AFTERNOON, "24 3 1 61 Fri Friday Mar March");
    assert_formatted("h K k a mm:ss.SSS 'o''clock' Z XXX", "GMT+8:00", FRIDAY_AFTERNOON,
                     "12 0 24 AM 30:05.123 o'clock +0800 +08:00");
    assert_formatted("yyyy-MM-dd'T'HH:mmX", "UTC", -1, "1969-12-31T23:59Z");
    assert_formatted("yyyy-MM-dd", "+08:00", INT64_C(1709308799999000), "2024-03-01");
    assert_formatted("yyyy-MM-dd", "+08:00", INT64_C(1709308800000000), "2024-03-02");
}

static void all_of_the_text_must_fit_the_pattern(void **state)
{
    (void)state;
    assert_int_equal(parsed("yyyyMMddHHmmssSSSSSS", "UTC", "20240301163005123456"), FRIDAY_AFTERNOON);
    assert_int_equal(parsed("E, d MMM yy h:mm:ss.S a Z", "UTC", "Fri, 1 mar 24 11:30:05.123456 AM -0500"),
                     FRIDAY_AFTERNOON);
    assert_int_equal(parsed("yyyy-DDD[ HH:mm:ss[.SSS]]", "UTC", "2024-061 16:30:05"), FRIDAY_AFTERNOON - 123456);
    assert_int_equal(parsed("yyyy[-MM]", "UTC", "1970"), 0);
    assert_int_equal(parsed("yyyyMMddHHmmss", "UTC", "1709310600000"), -1);
    assert_int_equal(parsed("yyyy-MM-dd", "UTC", "2023-02-29"), -1);
    assert_int_equal(parsed("yyyy-MM-dd", "UTC", "2024-03-01 "), -1);
    assert_int_equal(parsed("yyyy-DDD", "UTC", "2023-366"), -1);
}

static void bad_patterns_and_zones_are_named(void **state)
{
    (void)state;
    hl_time_pattern *pattern;
    hl_zone *zone;
    assert_fails(hl_time_pattern_compile("yyyy-MM-ddTHH", &pattern, &test_err), HL_BAD_OPTION, "quotes): T");
    assert_fails(hl_time_pattern_compile("yyyy]", &pattern, &test_err), HL_BAD_OPTION, "partner");
    assert_fails(hl_zone_open("Asia/Atlantis", &zone, &test_err), HL_BAD_OPTION, "Asia/Atlantis");
    assert_fails(hl_zone_open("+25:00", &zone, &test_err), HL_BAD_OPTION, "+25:00");
}

static void changes_of_the_clocks_are_resolved_as_in_java(void **state)
{
    (void)state;
    const char *pattern = "yyyy-MM-dd HH:mm";
    assert_int_equal(parsed(pattern, "America/New_York", "2024-03-10 02:30"),
                     parsed(pattern, "UTC", "2024-03-10 07:30"));
    assert_int_equal(parsed(pattern, "America/New_York", "2024-03-10 03:00"),
                     parsed(pattern, "UTC", "2024-03-10 07:00"));
    assert_int_equal(parsed(pattern, "America/New_York", "2024-11-03 01:30"),
                     parsed(pattern, "UTC", "2024-11-03 05:30"));
    assert_int_equal(parsed(pattern, "America/New_York", "2024-11-03 02:00"),
                     parsed(pattern, "UTC", "2024-11-03 07:00"));
    assert_int_equal(parsed(pattern, "Europe/Berlin", "9024-07-01 12:00"), parsed(pattern, "UTC", "9024-07-01 10:00"));
}

static void offsets_agree_with_the_c_library(void **state)
{
    (void)state;
    /* Their present rules, spelt out, so that the test does not depend on the host's zone files. */
    static const char *const zones[][2] = {
        {"Europe/Berlin", "CET-1CEST,M3.5.0,M10.5.0/3"},
        {"Australia/Sydney", "AEST-10AEDT,M10.1.0,M4.1.0/3"},
        {"Asia/Kolkata", "IST-5:30"},
    };
    hl_random random = {1};
    for (size_t i = 0; i < HL_COUNT(zones); i++) {
        hl_zone *zone;
        assert_ok(hl_zone_open(zones[i][0], &zone, &test_err));
        setenv("TZ", zones[i][1], 1);
        tzset();
        for (int trial = 0; trial < 20000; trial++) {
            time_t seconds = 1262304000 + 1800 * (time_t)hl_random_below(&random, 600 * 365 * 48);
            struct tm local;
            assert_non_null(localtime_r(&seconds, &local));
            assert_int_equal(hl_zone_offset_seconds(zone, seconds * HL_MICROS_PER_SECOND), local.tm_gmtoff);
        }
        hl_zone_free(zone);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_letter_is_formatted),
        cmocka_unit_test(all_of_the_text_must_fit_the_pattern),
        cmocka_unit_test(bad_patterns_and_zones_are_named),
        cmocka_unit_test(changes_of_the_clocks_are_resolved_as_in_java),
        cmocka_unit_test(offsets_agree_with_the_c_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
