#include "format/avro.h"
#include "support/bytes.h"
#include "support/check.h"
#include "support/random_columns.h"

#define RECORD_OF(type) "{'type':'record','name':'r','namespace':'n','fields':[{'name':'a','type':" type "}]}"

static hl_status parse(const char *json, hl_buf *ddl)
{
    hl_field schema;
    hl_status status = hl_avro_schema_parse(requoted(json), &schema, &test_err);
    if (status == HL_OK && ddl) {
        hl_schema_print(&schema, ddl);
        hl_buf_append_text(ddl, schema.children[0].nullable ? "?" : "");
    }
    hl_field_free(&schema);
    return status;
}

static hl_status print(const char *ddl, const char *table_name, hl_buf *out)
{
    hl_field schema = schema_from_ddl(ddl);
    hl_status status = hl_avro_schema_print(&schema, table_name, out, &test_err);
    hl_field_free(&schema);
    return status;
}

static void types_become_the_columns_that_spark_reads(void **state)
{
    (void)state;
    static const struct {
        const char *json;
        const char *ddl;
        const char *unwritable; /* Part of the refusal, or NULL. */
    } cases[] = {
        {RECORD_OF("'int'"), "a int", NULL},
        {RECORD_OF("['null','long']"), "a long?", NULL},
        {RECORD_OF("[{'type':'string','avro.java.string':'String'},'null']"), "a string?", NULL},
        {RECORD_OF("{'type':'string','logicalType':'uuid'}"), "a string", NULL},
        {RECORD_OF("{'type':'int','logicalType':'date'}"), "a date", NULL},
        {RECORD_OF("{'type':'long','logicalType':'local-timestamp-micros'}"), "a timestamp_ntz", NULL},
        {RECORD_OF("{'type':'map','values':{'type':'array','items':'bytes'}}"), "a map<string,array<binary>>", NULL},
        {RECORD_OF("{'type':'fixed','name':'f','size':5,'logicalType':'decimal','precision':10,'scale':2}"),
         "a decimal(10,2)", NULL},
        {RECORD_OF("{'type':'fixed','name':'f','size':6,'logicalType':'decimal','precision':10}"), "a decimal(10,0)",
         "smallest fixed"},
        {RECORD_OF("{'type':'bytes','logicalType':'decimal','precision':4,'scale':1}"), "a decimal(4,1)", "decimal"},
        {RECORD_OF("{'type':'bytes','logicalType':'decimal','precision':1,'scale':2}"), "a binary", "decimal"},
        {RECORD_OF("{'type':'long','logicalType':'timestamp-millis'}"), "a timestamp", "timestamp-millis"},
        {RECORD_OF("{'type':'int','logicalType':'time-millis'}"), "a int", "time-millis"},
        {RECORD_OF("{'type':'enum','name':'e','symbols':['A']}"), "a string", "field a has the Avro type enum"},
        {RECORD_OF("['int','null','long']"), "a long?", "union"},
        {RECORD_OF("['double','float']"), "a double", "union"},
        {RECORD_OF("['string','null','int']"), "a struct<member0:string,member1:int>?", "union"},
        {RECORD_OF("{'type':'record','name':'m.inner','fields':[{'name':'x','type':{'type':'fixed','name':'f',"
                   "'size':2}},{'name':'y','type':'f'},{'name':'z','type':'m.f'}]}"),
         "a struct<x:binary,y:binary,z:binary>", "field a.x has the Avro type fixed"},
    };
    for (size_t i = 0; i < HL_COUNT(cases); i++) {
        hl_buf ddl = {0};
        assert_ok(parse(cases[i].json, &ddl));
        assert_text(&ddl, cases[i].ddl);
        assert_fails(hl_avro_schema_check_writable(requoted(cases[i].json), &test_err),
                     cases[i].unwritable ? HL_UNSUPPORTED : HL_OK, cases[i].unwritable);
    }
}

static void bad_schemas_are_refused_with_the_reason(void **state)
{
    (void)state;
    assert_fails(parse("{'type':", NULL), HL_BAD_INPUT, "line 1");
    assert_fails(parse("'int'", NULL), HL_BAD_INPUT, "need a record");
    assert_fails(parse(RECORD_OF("'integer'"), NULL), HL_BAD_INPUT, "field a: there is no type named integer");
    assert_fails(parse(RECORD_OF("[]"), NULL), HL_BAD_INPUT, "no branches");
    assert_fails(parse(RECORD_OF("['int',['long']]"), NULL), HL_BAD_INPUT, "another union");
    assert_fails(parse(RECORD_OF("{'type':'array'}"), NULL), HL_BAD_INPUT, "a type must be");
    assert_fails(parse(RECORD_OF("{'type':'fixed','name':'f','size':-1}"), NULL), HL_BAD_INPUT, "n.f");
    assert_fails(parse(RECORD_OF("'int'},{'name':'a','type':'int'"), NULL), HL_BAD_INPUT, "two fields named a");
    assert_fails(parse(RECORD_OF("['null','r']"), NULL), HL_UNSUPPORTED, "record r is recursive");
    assert_fails(parse(RECORD_OF("{'type':'bytes','logicalType':'decimal','precision':39}"), NULL), HL_UNSUPPORTED,
                 "39 digits");
}

static hl_status parse_nested_arrays(int depth)
{
    hl_buf json = {0};
    hl_buf_append_text(&json, "{'type':'record','name':'r','fields':[{'name':'a','type':");
    for (int i = 0; i < depth; i++)
        hl_buf_append_text(&json, "['null',{'type':'array','items':");
    hl_buf_append_text(&json, "'int'");
    for (int i = 0; i < depth; i++)
        hl_buf_append_text(&json, "}]");
    hl_buf_append_text(&json, "}]}");
    hl_status status = parse(hl_buf_text(&json), NULL);
    hl_buf_free(&json);
    return status;
}

static void nesting_is_limited(void **state)
{
    (void)state;
    assert_ok(parse_nested_arrays(HL_MAX_NESTING));
    assert_fails(parse_nested_arrays(HL_MAX_NESTING + 1), HL_UNSUPPORTED, "64 deep");
}

static void references_cannot_multiply_past_the_limit_on_fields(void **state)
{
    (void)state;
    hl_buf json = {0};
    hl_buf_append_text(&json, "{'type':'record','name':'r','fields':[{'name':'f0','type':{'type':'fixed','name':'t0',"
                              "'size':0}}");
    for (int i = 1; i < 60; i++)
        hl_buf_printf(&json,
                      ",{'name':'f%d','type':{'type':'record','name':'t%d','fields':[{'name':'a','type':'t%d'},"
                      "{'name':'b','type':'t%d'}]}}",
                      i, i, i - 1, i - 1);
    hl_buf_append_text(&json, "]}");
    assert_fails(parse(hl_buf_text(&json), NULL), HL_UNSUPPORTED, "10000 fields");
    hl_buf_free(&json);
}

static void a_schema_is_printed_with_sparks_names(void **state)
{
    (void)state;
    hl_buf json = {0};
    assert_ok(print("_hoodie_record_key string, id int NOT NULL, m map<string,struct<d:decimal(10,5)>>", "t", &json));
    hl_view wanted = requoted(
        "{'type':'record','name':'t_record','namespace':'hoodie.t','fields':["
        "{'name':'_hoodie_record_key','type':['null','string'],'doc':'','default':null},"
        "{'name':'id','type':'int'},"
        "{'name':'m','type':['null',{'type':'map','values':['null',"
        "{'type':'record','name':'m','namespace':'hoodie.t.t_record','fields':["
        "{'name':'d','type':['null',{'type':'fixed','name':'fixed','namespace':'hoodie.t.t_record.m.d','size':5,"
        "'logicalType':'decimal','precision':10,'scale':5}],'default':null}]}]}],'default':null}]}");
    assert_text(&json, wanted.data);
}

static void a_table_name_is_made_an_avro_name(void **state)
{
    (void)state;
    hl_buf json = {0};
    assert_ok(print("a int NOT NULL", "20-caf\xc3\xa9.x", &json));
    assert_text(&json, requoted("{'type':'record','name':'__0__caf____x_record','namespace':'hoodie.__0__caf____x',"
                                "'fields':[{'name':'a','type':'int'}]}")
                           .data);
}

static void what_hudi_cannot_store_is_not_printed(void **state)
{
    (void)state;
    hl_buf json = {0};
    assert_fails(print("s struct<`a-b`:int>", "t", &json), HL_BAD_INPUT, "\"a-b\"");
    assert_fails(print("`1st` int", "t", &json), HL_BAD_INPUT, "\"1st\"");

    hl_field schema = hl_schema_make();
    hl_field_add(&schema, hl_field_make("s", HL_TYPE_STRUCT));
    assert_fails(hl_avro_schema_print(&schema, "t", &json, &test_err), HL_BAD_INPUT, "struct without fields");
    hl_field_add(&schema.children[0],
                 hl_field_make_map("m", hl_field_make("", HL_TYPE_INT), hl_field_make("", HL_TYPE_INT)));
    assert_fails(hl_avro_schema_print(&schema, "t", &json, &test_err), HL_BAD_INPUT, "map with int keys");
    hl_field_add(&schema, hl_field_make("S", HL_TYPE_INT));
    assert_fails(hl_avro_schema_print(&schema, "t", &json, &test_err), HL_BAD_INPUT, "ignores case");
    hl_field_free(&schema);
    assert_text(&json, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_become_the_columns_that_spark_reads),
        cmocka_unit_test(bad_schemas_are_refused_with_the_reason),
        cmocka_unit_test(nesting_is_limited),
        cmocka_unit_test(references_cannot_multiply_past_the_limit_on_fields),
        cmocka_unit_test(a_schema_is_printed_with_sparks_names),
        cmocka_unit_test(a_table_name_is_made_an_avro_name),
        cmocka_unit_test(what_hudi_cannot_store_is_not_printed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
