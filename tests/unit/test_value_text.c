#include <math.h>

#include "base/random.h"
#include "columns/value_text.h"
#include "support/check.h"

#define assert_prints(wanted, print, ...) \
    do {                                  \
        hl_buf printed = {0};             \
        print(__VA_ARGS__, &printed);     \
        assert_text(&printed, wanted);    \
    } while (0)

static void integers_and_decimals_are_exact(void **state)
{
    (void)state;
    assert_prints("0", hl_print_integer, 0);
    assert_prints("-9223372036854775808", hl_print_integer, INT64_MIN);
    assert_prints("12.50", hl_print_decimal, 1250, 2);
    assert_prints("-0.005", hl_print_decimal, -5, 3);
    assert_prints("0.00", hl_print_decimal, 0, 2);
    assert_prints("-1267650600228229401496703.205376", hl_print_decimal, -((hl_int128)1 << 100), 6);
}

static void doubles_are_as_short_as_they_can_be(void **state)
{
    (void)state;
    assert_prints("19.1", hl_print_double, 19.1);
    assert_prints("339.0", hl_print_double, 339);
    assert_prints("-0.0", hl_print_double, -0.0);
    assert_prints("0.0001", hl_print_double, 1e-4);
    assert_prints("1e-05", hl_print_double, 1e-5);
    assert_prints("0.30000000000000004", hl_print_double, 0.1 + 0.2);
    assert_prints("177.60000610351562", hl_print_double, 177.6F);
    assert_prints("1000000000000000.0", hl_print_double, 1e15);
    assert_prints("1e+16", hl_print_double, 1e16);
    assert_prints("NaN", hl_print_double, -NAN);
    assert_prints("-Infinity", hl_print_double, -INFINITY);
}

static void any_double_reads_back_the_same(void **state)
{
    (void)state;
    hl_random random = {2};
    hl_buf text = {0};
    for (int i = 0; i < 50000; i++) {
        double value = ldexp((double)(int64_t)hl_random_next(&random), (int)hl_random_below(&random, 120) - 100);
        text.size = 0;
        hl_print_double(value, &text);
        assert_true(strtod(hl_buf_text(&text), NULL) == value);
    }
    hl_buf_free(&text);
}

static void dates_and_times_follow_iso_8601(void **state)
{
    (void)state;
    assert_prints("2023-04-01", hl_print_date, 19448);
    assert_prints("0001-01-01", hl_print_date, -719162);
    assert_prints("-0001-12-31", hl_print_date, -719529);
    assert_prints("+10000-01-01", hl_print_date, 2932897);
    assert_prints("1969-12-31T23:59:59.999999", hl_print_timestamp, -1);
    assert_prints("2023-04-01T17:01:00.000050", hl_print_timestamp, 1680368460000050);
    assert_prints("-290308-12-21T19:59:05.224192", hl_print_timestamp, INT64_MIN);
}

static void keys_are_spelt_as_java_spells_them(void **state)
{
    (void)state;
    static const struct {
        hl_scalar value;
        const char *text;
    } cases[] = {
        {{HL_TYPE_DOUBLE, .real = 9999999}, "9999999.0"},
        {{HL_TYPE_DOUBLE, .real = 1e7}, "1.0E7"},
        {{HL_TYPE_DOUBLE, .real = 0.001}, "0.001"},
        {{HL_TYPE_DOUBLE, .real = -0.00025}, "-2.5E-4"},
        {{HL_TYPE_FLOAT, .real = 177.6F}, "177.6"},
        {{HL_TYPE_DECIMAL, .scale = 8, .integer = 0}, "0E-8"},
        {{HL_TYPE_DECIMAL, .scale = 8, .integer = -12}, "-1.2E-7"},
        {{HL_TYPE_DECIMAL, .scale = 8, .integer = 100}, "0.00000100"},
        {{HL_TYPE_BOOLEAN, .integer = 1}, "true"},
        {{HL_TYPE_DATE, .integer = 1}, "1970-01-02"},
        {{HL_TYPE_TIMESTAMP, .integer = 1500}, "1500"},
    };
    for (size_t i = 0; i < HL_COUNT(cases); i++)
        assert_prints(cases[i].text, hl_print_as_java, &cases[i].value);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_and_decimals_are_exact),    cmocka_unit_test(doubles_are_as_short_as_they_can_be),
        cmocka_unit_test(any_double_reads_back_the_same),     cmocka_unit_test(dates_and_times_follow_iso_8601),
        cmocka_unit_test(keys_are_spelt_as_java_spells_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
