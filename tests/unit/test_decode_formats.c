/* Delimited text, raw text and bare Avro. */

#include "base/random.h"
#include "base/text.h"
#include "format/avro.h"
#include "support/check.h"
#include "support/decoding.h"

#define BARS "format=delimited\ndelimiter=|"

static void delimited_fields_are_taken_as_they_stand(void **state)
{
    (void)state;
    assert_decoded(BARS, "id string, n long, v string",
                   "a|1|x\nb|-2|\n NULL | 3 |\\N\n||\nc|007|城\n\xef\xbb\xbf"
                   "d|1e3|y",
                   "{'id':'a','n':1,'v':'x'}\n{'id':'b','n':-2,'v':''}\n{'id':' NULL ','n':3,'v':'\\\\N'}\n"
                   "{'id':'','n':null,'v':''}\n{'id':'c','n':7,'v':'城'}\n{'id':'d','n':1000,'v':'y'}");
    assert_decoded("format=delimited", "a double, b date, c decimal(4,2), d boolean", "0.1,2024-03-01,19.9,true",
                   "{'a':0.1,'b':'2024-03-01','c':'19.90','d':true}");
}

static void a_wrong_count_of_fields_is_named(void **state)
{
    (void)state;
    assert_decoded(BARS, "id string, n int, v string", "a|1|x\nb|2\nc|3|z|\nd,4,w\n\ne|x|y\nf|6|\xff\ng|7|z",
                   "{'id':'a','n':1,'v':'x'}\n!3 fields expected, 2 found\n!3 fields expected, 4 found\n"
                   "!3 fields expected, 1 found; is --delimiter right?\n!it is empty\n"
                   "!field n: 'x' does not fit type int: it is not a number\n!it is not valid UTF-8\n"
                   "{'id':'g','n':7,'v':'z'}");
}

static void a_delimiter_may_be_any_text(void **state)
{
    (void)state;
    const char *wanted = "{'a':'x','b':1}\n{'a':'y','b':2}";
    assert_decoded("format=delimited\ndelimiter=\\t", "a string, b int", "x\t1\ny\t2", wanted);
    assert_decoded("format=delimited\ndelimiter=\\u0001", "a string, b int", "x\0011\ny\0012", wanted);
    assert_decoded("format=delimited\ndelimiter=|+|", "a string, b int", "x|+|1\ny|+|2", wanted);
    assert_decoded("format=delimited\ndelimiter=§", "a string, b int", "x§1\ny§2", wanted);
    assert_decoded("format=delimited\ndelimiter=.", "a int, b int", "1.2\n3.4", "{'a':1,'b':2}\n{'a':3,'b':4}");
}

static void the_schema_option_gives_the_order_of_fields_whatever_the_tables(void **state)
{
    (void)state;
    assert_decoded(BARS "\nschema=v string, id string", "id string, more long, v string", "x|a\ny|b",
                   "{'id':'a','more':null,'v':'x'}\n{'id':'b','more':null,'v':'y'}");
}

static void a_key_with_leading_zeroes_is_no_number(void **state)
{
    (void)state;
    assert_decoded(BARS "\nkey=id", "id long, v string", "7|x\n007|y",
                   "{'id':7,'v':'x'}\n!field id: '007' does not fit type long: a key must stay as it is typed, which "
                   "takes a string column");
}

static void raw_text_is_one_value(void **state)
{
    (void)state;
    assert_decoded("format=text", "value string", " a,b|c \n\n\xc3",
                   "{'value':' a,b|c '}\n{'value':''}\n!it is not valid UTF-8");
}

static const char *const every_type =
    "{'type':'record','name':'r','fields':[{'name':'s','type':['null','string']},{'name':'i','type':'int'},"
    "{'name':'l','type':['long','null']},{'name':'f','type':'float'},{'name':'d','type':'double'},"
    "{'name':'b','type':'boolean'},{'name':'e','type':{'type':'enum','name':'e','symbols':['X','Y']}},"
    "{'name':'day','type':{'type':'int','logicalType':'date'}},"
    "{'name':'at','type':{'type':'long','logicalType':'timestamp-millis'}},"
    "{'name':'p','type':{'type':'bytes','logicalType':'decimal','precision':4,'scale':2}},"
    "{'name':'y','type':'bytes'},{'name':'a','type':{'type':'array','items':'int'}},"
    "{'name':'m','type':{'type':'map','values':{'type':'record','name':'in','fields':[{'name':'n','type':'long'}]}}},"
    "{'name':'u','type':['null','int','string']}]}";
static const char *const every_value = "{'s':'é','i':-1,'l':9007199254740993,'f':0.1,'d':0.2,'b':true,'e':'Y',"
                                       "'day':19783,'at':1709310600001,'p':'\\u0001\\u0000','y':'hi','a':[1,2],"
                                       "'m':{'k':{'n':3}},'u':'w'}";
static const char *const every_column = "s string, i int, l long, f float, d double, b boolean, e string, day date, "
                                        "at timestamp, p decimal(4,2), y binary, a array<int>, "
                                        "m map<string,struct<n:long>>, u struct<member0:int,member1:string>";

/* Gives the options that read the record. The caller frees both. */
static char *encode_every_type(hl_buf *record)
{
    test_messages schema = messages_of(every_type);
    test_messages text = messages_of(every_value);
    json_t *value = json_loadb(text.items[0].data, text.items[0].size, JSON_ALLOW_NUL, NULL);
    assert_ok(hl_avro_value_encode(schema.items[0], value, record, &test_err));
    char *options = hl_format("format=avro\nschema=%.*s", (int)schema.items[0].size, schema.items[0].data);
    json_decref(value);
    messages_free(&text);
    messages_free(&schema);
    return options;
}

/* Twice, since only the second message can take the short way. */
static void assert_every_type(const char *ddl, const char *wanted)
{
    hl_buf record = {0};
    hl_buf got = {0};
    char *options = encode_every_type(&record);
    char *twice = hl_format("%s\n%s", wanted, wanted);
    hl_view views[] = {hl_buf_view(&record), hl_buf_view(&record)};
    decode_as_text(options, ddl, &(test_messages){views, 2}, &got);
    assert_text(&got, twice);
    free(twice);
    free(options);
    hl_buf_free(&record);
}

static void avro_values_of_every_type_arrive(void **state)
{
    (void)state;
    assert_every_type(every_column,
                      "{'s':'é','i':-1,'l':9007199254740993,'f':0.10000000149011612,'d':0.2,'b':true,'e':'Y',"
                      "'day':'2024-03-01','at':'2024-03-01T16:30:00.001000Z','p':'2.56','y':'6869','a':[1,2],"
                      "'m':{'k':{'n':3}},'u':{'member0':null,'member1':'w'}}");
}

static void avro_values_go_into_other_types_only_if_they_fit(void **state)
{
    (void)state;
    assert_every_type("i double, l string, f string, day timestamp, at long, p decimal(10,4), y string, m string",
                      "{'i':-1.0,'l':'9007199254740993','f':'0.1','day':'2024-03-01T00:00:00.000000Z',"
                      "'at':1709310600001,'p':'2.5600','y':'hi','m':'{\\'k\\':{\\'n\\':3}}'}");
    assert_every_type("l int", "!field l: 9007199254740993 does not fit type int: it is out of range");
    assert_every_type("d long", "!field d: 0.2 does not fit type long: it is not a whole number");
    assert_every_type("p decimal(4,1)",
                      "!field p: 2.56 does not fit type decimal(4,1): it has too many digits after the point");
    assert_every_type("at date",
                      "!field at: '2024-03-01T16:30:00.001000Z' does not fit type date: it has a time of day");
    assert_every_type("i int, other int NOT NULL", "!field other: null does not fit type int: the field is NOT NULL");
}

static void avro_that_is_not_one_whole_record_is_bad(void **state)
{
    (void)state;
    const char *options = "format=avro\nschema={\"type\":\"record\",\"name\":\"r\",\"fields\":[{\"name\":\"id\","
                          "\"type\":\"string\"},{\"name\":\"a\",\"type\":{\"type\":\"array\",\"items\":\"null\"}}]}";
    hl_view views[] = {
        {"\002a\000", 3}, {"\002a", 2}, {"\002a\000\000", 4}, {"\002\377\000", 3}, {"\002a\376\377\377\177\000", 7},
        {"", 0}};
    hl_buf got = {0};
    decode_as_text(options, "id string", &(test_messages){views, HL_COUNT(views)}, &got);
    assert_text(&got, "{'id':'a'}\n!not Avro of the schema in --schema: field a is cut short or is not of its type\n"
                      "!not Avro of the schema in --schema: 1 byte is left after the last field\n"
                      "!not Avro of the schema in --schema: field id is not valid UTF-8\n"
                      "!not Avro of the schema in --schema: field a makes more than 1,000,000 values\n!it is empty");
}

/* A decoder's first message always goes by way of tokens, and one that follows a good message need not. */
static void assert_both_ways_agree(const char *options, const char *ddl, hl_view good, const char *alphabet)
{
    hl_random random = {1};
    size_t kept = 0;
    for (int round = 0; round < 400; round++) {
        size_t size = hl_random_below(&random, 8) ? good.size : hl_random_below(&random, good.size);
        char *damaged = memcpy(hl_alloc(size, 1), good.data, size);
        for (uint64_t left = 1 + hl_random_below(&random, 2); size && left; left--)
            damaged[hl_random_below(&random, size)] = alphabet[hl_random_below(&random, strlen(alphabet) + 1)];
        hl_view views[] = {good, hl_view_at(damaged, size)};
        hl_buf alone = {0};
        hl_buf second = {0};
        decode_as_text(options, ddl, &(test_messages){views + 1, 1}, &alone);
        decode_as_text(options, ddl, &(test_messages){views, 2}, &second);
        assert_string_equal(strchr(hl_buf_text(&second), '\n') + 1, hl_buf_text(&alone));
        kept += *alone.data == '{';
        hl_buf_free(&alone);
        hl_buf_free(&second);
        free(damaged);
    }
    assert_uint_in_range(kept, 40, 360);
}

static void the_short_way_gives_what_tokens_give(void **state)
{
    (void)state;
    hl_buf record = {0};
    char *options = encode_every_type(&record);
    assert_both_ways_agree(options, every_column, hl_buf_view(&record), "\1\2\4\177\200\377");
    assert_both_ways_agree(BARS "\nkey=n", "s string, n long, i int, d double, day date, t string",
                           hl_view_of("a name of some length|-1234567890123|2147483647|12.034567890123|2024-03-01|é"),
                           "||0019.-+e \377");
    free(options);
    hl_buf_free(&record);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(delimited_fields_are_taken_as_they_stand),
        cmocka_unit_test(a_wrong_count_of_fields_is_named),
        cmocka_unit_test(a_delimiter_may_be_any_text),
        cmocka_unit_test(the_schema_option_gives_the_order_of_fields_whatever_the_tables),
        cmocka_unit_test(a_key_with_leading_zeroes_is_no_number),
        cmocka_unit_test(raw_text_is_one_value),
        cmocka_unit_test(avro_values_of_every_type_arrive),
        cmocka_unit_test(avro_values_go_into_other_types_only_if_they_fit),
        cmocka_unit_test(avro_that_is_not_one_whole_record_is_bad),
        cmocka_unit_test(the_short_way_gives_what_tokens_give),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
