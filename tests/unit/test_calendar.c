#include <time.h>

#include "base/calendar.h"
#include "base/random.h"
#include "support/check.h"

static void times_agree_with_the_c_library_and_convert_back(void **state)
{
    (void)state;
    hl_random random = {1};
    for (int i = 0; i < 50000; i++) {
        /* From moments around 1970 to some 100,000 years away. */
        int64_t micros = (int64_t)hl_random_next(&random) / (INT64_C(2) << hl_random_below(&random, 30));
        time_t seconds = hl_floor_div(micros, HL_MICROS_PER_SECOND);
        struct tm wanted;
        assert_non_null(gmtime_r(&seconds, &wanted));
        hl_civil_time got = hl_civil_from_micros(micros);
        assert_int_equal(got.year, wanted.tm_year + 1900);
        assert_int_equal(got.month, wanted.tm_mon + 1);
        assert_int_equal(got.day, wanted.tm_mday);
        assert_int_equal((got.hour * 60 + got.minute) * 60 + got.second,
                         (wanted.tm_hour * 60 + wanted.tm_min) * 60 + wanted.tm_sec);
        assert_true(hl_civil_is_valid(&got));
        assert_int_equal(hl_civil_to_micros(&got), micros);
    }
}

static void days_and_hours_that_do_not_exist_are_invalid(void **state)
{
    (void)state;
    static const hl_civil_time bad[] = {{1900, 2, 29}, {2023, 2, 29},    {2024, 4, 31},         {2024, 0, 1},
                                        {2024, 13, 1}, {2024, 1, 0},     {2024, 1, 1, 24},      {2024, 1, 1, 0, 60},
                                        {2024, 2, 30}, {2024, 1, 1, -1}, {2024, 1, 1, 0, 0, 60}};
    for (size_t i = 0; i < HL_COUNT(bad); i++)
        assert_false(hl_civil_is_valid(&bad[i]));
    assert_true(hl_civil_is_valid(&(hl_civil_time){2000, 2, 29, 23, 59, 59}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_agree_with_the_c_library_and_convert_back),
        cmocka_unit_test(days_and_hours_that_do_not_exist_are_invalid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
