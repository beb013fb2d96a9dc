#include "format/avro.h"
#include "support/bytes.h"
#include "support/check.h"

#define PLAN_SCHEMA                                                                    \
    "{'type':'record','name':'Plan','fields':["                                        \
    "{'name':'version','type':['int','null'],'default':1},"                            \
    "{'name':'id','type':['null','string']},"                                          \
    "{'name':'state','type':{'type':'enum','name':'State','symbols':['NEW','DONE']}}," \
    "{'name':'files','type':{'type':'array','items':'string'},'default':[]},"          \
    "{'name':'metrics','type':['null',{'type':'map','values':'double'}],'default':null}]}"
#define PLAN "{'version':null,'id':'x','state':'DONE','files':['a','b'],'metrics':{'io':1.5,'rate':'NaN'}}"

static json_t *json_of(const char *text)
{
    json_t *value = json_loads(requoted(text).data, JSON_DECODE_ANY, NULL);
    assert_non_null(value);
    return value;
}

static void assert_json(json_t *got, const char *wanted)
{
    char *text = json_dumps(got, JSON_COMPACT | JSON_ENCODE_ANY);
    assert_string_equal(text, requoted(wanted).data);
    free(text);
    json_decref(got);
}

static hl_status encode(const char *schema, const char *json, hl_buf *out)
{
    json_t *value = json_of(json);
    hl_status status = hl_avro_value_encode(requoted(schema), value, out, &test_err);
    json_decref(value);
    return status;
}

static void values_have_avros_bytes(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"'long'", "-64", "7f"},
        {"'long'", "64", "8001"},
        {"'long'", "-9223372036854775808", "ffffffffffffffffff01"},
        {"'float'", "1.5", "0000c03f"},
        {"'boolean'", "true", "01"},
        {"['int','null']", "null", "02"},
        {"['int','null']", "1", "00 02"},
        {"['double','int','long']", "4294967296", "04 8080808020"},
        {"['float','double']", "0.5", "02 000000000000e03f"},
        {"['double','string']", "'NaN'", "02 06'NaN'"},
        {"{'type':'fixed','name':'f','size':2}", "'ab'", "'ab'"},
        {"[{'type':'record','name':'I','fields':[{'name':'v','type':'int'}]},"
         "{'type':'record','name':'S','fields':[{'name':'v','type':'string'}]}]",
         "{'v':'s'}", "02 02's'"},
        {PLAN_SCHEMA, PLAN, "02 0202'x' 02 0402'a'02'b'00 02 04 04'io'000000000000f83f 08'rate'000000000000f87f 00"},
    };
    for (size_t i = 0; i < HL_COUNT(cases); i++) {
        hl_buf bytes = {0};
        json_t *value;
        assert_ok(encode(cases[i][0], cases[i][1], &bytes));
        assert_ok(hl_avro_value_decode(requoted(cases[i][0]), hl_buf_view(&bytes), &value, &test_err));
        assert_json(value, cases[i][1]);
        assert_spelt(&bytes, cases[i][2]);
    }
}

static void absent_members_take_their_defaults(void **state)
{
    (void)state;
    hl_buf bytes = {0};
    assert_ok(encode(PLAN_SCHEMA, "{'state':'NEW','unknown':1}", &bytes));
    assert_spelt(&bytes, "0002 00 00 00 00");
}

static void a_value_that_does_not_fit_is_named_and_leaves_no_bytes(void **state)
{
    (void)state;
    hl_buf bytes = {0};
    assert_fails(encode(PLAN_SCHEMA, "{}", &bytes), HL_BAD_INPUT, "field state is missing");
    assert_fails(encode(PLAN_SCHEMA, "{'state':'OLD'}", &bytes), HL_BAD_INPUT, "field state");
    assert_fails(encode(PLAN_SCHEMA, "{'version':2147483648}", &bytes), HL_BAD_INPUT, "field version");
    assert_fails(encode(PLAN_SCHEMA, "{'state':'NEW','metrics':{'a':[]}}", &bytes), HL_BAD_INPUT, "type double");
    assert_text(&bytes, "");
}

static hl_buf make_container(void)
{
    hl_buf file = {0};
    json_t *plan = json_of(PLAN);
    assert_ok(hl_avro_container_encode(requoted(PLAN_SCHEMA), plan, &file, &test_err));
    json_decref(plan);
    return file;
}

static void a_container_reads_back_whole_or_not_at_all(void **state)
{
    (void)state;
    json_t *plan;
    hl_buf file = make_container();
    assert_true(hl_avro_is_container(hl_buf_view(&file)));
    assert_false(hl_avro_is_container(hl_view_of("{\"json\":1}")));
    assert_ok(hl_avro_container_decode(hl_buf_view(&file), &plan, &test_err));
    assert_json(plan, PLAN);
    for (size_t size = 0; size < file.size; size++) {
        assert_fails(hl_avro_container_decode(hl_view_at(file.data, size), &plan, &test_err), HL_CORRUPT, "container");
        assert_null(plan);
    }
    hl_buf_free(&file);
}

static hl_status decode_spelt(const char *codec, const char *block, json_t **out)
{
    hl_buf file = {0};
    append_spelt(&file, "'Obj'01 04 16'avro.schema' 10'\"string\"' 14'avro.codec'");
    append_spelt(&file, codec);
    append_spelt(&file, "00 '0123456789abcdef' 02");
    append_spelt(&file, block);
    append_spelt(&file, "'0123456789abcdef'");
    hl_status status = hl_avro_container_decode(hl_buf_view(&file), out, &test_err);
    hl_buf_free(&file);
    return status;
}

static void deflate_is_read_and_other_codecs_are_named(void **state)
{
    (void)state;
    json_t *value;
    assert_ok(decode_spelt("0e'deflate'", "0a 1349840300", &value));
    assert_json(value, "'aaaaaaaaaa'");
    assert_fails(decode_spelt("0e'deflate'", "06 134984", &value), HL_CORRUPT, "cut short");
    assert_fails(decode_spelt("0c'snappy'", "02 00", &value), HL_UNSUPPORTED, "snappy");
}

static void a_huge_count_of_empty_items_is_refused(void **state)
{
    (void)state;
    json_t *value;
    hl_view huge = hl_view_at("\xfe\xff\xff\xff\xff\xff\x7f\x00", 8);
    assert_fails(hl_avro_value_decode(requoted("{'type':'array','items':'null'}"), huge, &value, &test_err), HL_CORRUPT,
                 "does not match");
}

static void a_damaged_container_gives_a_value_or_an_error(void **state)
{
    (void)state;
    hl_random random = {1};
    hl_buf file = make_container();
    for (int round = 0; round < 5000; round++) {
        json_t *value;
        hl_buf damaged = damaged_copy(hl_buf_view(&file), &random);
        hl_status status = hl_avro_container_decode(hl_buf_view(&damaged), &value, &test_err);
        assert_true(status == HL_OK || status == HL_CORRUPT);
        assert_int_equal(value != NULL, status == HL_OK);
        json_decref(value);
        hl_buf_free(&damaged);
    }
    hl_buf_free(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_have_avros_bytes),
        cmocka_unit_test(absent_members_take_their_defaults),
        cmocka_unit_test(a_value_that_does_not_fit_is_named_and_leaves_no_bytes),
        cmocka_unit_test(a_container_reads_back_whole_or_not_at_all),
        cmocka_unit_test(deflate_is_read_and_other_codecs_are_named),
        cmocka_unit_test(a_huge_count_of_empty_items_is_refused),
        cmocka_unit_test(a_damaged_container_gives_a_value_or_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
