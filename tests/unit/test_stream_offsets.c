#include "stream/offsets.h"
#include "support/check.h"

static void offsets_survive_every_form(void **state)
{
    (void)state;
    hl_offsets offsets = {0};
    hl_offsets again = {0};
    hl_buf text = {0};
    assert_ok(hl_offsets_parse_spark("{\"a\":{\"2\":9007199254740993,\"0\":5},\"b\":{\"0\":0}}", &offsets, &test_err));
    hl_topic_set_id(hl_offsets_find(&offsets, "a"), "x-y");
    hl_offsets_print(&offsets, &text);
    assert_ok(hl_offsets_parse(hl_buf_text(&text), &again, &test_err));
    hl_buf_free(&text);

    assert_ok(hl_offsets_parse_streamer("b,1:7,0:3", &again, &test_err));
    hl_offsets_print(&again, &text);
    assert_text(&text, "{\"a\":{\"id\":\"x-y\",\"offsets\":{\"0\":5,\"2\":9007199254740993}},"
                       "\"b\":{\"offsets\":{\"0\":3,\"1\":7}}}");
    hl_offsets_print_streamer(hl_offsets_find(&again, "a"), &text);
    assert_text(&text, "a,0:5,2:9007199254740993");
    hl_offsets_free(&again);
    hl_offsets_free(&offsets);
}

static void damaged_offsets_are_refused(void **state)
{
    (void)state;
    static const struct {
        hl_status (*parse)(const char *, hl_offsets *, hl_error *);
        const char *text;
    } cases[] = {
        {hl_offsets_parse_streamer, "20240301120000"},
        {hl_offsets_parse_streamer, "t,0"},
        {hl_offsets_parse_streamer, "t,0:-1"},
        {hl_offsets_parse_streamer, "t,-1:0"},
        {hl_offsets_parse_streamer, "t,2000000000:0"},
        {hl_offsets_parse_streamer, "t,0:99999999999999999999"},
        {hl_offsets_parse_streamer, "t\xff,0:1"},
        {hl_offsets_parse_assignment,
         "{\"a\":[99999],\"b\":[99999],\"c\":[99999],\"d\":[99999],\"e\":[99999],\"f\":[99999],"
         "\"g\":[99999],\"h\":[99999],\"i\":[99999],\"j\":[99999],\"k\":[99999]}"},
        {hl_offsets_parse_spark, "{}"},
        {hl_offsets_parse_spark, "{\"t\":{\"0\":-3}}"},
        {hl_offsets_parse_spark, "{\"t\":{\"0\":1.5}}"},
        {hl_offsets_parse_spark, "{\"t\":{\"0\":1,\"0\":2}}"},
        {hl_offsets_parse_spark, "{\"t\":{\"zero\":1}}"},
        {hl_offsets_parse_assignment, "{\"t\":[]}"},
        {hl_offsets_parse_assignment, "{\"t\":[\"0\"]}"},
        {hl_offsets_parse, "{\"t\":{\"id\":\"x\"}}"},
        {hl_offsets_parse, "{\"t\":{\"offsets\":{\"0\":-1}}}"},
        {hl_offsets_parse, "{\"t\":{\"offsets\":{\"0\":1"},
    };
    for (size_t i = 0; i < HL_COUNT(cases); i++) {
        hl_offsets offsets = {0};
        assert_fails(cases[i].parse(cases[i].text, &offsets, &test_err), HL_BAD_INPUT, cases[i].text);
        hl_offsets_free(&offsets);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(offsets_survive_every_form),
        cmocka_unit_test(damaged_offsets_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
