#include <math.h>

#include "columns/predicate.h"
#include "support/check.h"

#define INT(value) ((hl_scalar){HL_TYPE_INT, .integer = (value)})
#define LONG(value) ((hl_scalar){HL_TYPE_LONG, .integer = (value)})
#define FLOAT(value) ((hl_scalar){HL_TYPE_FLOAT, .real = (value)})
#define DOUBLE(value) ((hl_scalar){HL_TYPE_DOUBLE, .real = (value)})
#define DECIMAL(value, places) ((hl_scalar){HL_TYPE_DECIMAL, .scale = (places), .integer = (value)})
#define TEXT(value) ((hl_scalar){HL_TYPE_STRING, .bytes = hl_view_of(value)})
#define NOT_KNOWN ((hl_scalar){.is_null = true})

static bool may_match(hl_scalar min, hl_scalar max, hl_comparison comparison, hl_scalar value)
{
    return hl_predicate_may_match(&(hl_predicate){"c", comparison, &value, 1}, &(hl_value_range){min, max, true, true});
}

static void bounds_are_inclusive(void **state)
{
    (void)state;
    for (int value = 0; value < 6; value++) {
        assert_int_equal(may_match(INT(2), INT(4), HL_EQUAL, INT(value)), value >= 2 && value <= 4);
        assert_int_equal(may_match(INT(2), INT(4), HL_LESS, INT(value)), value > 2);
        assert_int_equal(may_match(INT(2), INT(4), HL_LESS_OR_EQUAL, INT(value)), value >= 2);
        assert_int_equal(may_match(INT(2), INT(4), HL_GREATER, INT(value)), value < 4);
        assert_int_equal(may_match(INT(2), INT(4), HL_GREATER_OR_EQUAL, INT(value)), value <= 4);
    }
    assert_true(may_match(NOT_KNOWN, INT(4), HL_LESS, INT(-9)));
    assert_false(may_match(NOT_KNOWN, INT(4), HL_EQUAL, INT(5)));
    assert_false(may_match(TEXT("a"), TEXT("z"), HL_EQUAL, TEXT("é")));
}

static void any_one_value_may_be_equal_but_none_to_null(void **state)
{
    (void)state;
    hl_scalar values[] = {INT(1), INT(9), INT(3)};
    hl_value_range range = {INT(2), INT(4), .may_have_values = true};
    assert_false(hl_predicate_may_match(&(hl_predicate){"c", HL_EQUAL, values, 2}, &range));
    assert_true(hl_predicate_may_match(&(hl_predicate){"c", HL_EQUAL, values, 3}, &range));
    assert_false(hl_predicate_may_match(&(hl_predicate){"c", HL_IS_NULL}, &range));
    assert_true(hl_predicate_may_match(&(hl_predicate){"c", HL_IS_NOT_NULL}, &range));

    hl_value_range nulls = {NOT_KNOWN, NOT_KNOWN, .may_have_nulls = true};
    assert_false(hl_predicate_may_match(&(hl_predicate){"c", HL_EQUAL, values, 3}, &nulls));
    assert_true(hl_predicate_may_match(&(hl_predicate){"c", HL_IS_NULL}, &nulls));
    assert_false(hl_predicate_may_match(&(hl_predicate){"c", HL_IS_NOT_NULL}, &nulls));
}

static void nan_is_above_every_number_and_zeroes_are_equal(void **state)
{
    (void)state;
    assert_true(may_match(DOUBLE(1), DOUBLE(INFINITY), HL_LESS, DOUBLE(NAN)));
    assert_false(may_match(DOUBLE(1), DOUBLE(INFINITY), HL_EQUAL, DOUBLE(NAN)));
    assert_true(may_match(DOUBLE(NAN), DOUBLE(NAN), HL_EQUAL, DOUBLE(NAN)));
    assert_true(may_match(DOUBLE(NAN), DOUBLE(NAN), HL_LESS, DOUBLE(3)));
    assert_true(may_match(DOUBLE(0.0), DOUBLE(0.0), HL_EQUAL, DOUBLE(-0.0)));
}

static void bounds_are_promoted_as_their_rows_are(void **state)
{
    (void)state;
    assert_false(may_match(INT(2), INT(4), HL_EQUAL, LONG((INT64_C(1) << 32) + 3)));
    assert_true(may_match(INT(16777217), INT(16777217), HL_EQUAL, FLOAT(16777216)));
    assert_false(may_match(INT(16777217), INT(16777217), HL_EQUAL, DOUBLE(16777216)));
    assert_true(may_match(INT(9), INT(10), HL_LESS, TEXT("2")));
    assert_true(may_match(DECIMAL(15, 1), DECIMAL(25, 1), HL_EQUAL, DECIMAL(2500, 3)));
    assert_false(may_match(DECIMAL(15, 1), DECIMAL(25, 1), HL_EQUAL, DECIMAL(2501, 3)));
    assert_true(may_match(DECIMAL(0, 0), DECIMAL(1000, 0), HL_GREATER, DECIMAL(1, 38)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounds_are_inclusive),
        cmocka_unit_test(any_one_value_may_be_equal_but_none_to_null),
        cmocka_unit_test(nan_is_above_every_number_and_zeroes_are_equal),
        cmocka_unit_test(bounds_are_promoted_as_their_rows_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
