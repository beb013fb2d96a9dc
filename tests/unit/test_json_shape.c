/* A decoder's first message always goes through simdjson, so decoding each message alone is the oracle. */

#include <inttypes.h>

#include "base/random.h"
#include "decode/json_shape.h"
#include "decode/records.h"
#include "decode/schema_text.h"
#include "support/check.h"
#include "support/decoding.h"
#include "support/random_columns.h"

#define LONG_NAME "a_name_that_takes_more_than_one_vector"
#define SCHEMA                                                                                                         \
    "s string, l long, d double, i int, b boolean, m decimal(9,2), day date, f float not null, absent int, " LONG_NAME \
    " long"

static const char *const names[] = {"s",      "l", "d", "i", "b", "m", "day", "f", "a_field_that_is_not_in_the_schema",
                                    LONG_NAME};
static const char *const usual_values[] = {"\"x\"",          "1",   "2.5", "3", "true", "4.25",
                                           "\"2024-03-01\"", "0.5", "7",   "-8"};
static const char *const odd_values[] = {
    "null",
    "false",
    "tru",
    "nul",
    "0",
    "-0",
    "-0.0",
    "00",
    "01",
    "-",
    "1.",
    ".5",
    "+1",
    "-.5",
    "-01",
    "/1",
    "1/",
    "-x",
    "1..2",
    "12345678901234567890123456789012345",
    "0.12345678901234567890123456789012345",
    "\" !#\"",
    "1e3",
    "1.5E-2",
    "1.0",
    "NaN",
    "2147483647",
    "2147483648",
    "-2147483648",
    "-2147483649",
    "999999999999999999",
    "9223372036854775807",
    "9223372036854775808",
    "18446744073709551617",
    "9007199254740993",
    "0.00000000000000001",
    "1.2.3",
    "\"\"",
    "\"42\"",
    "\"a\\nb\"",
    "\"a\\\"\"",
    "\"\\u00e9\"",
    "\"华东\"",
    "\"\xff\"",
    "\"0123456789abcde\xc3\"",
    "\"a\tb\"",
    "\"open",
    "[]",
    "{\"a\":1}",
    "",
    " 1",
    "1 ",
    "\"a string of just sixty-four bytes, which is all that's copied at\"",
    "\"a string of more than sixty-four bytes, whose end is found by another loop, \u00e9\"",
    "\"a string of more than sixty-four bytes, whose end is found by another loop: 华东\"",
    "\"a string of more than forty-eight bytes, which is copied another way\"",
};

static void append_digits(hl_random *random, size_t count, hl_buf *out)
{
    while (count--)
        hl_buf_append_byte(out, '0' + (int)hl_random_below(random, 10));
}

static void append_random_number(hl_random *random, hl_buf *out)
{
    hl_buf_append_text(out, hl_random_below(random, 2) ? "-" : "");
    append_digits(random, 1 + hl_random_below(random, hl_random_below(random, 2) ? 3 : 19), out);
    if (hl_random_below(random, 4)) {
        hl_buf_append_byte(out, '.');
        append_digits(random, 1 + hl_random_below(random, 17), out);
    }
}

/* Every fifth is odd, so that the shape is in use when an odd one comes. */
static hl_view random_message(hl_random *random, bool is_odd, const char *space)
{
    hl_buf text = {0};
    size_t odd_field = is_odd ? hl_random_below(random, HL_COUNT(names) + 2) : SIZE_MAX;
    for (size_t i = 0; i < HL_COUNT(names); i++) {
        hl_buf_printf(&text, "%s%s\"%s\":%s", i ? "," : "{", space, names[i], space);
        if (i != odd_field)
            hl_buf_append_text(&text, usual_values[i]);
        else if (hl_random_below(random, 3))
            hl_buf_append_text(&text, odd_values[hl_random_below(random, HL_COUNT(odd_values))]);
        else
            append_random_number(random, &text);
    }
    hl_buf_printf(&text, "%s}", space);
    if (odd_field == HL_COUNT(names))
        text.size = hl_random_below(random, text.size);
    if (odd_field == HL_COUNT(names) + 1)
        text.data[hl_random_below(random, text.size)] = (char)hl_random_below(random, 128);
    hl_view exact = hl_view_at(memcpy(hl_alloc(text.size, 1), text.data, text.size), text.size);
    hl_buf_free(&text);
    return exact;
}

static void check_against_simdjson(const char *options, const char *space, uint64_t seed)
{
    hl_random random = {seed};
    test_messages messages = {0};
    hl_buf alone = {0};
    hl_buf together = {0};
    for (size_t i = 0; i < 1500; i++) {
        hl_vec_push(&messages, random_message(&random, i % 5 == 4, space));
        hl_buf_append_text(&alone, i ? "\n" : "");
        decode_as_text(options, SCHEMA, &(test_messages){&messages.items[i], 1, 1}, &alone);
    }
    decode_as_text(options, SCHEMA, &messages, &together);
    assert_int_equal(together.size, alone.size);
    assert_memory_equal(together.data, alone.data, alone.size);
    hl_buf_free(&alone);
    hl_buf_free(&together);
    messages_free(&messages);
}

static void messages_of_one_shape_give_what_each_gives_alone(void **state)
{
    (void)state;
    check_against_simdjson("format=json", "", 1);
    check_against_simdjson("format=json", " \n", 2);
    check_against_simdjson("lenient=true", "", 3);
}

static hl_status drop(void *context, size_t record, const char *reason, hl_error *err)
{
    (void)context, (void)record, (void)reason, (void)err;
    return HL_OK;
}

static hl_batch decode_good_ones(const hl_options *options, const hl_field *schema, const hl_records *records)
{
    hl_decoder *decoder;
    hl_decode_result result;
    hl_batch rows = hl_column_make(schema);
    uint32_t *origins = hl_alloc(records->count, sizeof *origins);
    assert_ok(hl_decoder_new(options, schema, &decoder, &test_err));
    assert_ok(hl_decode_records(decoder, records, &(hl_bad_message_handler){drop}, &rows, origins, &result, &test_err));
    hl_decoder_free(decoder);
    free(origins);
    return rows;
}

/* What lies around a message would go on with its strings and numbers, or end them, were it taken for its own. */
static void messages_that_are_read_in_place_give_the_same_rows(void **state)
{
    (void)state;
    hl_random random = {5};
    hl_options *options = hl_options_new();
    hl_field schema;
    assert_ok(hl_ddl_parse_schema(hl_view_of(SCHEMA), &schema, &test_err));
    test_messages messages = {0};
    for (size_t i = 0; i < 3000; i++) {
        hl_view text = random_message(&random, i % 5 == 4, "");
        size_t size = text.size + 1 + 2 * HL_MESSAGE_MARGIN;
        char *start = (char *)memset(hl_alloc(size, 1), "7\"}"[i % 3], size) + HL_MESSAGE_MARGIN;
        if (i % 100)
            start[text.size] = '\0';
        hl_vec_push(&messages, hl_view_at(memcpy(start, text.data, text.size), text.size));
        free((void *)text.data);
    }
    hl_records records = {.count = messages.count, .messages = messages.items};
    hl_batch copied = decode_good_ones(options, &schema, &records);
    records.have_margins = true;
    hl_batch in_place = decode_good_ones(options, &schema, &records);
    assert_uint_in_range(copied.length, 2400, 2999);
    assert_int_equal(in_place.length, copied.length);
    assert_same_rows(&in_place, &copied, 0);
    for (size_t i = 0; i < messages.count; i++)
        messages.items[i].data -= HL_MESSAGE_MARGIN;
    messages_free(&messages);
    hl_column_free(&copied);
    hl_column_free(&in_place);
    hl_field_free(&schema);
    hl_options_free(options);
}

static void append_long_fraction(hl_random *random, size_t turn, hl_buf *text)
{
    size_t whole = turn % 4 ? hl_random_below(random, 17) : 0;
    hl_buf_printf(text, "%d", turn % 4 ? 1 + (int)hl_random_below(random, 9) : 0);
    append_digits(random, whole, text);
    hl_buf_append_byte(text, '.');
    append_digits(random, turn % 5 ? 17 - whole : 1 + hl_random_below(random, 17 - whole), text);
}

/* Halfway between two doubles, or one in the last digit beside that. */
static void append_near_tie(hl_random *random, hl_buf *text)
{
    unsigned scale = (unsigned)hl_random_below(random, 3);
    uint64_t digits = (UINT64_C(1) << 53 | hl_random_below(random, UINT64_C(1) << 53)) | 1;
    digits = scale ? digits * (scale == 1 ? 5 : 25) : digits << hl_random_below(random, 6);
    digits += hl_random_below(random, 3) - 1;
    uint64_t power = (uint64_t[]){1, 10, 100}[scale];
    hl_buf_printf(text, "%" PRIu64, digits / power);
    if (scale)
        hl_buf_printf(text, ".%0*" PRIu64, (int)scale, digits % power);
}

static void doubles_are_the_nearest_ones(void **state)
{
    (void)state;
    hl_options *options = hl_options_new();
    hl_input_rules rules;
    hl_field schema;
    hl_notices notices;
    assert_ok(hl_input_rules_init(options, &rules, &test_err));
    assert_ok(hl_ddl_parse_schema(hl_view_of("d double"), &schema, &test_err));
    hl_notices_init(&notices);
    hl_row_builder *builder = hl_row_builder_new(&rules, &schema, &notices);
    hl_json_shape *shape = hl_json_shape_new(&schema, builder);
    hl_batch rows = hl_column_make(&schema);
    hl_json_shape_learn(shape, hl_view_of("{\"d\":1}"));

    hl_random random = {4};
    hl_buf texts[40] = {0};
    while (rows.length < 200000) {
        hl_view messages[HL_COUNT(texts)];
        double nearest[HL_COUNT(texts)];
        size_t count = 1 + hl_random_below(&random, HL_COUNT(texts));
        for (size_t i = 0; i < count; i++) {
            size_t turn = hl_random_next(&random);
            texts[i].size = 0;
            hl_buf_printf(&texts[i], "{\"d\":%s", turn % 3 ? "" : "-");
            if (turn % 7 == 0)
                append_near_tie(&random, &texts[i]);
            else if (turn % 101 == 0)
                hl_buf_append_text(&texts[i], "0.0");
            else
                append_long_fraction(&random, turn, &texts[i]);
            hl_buf_append_byte(&texts[i], '}');
            nearest[i] = strtod(hl_buf_text(&texts[i]) + strlen("{\"d\":"), NULL);
            messages[i] = hl_buf_view(&texts[i]);
        }
        assert_int_equal(hl_json_shape_read(shape, messages, count, false, &rows), count);
        assert_memory_equal(rows.children[0].values.data + (rows.length - count) * sizeof *nearest, nearest,
                            count * sizeof *nearest);
    }
    for (size_t i = 0; i < HL_COUNT(texts); i++)
        hl_buf_free(&texts[i]);
    hl_column_free(&rows);
    hl_json_shape_free(shape);
    hl_row_builder_free(builder);
    hl_notices_free(&notices);
    hl_field_free(&schema);
    hl_input_rules_free(&rules);
    hl_options_free(options);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_of_one_shape_give_what_each_gives_alone),
        cmocka_unit_test(messages_that_are_read_in_place_give_the_same_rows),
        cmocka_unit_test(doubles_are_the_nearest_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
