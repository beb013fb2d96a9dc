#include <jansson.h>

#include "base/random.h"
#include "base/text.h"
#include "hoodlet/log.h"
#include "support/check.h"
#include "support/decoding.h"

static void assert_refused(const char *message, const char *reason)
{
    test_messages messages = messages_of(message);
    hl_buf got = {0};
    decode_as_text("", "id string", &messages, &got);
    if (*hl_buf_text(&got) != '!' || !strstr(got.data, reason))
        fail_msg("%.60s gave %s, not %s", message, got.data, reason);
    hl_buf_free(&got);
    messages_free(&messages);
}

static void fields_may_come_in_any_order_or_not_at_all(void **state)
{
    (void)state;
    assert_decoded("", "id string, ts long, v string",
                   "{'id':'a','ts':1,'v':'x'}\n { 'v' : null , 'ts':2, '\\u0069d':'b' } \r\n{}\n{'ID':'c'}",
                   "{'id':'a','ts':1,'v':'x'}\n{'id':'b','ts':2,'v':null}\n{'id':null,'ts':null,'v':null}\n{'id':null,'"
                   "ts':null,'v':null}");
}

static void the_last_of_repeated_names_counts(void **state)
{
    (void)state;
    assert_decoded("", "a array<string>, b boolean",
                   "{'a':['x']}\n{'a':null,'a':['y','z'],'a':['w']}\n{'b':true,'b':null}",
                   "{'a':['x'],'b':null}\n{'a':['w'],'b':null}\n{'a':null,'b':null}");
}

static void a_bad_message_leaves_no_part_of_a_row(void **state)
{
    (void)state;
    assert_decoded(
        "", "id string, s struct<a:array<int>>",
        "{'id':'a'}\n{'id':'bad','s':{'a':[7,null,'x']}}\n{'s':{'a':[1]},'id':'c'}",
        "{'id':'a','s':null}\n!field s.a: 'x' does not fit type int: it is not a number\n{'id':'c','s':{'a':[1]}}");
}

static void broken_json_is_refused_even_in_fields_that_are_dropped(void **state)
{
    (void)state;
    static const char *const broken[] = {
        "{'id':'b','ts':",
        "{'id':'b'} x",
        "{'id':'b'}{}",
        "{'id':'b'}}",
        "{'id':'b',}",
        "{'x':[1,]}",
        "{'x':tru}",
        "{'x':nulll}",
        "{'x':01}",
        "{'x':1.}",
        "{'x':-}",
        "{'x':1e}",
        "{'x':{'a'}}",
        "{'x':[}}",
        "{'x':'\\q'}",
        "{'\\ud800':1}",
        "{'x':'a':'b'}",
        "{'x':'a\tb'}",
        "{'x':}",
        "{'x':,}",
        "{'x':[1 2]}",
        "{x:1}",
        "[{}]",
        "'id'",
        "null",
        "not json",
        "  ",
        "{'x':{}",
        "{'x':[[]}",
    };
    for (size_t i = 0; i < HL_COUNT(broken); i++)
        assert_refused(broken[i], "not a valid JSON object");
    assert_refused("{'x':'\xff'}", "not valid UTF-8");
    assert_refused("\n{}", "it is empty");
}

static void assert_repeated_refused(const char *start, const char *piece, size_t count, const char *end,
                                    const char *reason)
{
    hl_buf message = {0};
    hl_buf_append_text(&message, start);
    for (size_t i = 0; i < count; i++)
        hl_buf_append_text(&message, piece);
    hl_buf_append_text(&message, end);
    assert_refused(hl_buf_text(&message), reason);
    hl_buf_free(&message);
}

static void messages_past_a_limit_are_refused(void **state)
{
    (void)state;
    assert_repeated_refused("{'x':", "[", 100000, "}", "nested more than 256");
    assert_repeated_refused("{'x':[", "1,", 1000000, "1]}", "1,000,000 values");
    assert_repeated_refused("{'id':'", "0123456789abcdef", HL_MIB, "'}", "16 MiB");
}

static void damaged_messages_are_judged_as_another_parser_judges_them(void **state)
{
    (void)state;
    static const char whole[] = "{'id':'a\\n','n':[1,-2.5,true,null,{'k':[]}],'s':{'t':false,'u':'x'},'z':10}";
    static const char noise[] = "{}[]:,'\\ 01-.tn";
    hl_random random = {7};
    size_t valid = 0;
    for (int trial = 0; trial < 4000; trial++) {
        char text[sizeof whole];
        memcpy(text, whole, sizeof whole);
        for (uint64_t edits = 1 + hl_random_below(&random, 2); edits; edits--)
            text[hl_random_below(&random, sizeof whole - 1)] = noise[hl_random_below(&random, sizeof noise - 1)];
        test_messages messages = messages_of(text);
        json_t *oracle = json_loadb(messages.items[0].data, messages.items[0].size, 0, NULL);
        hl_buf got = {0};
        decode_as_text("", "id string, s string", &messages, &got);
        if ((*hl_buf_text(&got) != '!') != json_is_object(oracle))
            fail_msg("%s gave %s", text, got.data);
        valid += oracle != NULL;
        json_decref(oracle);
        hl_buf_free(&got);
        messages_free(&messages);
    }
    assert_uint_in_range(valid, 100, 3900);
}

static void note_warning(void *log, hl_log_level level, const char *message)
{
    assert_int_equal(level, HL_LOG_WARNING);
    hl_buf_printf(log, "%.*s;", (int)(strstr(message, " is not") - message), message);
}

static void each_unknown_field_is_named_once_among_clones(void **state)
{
    (void)state;
    hl_options *options = options_of("schema=id string, s struct<a:int>");
    test_messages messages = messages_of("{'note':1,'s':{'b':2}}\n{'s':{'b':2},'note':3,'_hoodie_commit_time':'1'}");
    hl_field schema;
    hl_decoder *decoders[2];
    assert_ok(hl_input_schema(options, NULL, NULL, 0, &schema, &test_err));
    assert_ok(hl_decoder_new(options, &schema, &decoders[0], &test_err));
    decoders[1] = hl_decoder_clone(decoders[0]);
    hl_batch rows = hl_column_make(&schema);
    hl_buf log = {0};
    hl_log_set_handler(note_warning, &log);
    for (size_t i = 0; i < 2; i++) {
        uint32_t origins[2];
        hl_decode_result result;
        assert_ok(hl_decode(decoders[i], messages.items, 2, NULL, &rows, origins, &result, &test_err));
        hl_decoder_free(decoders[i]);
    }
    hl_log_set_handler(NULL, NULL);
    assert_text(&log, "field note;field s.b;");
    assert_int_equal(rows.length, 4);
    hl_column_free(&rows);
    hl_field_free(&schema);
    messages_free(&messages);
    hl_options_free(options);
}

static void lenient_nulls_only_what_does_not_identify_or_order_a_row(void **state)
{
    (void)state;
    assert_decoded(
        "lenient=true\nkey=k.id\norder-by=ts", "k struct<id:int,n:int>, ts long, a array<int>",
        "{'k':{'id':1,'n':'x'},'ts':1,'a':[1,'x']}\n{'ts':'x'}\n{'k':5}",
        "{'k':{'id':1,'n':null},'ts':1,'a':[1,null]}\n!field ts: 'x' does not fit type long: it is not a number\n"
        "!field k: 5 does not fit type struct<id:int,n:int>: it is not an object");
}

static void a_delete_reads_only_key_and_partition(void **state)
{
    (void)state;
    assert_decoded("op=delete\nkey=id\npartition-by=p", "id string, p int, ts long not null",
                   "{'id':'a','p':1,'ts':'soon'}", "{'id':'a','p':1,'ts':null}");
}

static void renamed_fields_find_their_columns(void **state)
{
    (void)state;
    assert_decoded("rename-fields=true", "a_x20b int, a_x2Db int, a_b int, _u534E int, _x31st int",
                   "{'a-b':2,'a b':1,'a_b':3,'华':4,'1st':5}", "{'a_x20b':1,'a_x2Db':2,'a_b':3,'_u534E':4,'_x31st':5}");
}

static void evolving_stops_at_the_first_message_that_needs_a_wider_schema(void **state)
{
    (void)state;
    assert_decoded("evolve=true", "n int", "{'n':1,'later':null,'none':[]}\n{'n':'x'}\n{'n':2,'note':'hi'}\n{'n':3}",
                   "{'n':1}\n!field n: 'x' does not fit type int: it is not a number");
    assert_decoded("evolve=true\nlenient=true", "n int", "{'n':'x'}\n{'n':3000000000}", "{'n':null}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_may_come_in_any_order_or_not_at_all),
        cmocka_unit_test(the_last_of_repeated_names_counts),
        cmocka_unit_test(a_bad_message_leaves_no_part_of_a_row),
        cmocka_unit_test(broken_json_is_refused_even_in_fields_that_are_dropped),
        cmocka_unit_test(messages_past_a_limit_are_refused),
        cmocka_unit_test(damaged_messages_are_judged_as_another_parser_judges_them),
        cmocka_unit_test(each_unknown_field_is_named_once_among_clones),
        cmocka_unit_test(renamed_fields_find_their_columns),
        cmocka_unit_test(evolving_stops_at_the_first_message_that_needs_a_wider_schema),
        cmocka_unit_test(lenient_nulls_only_what_does_not_identify_or_order_a_row),
        cmocka_unit_test(a_delete_reads_only_key_and_partition),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
