#include "decode/schema_text.h"
#include "support/check.h"
#include "support/decoding.h"

static void assert_schema(hl_field *schema, const char *wanted)
{
    hl_buf text = {0};
    hl_schema_print(schema, &text);
    assert_text(&text, wanted);
    hl_field_free(schema);
}

static void assert_loaded(const char *text, const char *wanted)
{
    hl_field schema;
    assert_ok(hl_schema_text_load(text, &schema, &test_err));
    assert_schema(&schema, wanted);
}

static void assert_not_loaded(const char *text, const char *reason)
{
    hl_field schema;
    assert_fails(hl_schema_text_load(text, &schema, &test_err), HL_BAD_OPTION, reason);
}

static void assert_inferred(const char *option_lines, const char *samples, const char *wanted)
{
    hl_options *options = options_of(option_lines);
    test_messages messages = messages_of(samples);
    hl_field schema;
    assert_ok(hl_input_schema(options, NULL, messages.items, messages.count, &schema, &test_err));
    assert_schema(&schema, wanted);
    messages_free(&messages);
    hl_options_free(options);
}

static void ddl_is_read_in_all_of_sparks_spellings(void **state)
{
    (void)state;
    assert_loaded(
        "a TINYINT, b: Integer, c bigint, d real, e NUMERIC(12, 3), f dec(5), g decimal, h varchar(9), i timestamp_ltz",
        "a int, b int, c long, d float, e decimal(12,3), f decimal(5,0), g decimal(10,0), h string, i timestamp");
    assert_loaded("struct<`a ``b`:map<string,array<struct<x int comment 'it\\'s, >'>>>, -- why\n date date>",
                  "`a ``b` map<string,array<struct<x:int>>>, date date");
    hl_field schema;
    assert_ok(hl_schema_text_load("a int COMMENT \"c\" NOT NULL, b int", &schema, &test_err));
    assert_false(schema.children[0].nullable);
    assert_true(schema.children[1].nullable);
    hl_field_free(&schema);
}

static void a_bad_schema_is_refused_with_its_place(void **state)
{
    (void)state;
    assert_not_loaded("id string, ts lnog", "at character 15, 'lnog'");
    assert_not_loaded("id string ts long", "expected ',' or the end at character 11");
    assert_not_loaded("a array<int", "expected '>' at the end");
    assert_not_loaded("a decimal(39,2)", "precision from 1 to 38");
    assert_not_loaded("a decimal(4,5)", "scale");
    assert_not_loaded("a int, a long", "used twice at character 8");
    assert_not_loaded("`a int", "not closed");
    assert_not_loaded("", "expected a field's name");
    assert_not_loaded("missing.avsc", "missing.avsc");
    assert_not_loaded("{\"type\":\n\"struct\",,}", "line 2");
    assert_not_loaded("{\"type\":\"struct\",\"fields\":[{\"name\":\"a\",\"type\":\"void\"}]}",
                      "field a: expected a type");

    hl_buf deep = {0};
    hl_buf_append_text(&deep, "a ");
    for (int i = 0; i < 100000; i++)
        hl_buf_append_text(&deep, "array<");
    assert_not_loaded(hl_buf_text(&deep), "nested more than 64 deep");
    hl_buf_free(&deep);
}

static void schemas_in_json_are_avros_or_sparks(void **state)
{
    (void)state;
    test_messages texts = messages_of(
        "{'type':'record','name':'r','fields':[{'name':'a','type':['null',{'type':'int','logicalType':'date'}]}]}\n"
        "{'type':'struct','fields':[{'name':'m','nullable':true,'metadata':{},'type':{'type':'map','keyType':'string',"
        "'valueType':{'type':'array','elementType':'decimal(10,2)','containsNull':true},'valueContainsNull':true}}]}");
    const char *wanted[] = {"a date", "m map<string,array<decimal(10,2)>>"};
    for (size_t i = 0; i < HL_COUNT(wanted); i++) {
        hl_buf text = {0};
        hl_buf_append_view(&text, texts.items[i]);
        assert_loaded(hl_buf_text(&text), wanted[i]);
        hl_buf_free(&text);
    }
    messages_free(&texts);
}

static void inference_widens_conflicts_and_keeps_first_seen_order(void **state)
{
    (void)state;
    assert_inferred(
        "",
        "{'z':1,'n':null,'x':1,'m':1,'e':[],'late':null}\nbroken\n{'x':2.5,'m':true,'b':false,'s':{'q':[{'k':1}]}}\n"
        "{'s':{'q':[{'j':'x'},null],'o':{}},'late':7,'t':'2024-03-01','_hoodie_record_key':'k'}",
        "z long, n string, x double, m string, e array<string>, late long, b boolean, "
        "s struct<q:array<struct<k:long,j:string>>,o:string>, t string");
    assert_inferred("", "{'a':{'b':1}}\n{'a':[1]}", "a string");
}

static void inference_never_chooses_a_type_that_would_round(void **state)
{
    (void)state;
    assert_inferred("",
                    "{'a':9007199254740993,'b':9223372036854775808,'c':0.12345678901234567891,'d':1e999,'e':0."
                    "10000000000000000555}\n"
                    "{'a':0.25,'e':NaN}",
                    "a decimal(38,2), b decimal(38,0), c decimal(38,20), d string, e double");
}

static void samples_without_a_field_give_the_first_reason(void **state)
{
    (void)state;
    hl_options *options = options_of("");
    test_messages messages = messages_of("a|b\n{");
    hl_field schema;
    assert_fails(hl_input_schema(options, NULL, messages.items, 2, &schema, &test_err), HL_BAD_INPUT,
                 "does not begin with {");
    messages_free(&messages);
    hl_options_free(options);
}

static void evolution_appends_fields_and_promotes_only_numbers(void **state)
{
    (void)state;
    assert_inferred(
        "evolve=true\nschema=i int, j int, k int, f float, m map<string,int>, s struct<a:int>, t string",
        "{'new':1,'i':3000000000,'j':'1.5','k':'x','f':1e39,'m':{'p':1,'q':5e9},'s':{'b':true},'t':{'u':1},'unknown':"
        "null}",
        "i long, j double, k int, f double, m map<string,long>, s struct<a:int,b:boolean>, t string, new long");
    assert_inferred("evolve=true\nschema=id int\nkey=id", "{'id':3000000000}", "id int");
}

static void renaming_applies_to_given_and_inferred_names(void **state)
{
    (void)state;
    assert_inferred("rename-fields=true", "{'a b':{'':1},'a.b':2,'a_b':3}",
                    "a_x20b struct<_x:long>, a_x2Eb long, a_b long");
    assert_inferred("rename-fields=true\nschema=`a b` int", "{}", "a_x20b int");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ddl_is_read_in_all_of_sparks_spellings),
        cmocka_unit_test(a_bad_schema_is_refused_with_its_place),
        cmocka_unit_test(schemas_in_json_are_avros_or_sparks),
        cmocka_unit_test(inference_widens_conflicts_and_keeps_first_seen_order),
        cmocka_unit_test(inference_never_chooses_a_type_that_would_round),
        cmocka_unit_test(samples_without_a_field_give_the_first_reason),
        cmocka_unit_test(renaming_applies_to_given_and_inferred_names),
        cmocka_unit_test(evolution_appends_fields_and_promotes_only_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
