/* Debezium's events in JSON, and the keys of tombstones. */

#include "base/random.h"
#include "support/check.h"
#include "support/decoding.h"

#define DEBEZIUM "format=debezium\norder-by=_event_lsn"
#define CREATE(row) "{'op':'c','source':{'lsn':1},'after':{" row "}}"
#define WRAPPED(fields, row)                                                                  \
    "{'schema':{'type':'struct','fields':[{'type':'struct','field':'after','fields':[" fields \
    "]}]},'payload':" CREATE(row) "}"
#define PRECISE(scale)                                                                                         \
    "{'field':'p','type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'" scale \
    "','connect.decimal.precision':'10'}}"
#define TIME(field, name) "{'field':'" field "','type':'int64','name':'io.debezium.time." name "'}"

static void an_event_gives_its_row_its_position_and_whether_it_deletes(void **state)
{
    (void)state;
    assert_decoded(DEBEZIUM, "id int, v string NOT NULL, _event_lsn long, _hoodie_is_deleted boolean",
                   "{'before':null,'after':{'id':1,'v':'x'},'source':{'lsn':10},'op':'r'}\n"
                   "{'schema':null,'payload':{'before':{'id':1},'after':null,'source':{'lsn':40},'op':'d'}}\n"
                   "{'after':{'id':2,'v':'y'},'source':{'file':'db.1-bin.000003','pos':154,'row':0},'op':'u'}\n"
                   "{'after':{'id':3,'v':'z'},'source':{'lsn':null,'snapshot':'incremental'},'op':'r'}",
                   "{'id':1,'v':'x','_event_lsn':10,'_hoodie_is_deleted':false}\n"
                   "{'id':1,'v':null,'_event_lsn':40,'_hoodie_is_deleted':true}\n"
                   "{'id':2,'v':'y','_event_lsn':12884902042,'_hoodie_is_deleted':false}\n"
                   "{'id':3,'v':'z','_event_lsn':0,'_hoodie_is_deleted':false}");
}

static void streamers_columns_are_filled_if_the_schema_has_them(void **state)
{
    (void)state;
    assert_decoded("format=debezium",
                   "_change_operation_type string, _event_bin_file string, _event_pos long, _event_origin_ts_ms long, "
                   "_upstream_event_processed_ts_ms long",
                   "{'after':{},'source':{'file':'b.1','pos':4,'ts_ms':5},'op':'c','ts_ms':6}",
                   "{'_change_operation_type':'c','_event_bin_file':'b.1','_event_pos':4,'_event_origin_ts_ms':5,"
                   "'_upstream_event_processed_ts_ms':6}");
}

static void what_changes_no_row_is_bad(void **state)
{
    (void)state;
    assert_decoded(
        DEBEZIUM, "id int",
        "{'id':1}\n{'op':'t'}\n{'op':'m'}\n{'op':'d','before':null,'source':{'lsn':1}}\n"
        "{'op':'c','after':{'id':1},'source':{}}",
        "!not a Debezium change event: it has no op\n"
        "!it is a truncate event (op t), which is not applied: DELETE FROM in hoodlet sql empties the table\n"
        "!op 'm' is no change of a row, as c, r, u and d are\n"
        "!it is a delete with no row in before; the source table needs a replica identity\n"
        "!it has no log position for _event_lsn: neither source.lsn, nor source.file and source.pos");
}

static void without_a_schema_the_column_says_what_a_value_means(void **state)
{
    (void)state;
    // clang-format off
    assert_decoded(DEBEZIUM, "p decimal(10,2)",
                   CREATE("'p':'B88='") "\n" CREATE("'p':'+DE='") "\n" CREATE("'p':'AIA='") "\n"
                   CREATE("'p':{'scale':1,'value':'B88='}") "\n" CREATE("'p':'19.99'") "\n" CREATE("'p':19.99") "\n"
                   CREATE("'p':'AlQL5AA='") "\n" CREATE("'p':{'scale':3,'value':'B88='}") "\n" CREATE("'p':'1234'"),
                   "{'p':'19.99'}\n{'p':'-19.99'}\n{'p':'1.28'}\n{'p':'199.90'}\n{'p':'19.99'}\n{'p':'19.99'}\n"
                   "!field p: 100000000.00 does not fit type decimal(10,2): it has too many digits before the point\n"
                   "!field p: 1.999 does not fit type decimal(10,2): it has too many digits after the point\n"
                   "!field p: '1234' could be digits or base64; give the connector's mode as --decimal-handling");
    // clang-format on
    assert_decoded(DEBEZIUM "\ndecimal-handling=precise", "p decimal(10,2)", CREATE("'p':'1234'"), "{'p':'-26588.24'}");
    assert_decoded(DEBEZIUM "\ndecimal-handling=string", "p decimal(10,2)", CREATE("'p':'1234'"), "{'p':'1234.00'}");
    assert_decoded(DEBEZIUM "\ntimestamp-unit=us", "a array<date>, t timestamp_ntz",
                   CREATE("'a':[19783,-1,'2024-03-01Z'],'t':1709310600000001"),
                   "{'a':['2024-03-01','1969-12-31','2024-03-01'],'t':'2024-03-01T16:30:00.000001'}");
}

static void a_schema_in_the_message_outranks_the_column(void **state)
{
    (void)state;
    // clang-format off
    assert_decoded(DEBEZIUM, "p decimal(10,2)",
                   WRAPPED(PRECISE("2"), "'p':'1234'") "\n" WRAPPED(PRECISE("2"), "'p':'B88='") "\n"
                   WRAPPED(PRECISE("1"), "'p':'B88='") "\n" WRAPPED("{'field':'p','type':'string'}", "'p':'1234'"),
                   "{'p':'-26588.24'}\n{'p':'19.99'}\n{'p':'199.90'}\n{'p':'1234.00'}");
    assert_decoded(DEBEZIUM "\ntimezone=+08:00", "a timestamp_ntz, b timestamp, c long",
                   WRAPPED(TIME("a", "Timestamp") "," TIME("b", "MicroTimestamp") "," TIME("c", "NanoTimestamp"),
                           "'a':1709310600001,'b':1709310600000001,'c':7") "\n"
                   WRAPPED(TIME("a", "MicroTimestamp"), "'a':9223372036825200000"),
                   "{'a':'2024-03-01T16:30:00.001000','b':'2024-03-01T08:30:00.000001Z','c':7}\n"
                   "!field a: 9223372036825200000 does not fit type timestamp_ntz: it is not in the years 1 to 9999");
    // clang-format on
}

static void a_placeholder_that_cannot_be_filled_is_bad(void **state)
{
    (void)state;
    const char *text = CREATE("'v':'__debezium_unavailable_value'");
    assert_decoded(DEBEZIUM "\nkeep-unavailable=true", "v string", text, "{'v':'__debezium_unavailable_value'}");
    assert_decoded(DEBEZIUM "\nkeep-unavailable=false", "other string", text, "{'other':null}");
    assert_decoded(DEBEZIUM "\nkeep-unavailable=false", "v string", text,
                   "!field v holds Debezium's placeholder for a value that did not change, and the table was not made "
                   "with --keep-unavailable; set REPLICA IDENTITY FULL on the source table");
    assert_decoded(DEBEZIUM "\nkeep-unavailable=true", "v array<string>",
                   CREATE("'v':['__debezium_unavailable_value']"),
                   "!field v holds Debezium's placeholder for a value that did not change, and only text and bytes can "
                   "be kept from the stored row; set REPLICA IDENTITY FULL on the source table");
}

/* The second of two messages with one schema skips that schema. */
static void a_damaged_event_is_judged_alike_alone_and_after_a_good_one(void **state)
{
    (void)state;
    test_messages good = messages_of(WRAPPED(PRECISE("2") "," TIME("t", "Timestamp"), "'p':'B88=','t':1"));
    hl_random random = {1};
    for (int round = 0; round < 600; round++) {
        static const char alphabet[] = "{}[]\":,09 a";
        size_t size = good.items[0].size;
        char *damaged = memcpy(hl_alloc(size, 1), good.items[0].data, size);
        damaged[hl_random_below(&random, size)] = alphabet[hl_random_below(&random, sizeof alphabet)];
        hl_view views[] = {good.items[0], hl_view_at(damaged, size)};
        hl_buf alone = {0};
        hl_buf second = {0};
        decode_as_text(DEBEZIUM, "p decimal(10,2), t timestamp_ntz", &(test_messages){views + 1, 1}, &alone);
        decode_as_text(DEBEZIUM, "p decimal(10,2), t timestamp_ntz", &(test_messages){views, 2}, &second);
        assert_string_equal(strchr(hl_buf_text(&second), '\n') + 1, hl_buf_text(&alone));
        hl_buf_free(&alone);
        hl_buf_free(&second);
        free(damaged);
    }
    messages_free(&good);
}

static void assert_keys(const char *options, const char *ddl, const char *lines, const char *wanted)
{
    test_messages keys = messages_of(lines);
    hl_buf got = {0};
    decode_keys_as_text(options, ddl, &keys, &got);
    assert_text(&got, wanted);
    messages_free(&keys);
}

static void a_key_may_be_text_or_json(void **state)
{
    (void)state;
    assert_keys("key=id\npartition-by=day", "id string, day date NOT NULL",
                "a\n'b'\n{'id':'c','day':'x'}\n{'schema':{'type':'string'},'payload':'d'}\n{6F96-19FF}\n007",
                "{'id':'a','day':null}\n{'id':'b','day':null}\n{'id':'c','day':null}\n{'id':'d','day':null}\n"
                "{'id':'{6F96-19FF}','day':null}\n{'id':'007','day':null}");
    assert_keys("key=user.id", "user struct<id:long>", "7\n{'user':{'id':8}}", "{'user':{'id':7}}\n{'user':{'id':8}}");
    assert_keys("format=delimited\ndelimiter=|\nkey=a,b", "b int, a string", "x|1", "{'b':1,'a':'x'}");
    assert_keys("format=debezium\nkey=id,day", "id int, day date",
                "{'id':1,'day':19783}\n{'schema':{'type':'struct','fields':[{'field':'day','type':'int32',"
                "'name':'io.debezium.time.Date'}]},'payload':{'id':2,'day':0}}",
                "{'id':1,'day':'2024-03-01'}\n{'id':2,'day':'1970-01-01'}");
}

static void a_key_that_names_no_row_is_bad(void **state)
{
    (void)state;
    assert_keys("key=a,b", "a string, b int", "x\n{'a':'x'}\n{'a':'x',\n\n\xff\n{'a':'x','b':'y'}",
                "!it has not one value for each field of the table's key, which is a,b\n"
                "!it lacks a field of the table's key, which is a,b\n"
                "!not a valid JSON object: it does not end with }\n!it is empty\n!it is not text\n"
                "!field b: 'y' does not fit type int: it is not a number");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_event_gives_its_row_its_position_and_whether_it_deletes),
        cmocka_unit_test(streamers_columns_are_filled_if_the_schema_has_them),
        cmocka_unit_test(what_changes_no_row_is_bad),
        cmocka_unit_test(without_a_schema_the_column_says_what_a_value_means),
        cmocka_unit_test(a_schema_in_the_message_outranks_the_column),
        cmocka_unit_test(a_placeholder_that_cannot_be_filled_is_bad),
        cmocka_unit_test(a_damaged_event_is_judged_alike_alone_and_after_a_good_one),
        cmocka_unit_test(a_key_may_be_text_or_json),
        cmocka_unit_test(a_key_that_names_no_row_is_bad),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
