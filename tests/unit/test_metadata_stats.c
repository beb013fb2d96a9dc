#include <math.h>

#include "metadata/combine.h"
#include "metadata/keys.h"
#include "metadata/stat_range.h"
#include "support/check.h"

#define INTEGER(kind, value) ((hl_stat_value){kind, .integer = (value)})
#define REAL(value) ((hl_stat_value){HL_STAT_DOUBLE, .real = (value)})
#define TEXT(value) ((hl_stat_value){HL_STAT_STRING, .bytes = hl_view_of(value)})

static hl_column_stats stats_of(hl_stat_value min, hl_stat_value max)
{
    return (hl_column_stats){.min = min, .max = max, .value_count = 10, .total_uncompressed_size = 9000};
}

static bool may_equal(hl_column_stats stats, hl_stat_source source, hl_scalar value)
{
    const hl_value_range range = hl_stat_range(&stats, source, value.type);
    return hl_predicate_may_match(&(hl_predicate){"c", HL_EQUAL, &value, 1}, &range);
}

static hl_scalar text(const char *value)
{
    return (hl_scalar){HL_TYPE_STRING, .bytes = hl_view_of(value)};
}

static hl_scalar real(double value)
{
    return (hl_scalar){HL_TYPE_DOUBLE, .real = value};
}

static hl_scalar micros(int64_t value)
{
    return (hl_scalar){HL_TYPE_TIMESTAMP, .integer = value};
}

static void keys_are_spelt_as_java_spells_them(void **state)
{
    (void)state;
    hl_buf key = {0};
    hl_partition_stats_key("driver", "", &key);
    assert_text(&key, "AjpJ7N1gBZc=FXThHwelITM=");
    assert_int_equal(hl_metadata_group_of(hl_view_of("TXN-008"), 10), 1);
}

static void a_footer_without_bounds_hides_no_value(void **state)
{
    (void)state;
    assert_true(may_equal(stats_of(REAL(0), REAL(5)), HL_STATS_OF_BASE_FILE, real(100)));
    assert_false(may_equal(stats_of(REAL(0), REAL(5)), HL_STATS_OF_LOG, real(100)));
    assert_false(may_equal(stats_of(REAL(1), REAL(5)), HL_STATS_OF_BASE_FILE, real(100)));
    assert_true(may_equal(stats_of(REAL(1), REAL(NAN)), HL_STATS_OF_BASE_FILE, real(100)));

    hl_column_stats strings = stats_of(TEXT("a"), TEXT("c"));
    assert_false(may_equal(strings, HL_STATS_OF_BASE_FILE, text("z")));
    strings.null_count = 4;
    assert_true(may_equal(strings, HL_STATS_OF_BASE_FILE, text("z")));
    assert_false(may_equal(strings, HL_STATS_OF_LOG, text("z")));
}

static void either_order_of_strings_is_allowed_for(void **state)
{
    (void)state;
    const hl_column_stats by_units = stats_of(TEXT("b🚕"), TEXT("b\uFFFD"));
    assert_true(may_equal(by_units, HL_STATS_OF_LOG, text("b🚕")));
    assert_true(may_equal(by_units, HL_STATS_OF_LOG, text("b\uFFFD")));
    assert_false(may_equal(by_units, HL_STATS_OF_LOG, text("a")));
    assert_true(may_equal(stats_of(TEXT("9"), TEXT("100")), HL_STATS_OF_PARTITION, text("10")));
    assert_true(may_equal(stats_of(INTEGER(HL_STAT_INT, 9), INTEGER(HL_STAT_INT, 100)), HL_STATS_OF_LOG, text("10")));
}

static void a_timestamp_is_read_in_its_unit(void **state)
{
    (void)state;
    const int64_t millis = 1700000000000;
    hl_column_stats stats = stats_of(INTEGER(HL_STAT_LONG, millis), INTEGER(HL_STAT_LONG, millis));
    assert_true(may_equal(stats, HL_STATS_OF_LOG, micros(millis)));
    assert_true(may_equal(stats, HL_STATS_OF_LOG, micros(millis * 1000)));
    stats.type = HL_STAT_TYPE_TIMESTAMP_MILLIS;
    assert_false(may_equal(stats, HL_STATS_OF_LOG, micros(millis)));
    assert_true(may_equal(stats, HL_STATS_OF_LOG, micros(millis * 1000)));

    stats = stats_of(INTEGER(HL_STAT_LONG, millis * 1000), INTEGER(HL_STAT_LONG, millis * 1000));
    assert_false(may_equal(stats, HL_STATS_OF_LOG, micros(millis * 1000 + 1)));
    stats.min.wrapper = stats.max.wrapper = HL_STAT_TIMESTAMP_MICROS;
    assert_true(may_equal(stats, HL_STATS_OF_LOG, micros(millis * 1000 + 999)));
    assert_false(may_equal(stats, HL_STATS_OF_LOG, micros(millis * 1000 + 1000)));
}

static void statistics_add_up_across_a_promotion_or_become_unknown(void **state)
{
    (void)state;
    const hl_column_stats integers = stats_of(INTEGER(HL_STAT_INT, 1), INTEGER(HL_STAT_INT, 7));
    hl_column_stats newer = stats_of(REAL(2.5), REAL(NAN));
    hl_column_stats_combine(&integers, &newer);
    assert_true(newer.min.wrapper == HL_STAT_DOUBLE && newer.min.real == 1 && isnan(newer.max.real));
    assert_int_equal(newer.value_count, 20);

    newer = stats_of(TEXT("a"), TEXT("b"));
    hl_column_stats_combine(&integers, &newer);
    assert_true(newer.min.wrapper == HL_STAT_NULL && newer.max.wrapper == HL_STAT_NULL);

    newer = stats_of(INTEGER(HL_STAT_INT, 3), INTEGER(HL_STAT_INT, 4));
    newer.is_tight = true;
    hl_column_stats_combine(&integers, &newer);
    assert_true(newer.min.integer == 3 && newer.value_count == 10);
}

static void a_deleted_file_is_gone_until_it_is_written_again(void **state)
{
    (void)state;
    const char *names = "babbaac";
    hl_listed_file entries[] = {{.size = 9}, {.size = 5}, {.is_deleted = true}, {.size = 2},
                                {.size = 7}, {.size = 6}, {.is_deleted = true}};
    for (size_t i = 0; i < HL_COUNT(entries); i++)
        entries[i].name = hl_view_at(names + i, 1);
    hl_listed_files files = {entries, HL_COUNT(entries)};
    hl_listed_files_settle(&files);
    assert_int_equal(files.count, 2);
    assert_true(entries[0].name.data[0] == 'a' && entries[0].size == 7);
    assert_true(entries[1].name.data[0] == 'b' && entries[1].size == 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_are_spelt_as_java_spells_them),
        cmocka_unit_test(a_footer_without_bounds_hides_no_value),
        cmocka_unit_test(either_order_of_strings_is_allowed_for),
        cmocka_unit_test(a_timestamp_is_read_in_its_unit),
        cmocka_unit_test(statistics_add_up_across_a_promotion_or_become_unknown),
        cmocka_unit_test(a_deleted_file_is_gone_until_it_is_written_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
