#include "base/text.h"
#include "support/check.h"
#include "support/decoding.h"

typedef struct conversion {
    const char *type;
    const char *given;
    const char *wanted; /* The stored value, or `!` and part of the reason. */
} conversion;

static void check_conversions(const char *options, const conversion *cases, size_t count)
{
    for (const conversion *at = cases; at < cases + count; at++) {
        char *ddl = hl_format("v %s", at->type);
        char *message = hl_format("{'v':%s}", at->given);
        char *row = hl_format("{'v':%s}", at->wanted);
        test_messages messages = messages_of(message);
        hl_buf got = {0};
        decode_as_text(options, ddl, &messages, &got);
        const char *text = hl_buf_text(&got);
        if (*at->wanted == '!' ? *text != '!' || !strstr(text, at->wanted + 1) : strcmp(text, row) != 0)
            fail_msg("%s as %s gave %s, not %s", at->given, at->type, text, at->wanted);
        hl_buf_free(&got);
        messages_free(&messages);
        free(row);
        free(message);
        free(ddl);
    }
}

#define assert_conversions(options, ...)                    \
    do {                                                    \
        const conversion cases[] = {__VA_ARGS__};           \
        check_conversions(options, cases, HL_COUNT(cases)); \
    } while (0)

static void integers_are_stored_digit_for_digit_or_refused(void **state)
{
    (void)state;
    assert_conversions(
        "", {"long", "'42'", "42"}, {"long", "42.0", "42"}, {"long", "4.2e1", "42"}, {"long", "' +42 '", "42"},
        {"long", "-0", "0"}, {"long", "0e999999999999", "0"}, {"long", "9007199254740993", "9007199254740993"},
        {"long", "9007199254740993.0", "9007199254740993"}, {"long", "-9223372036854775808", "-9223372036854775808"},
        {"int", "-2147483648", "-2147483648"},
        {"long", "'4x'", "!field v: '4x' does not fit type long: it is not a number"}, {"long", "''", "!not a number"},
        {"long", "1.5", "!not a whole number"},
        {"long", "1.0000000000000000000000000000000000000000001", "!not a whole number"},
        {"long", "9223372036854775808", "!out of range"}, {"long", "-9223372036854775809", "!out of range"},
        {"long", "1e999999999999", "!out of range"}, {"int", "2147483648", "!2147483648 does not fit type int"},
        {"long", "true", "!not a number"}, {"long", "[1]", "!not a single value"}, {"long", "'1,234'", "!separators"});
}

static void decimals_are_exact_and_never_rounded(void **state)
{
    (void)state;
    assert_conversions(
        "", {"decimal(10,2)", "19.99", "'19.99'"}, {"decimal(10,2)", "'-.5'", "'-0.50'"},
        {"decimal(10,2)", "1.2300", "'1.23'"}, {"decimal(10,2)", "1e3", "'1000.00'"},
        {"decimal(10,2)", "99999999.99", "'99999999.99'"}, {"decimal(2,2)", "0.0", "'0.00'"},
        {"decimal(38,19)", "1234567890123456789.0123456789012345678", "'1234567890123456789.0123456789012345678'"},
        {"decimal(10,2)", "1.005", "!after the point"},
        {"decimal(10,2)", "100000000", "!decimal(10,2): it has too many digits before"},
        {"decimal(38,0)", "100000000000000000000000000000000000000", "!before the point"},
        {"decimal(10,2)", "NaN", "!not a number"});
}

static void reals_take_the_nearest_value_but_never_overflow(void **state)
{
    (void)state;
    assert_conversions("", {"double", "20", "20.0"}, {"double", "'12.50'", "12.5"}, {"double", "0.0", "0.0"},
                       {"double", "-0.0", "-0.0"}, {"double", "100000000000000000000000", "1e+23"},
                       {"float", "177.6", "177.60000610351562"},
                       /* By way of a double, this would round twice and give 1.0. */
                       {"float", "1.00000005960464477539062501", "1.0000001192092896"},
                       {"float", "1e39", "!out of range"}, {"double", "1e309", "!out of range"},
                       {"double", "1e-400", "!out of range"}, {"double", "'免费'", "!'免费' does not fit type double"},
                       {"double", "'0x10'", "!not a number"}, {"string", "NaN", "'NaN'"},
                       {"string", "-Infinity", "'-Infinity'"});
}

static void anything_in_a_text_column_becomes_its_json_text(void **state)
{
    (void)state;
    assert_conversions("", {"string", "'007'", "'007'"}, {"string", "1.50", "'1.50'"}, {"string", "true ", "'true'"},
                       {"string", "' a ' ", "' a '"}, {"string", "'\\u534e\\ud83d\\ude42\\n'", "'华🙂\\n'"},
                       {"string", "null", "null"},
                       {"string", "{ 'no' : 6, 'at': [1, null, '北'] }", "'{\\'no\\':6,\\'at\\':[1,null,\\'北\\']}'"});
}

static void booleans_and_binaries_have_their_spellings(void **state)
{
    (void)state;
    assert_conversions("", {"boolean", "false", "false"}, {"boolean", "'TRUE'", "true"}, {"boolean", "1", "true"},
                       {"boolean", "2", "!neither"}, {"binary", "'AP8Q'", "'00ff10'"}, {"binary", "''", "''"},
                       {"binary", "'a*c='", "!not base64"}, {"binary", "1234", "!base64"});
}

static void timestamps_in_several_spellings_are_one_instant(void **state)
{
    (void)state;
    const char *instant = "'2024-03-01T16:30:00.000000Z'";
    assert_conversions(
        "timestamp-format=yyyyMMddHHmmss\ntimestamp-unit=ms", {"timestamp", "'2024-03-01T16:30:00Z'", instant},
        {"timestamp", "'2024-03-02T00:30:00+08:00'", instant}, {"timestamp", "'2024-03-01 16:30:00'", instant},
        {"timestamp", "'20240301163000'", instant}, {"timestamp", "20240301163000", instant},
        {"timestamp", "1709310600000", instant}, {"timestamp", "'1709310600000'", instant},
        {"timestamp", "'2024/3/1 4:30 PM'", instant}, {"timestamp", "'1 Mar 2024 11:30:00 -0500'", instant},
        {"timestamp", "'2024-03-01 16:30:00.000000000 UTC'", instant},
        {"timestamp", "'2024-03-01T16:30:00.123456Z'", "'2024-03-01T16:30:00.123456Z'"},
        {"timestamp", "-0.5", "'1969-12-31T23:59:59.999500Z'"}, {"timestamp", "'2024-02-30 00:00:00'", "!no such date"},
        {"timestamp", "'2024-03-01T16:30:00.123456789Z'", "!finer"},
        {"timestamp", "1709310600000000", "!check --timestamp-unit"},
        {"timestamp", "'2024-03-01 16:30 CST'", "!not a time"});
    assert_conversions("", {"timestamp", "1709310600", "!--timestamp-unit"});
    assert_conversions("timestamp-unit=ns", {"timestamp", "1709310600000000999", instant});
    assert_conversions("timestamp-format=yyyy-MM-dd'T'HH:mm:ss.SSSSSSSSSX",
                       {"timestamp", "'2024-03-01T16:30:00.000000999Z'", instant});
}

static void the_input_zone_applies_only_where_none_is_named(void **state)
{
    (void)state;
    assert_conversions(
        "timezone=Asia/Shanghai", {"timestamp", "'2024-03-02 00:30:00'", "'2024-03-01T16:30:00.000000Z'"},
        {"timestamp", "'2024-03-02'", "'2024-03-01T16:00:00.000000Z'"},
        {"timestamp", "'2024-03-01 16:30:00Z'", "'2024-03-01T16:30:00.000000Z'"},
        {"timestamp_ntz", "'2024-03-02 00:30:00'", "'2024-03-02T00:30:00.000000'"},
        {"timestamp_ntz", "'2024-03-02 00:30:00Z'", "!names a zone"}, {"date", "'2024-03-02'", "'2024-03-02'"});
}

static void dates_are_never_guessed(void **state)
{
    (void)state;
    const char *day = "'2024-03-01'";
    assert_conversions("", {"date", "'2024/03/01'", day}, {"date", "'1.3.2024'", day}, {"date", "'01-MAR-2024'", day},
                       {"date", "'March 1, 2024'", day}, {"date", "'2024年3月1日'", day},
                       {"date", "'2024-03-01 00:00:00'", day}, {"date", "'1900-02-28'", "'1900-02-28'"},
                       {"date", "'01/03/2024'", "!--date-format"}, {"date", "'1.3.24'", "!ambiguous"},
                       {"date", "'2024-03-01 12:00'", "!time of day"}, {"date", "'1900-02-29'", "!no such date"},
                       {"date", "19783", "!not a date"});
    assert_conversions("date-format=dd/MM/yyyy", {"date", "'01/03/2024'", day}, {"date", day, day});
}

static void nested_values_are_converted_at_every_depth(void **state)
{
    (void)state;
    assert_conversions(
        "", {"array<array<int>>", "[[1,'2'],null,[]]", "[[1,2],null,[]]"},
        {"struct<a:int,b:struct<c:date>>", "{'b':{'c':'2024/3/1'}}", "{'a':null,'b':{'c':'2024-03-01'}}"},
        {"map<string,map<string,long>>", "{'a':{'x':1,'x':2},'b':{},'a':{'x':3,'y':4,'x':5}}",
         "{'a':{'x':5,'y':4},'b':{}}"},
        {"array<struct<a:int>>", "[{'a':1},{'a':'x'}]", "!field v.a: 'x'"}, {"array<int>", "1", "!not an array"},
        {"struct<a:int>", "[1]", "!not an object"}, {"struct<a:int not null>", "{}", "!NOT NULL"},
        {"int not null", "null", "!NOT NULL"});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_are_stored_digit_for_digit_or_refused),
        cmocka_unit_test(decimals_are_exact_and_never_rounded),
        cmocka_unit_test(reals_take_the_nearest_value_but_never_overflow),
        cmocka_unit_test(anything_in_a_text_column_becomes_its_json_text),
        cmocka_unit_test(booleans_and_binaries_have_their_spellings),
        cmocka_unit_test(timestamps_in_several_spellings_are_one_instant),
        cmocka_unit_test(the_input_zone_applies_only_where_none_is_named),
        cmocka_unit_test(dates_are_never_guessed),
        cmocka_unit_test(nested_values_are_converted_at_every_depth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
