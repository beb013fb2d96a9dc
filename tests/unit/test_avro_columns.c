#include "base/cursor.h"
#include "base/text.h"
#include "columns/value_text.h"
#include "format/avro.h"
#include "support/bytes.h"
#include "support/check.h"
#include "support/random_columns.h"

static hl_field every_type_and_some_required(void)
{
    hl_field schema = schema_of_every_type();
    hl_field required = schema_from_ddl("id long NOT NULL, key string NOT NULL, pair struct<a:int,b:string> NOT NULL");
    for (size_t i = 0; i < required.child_count; i++)
        hl_field_add(&schema, hl_field_copy(&required.children[i]));
    hl_field_free(&required);
    return schema;
}

static void print_value(const hl_field *field, const hl_column *column, size_t row, hl_buf *out)
{
    assert_int_equal(column->type, field->type);
    assert_true(row < column->length);
    if (hl_column_is_null(column, row)) {
        hl_buf_append_text(out, "null");
    } else if (field->type == HL_TYPE_STRUCT) {
        for (size_t i = 0; i < field->child_count; i++) {
            hl_buf_append_byte(out, i ? ' ' : '(');
            print_value(&field->children[i], &column->children[i], row, out);
        }
        hl_buf_append_byte(out, ')');
    } else if (hl_type_is_repeated(field->type)) {
        hl_buf_append_byte(out, '[');
        for (size_t i = hl_column_offset(column, row); i < hl_column_offset(column, row + 1); i++) {
            print_value(&field->children[0], &column->children[0], i, out);
            hl_buf_append_byte(out, ';');
        }
        hl_buf_append_byte(out, ']');
    } else if (hl_type_is_bytes(field->type)) {
        hl_buf_append_view(out, hl_column_view(column, row));
    } else {
        hl_scalar value = hl_scalar_at(column, field, row);
        hl_print_as_java(&value, out);
    }
}

static hl_avro_decoder *decoder_for(const hl_field *written, const hl_field *wanted)
{
    hl_buf json = {0};
    hl_avro_decoder *decoder;
    assert_ok(hl_avro_schema_print(written, "t", &json, &test_err));
    assert_ok(hl_avro_decoder_new(hl_buf_view(&json), wanted, &decoder, &test_err));
    hl_buf_free(&json);
    return decoder;
}

/* Takes `rows`, encodes them, and checks the columns that `wanted` has. */
static void assert_round_trip(const hl_field *written, hl_batch rows, const hl_field *wanted, hl_batch *decoded)
{
    const size_t count = rows.length;
    hl_buf bytes = {0};
    hl_avro_encode(written, &rows, &bytes);

    hl_view *records = hl_alloc(count + 1, sizeof *records);
    hl_cursor in = hl_cursor_over(hl_buf_view(&bytes));
    for (size_t row = 0; row < count; row++)
        records[row] = hl_cursor_bytes(&in, hl_cursor_be32(&in));
    assert_true(!in.failed && !in.left);
    hl_avro_decoder *decoder = decoder_for(written, wanted);
    assert_ok(hl_avro_decode(decoder, records, count, decoded, &test_err));
    assert_int_equal(decoded->length, count);
    for (size_t i = 0; i < wanted->child_count; i++) {
        const hl_column *original = &rows.children[hl_field_index(written, wanted->children[i].name)];
        assert_int_equal(decoded->children[i].length, count);
        assert_int_equal(decoded->children[i].null_count, original->null_count);
        assert_same_rows(&decoded->children[i], original, 0);
    }
    hl_avro_decoder_free(decoder);
    free(records);
    hl_buf_free(&bytes);
    hl_column_free(&rows);
}

static void every_type_reads_back_into_a_reused_batch(void **state)
{
    (void)state;
    static const size_t counts[] = {300, 0, 1, 63, 64, 65, 129};
    hl_field schema = every_type_and_some_required();
    hl_batch decoded = {0};
    hl_random random = {1};
    for (size_t i = 0; i < HL_COUNT(counts); i++)
        assert_round_trip(&schema, random_batch(&schema, counts[i], UINT32_MAX, &random), &schema, &decoded);
    hl_column_free(&decoded);
    hl_field_free(&schema);
}

static void numbers_of_every_size_read_back_around_a_late_null(void **state)
{
    (void)state;
    hl_field schema = schema_from_ddl("first long, widest decimal(38,0), last long");
    hl_batch rows = hl_column_make(&schema);
    hl_batch decoded = {0};
    hl_int128 limit = 1;
    assert_true(hl_decimal_rescale(&limit, 0, HL_MAX_DECIMAL_PRECISION));
    for (; rows.length < 256; rows.length++) {
        int64_t number = (rows.length / 64 % 2 ? INT64_MIN : INT64_MAX) >> rows.length % 64;
        if (rows.length == 130)
            hl_column_append_null(&rows.children[0]);
        else
            hl_column_append_int64(&rows.children[0], number);
        hl_column_append_decimal(&rows.children[1], number < 0 ? 1 - limit : limit - 1);
        hl_column_append_int64(&rows.children[2], number);
    }
    assert_round_trip(&schema, rows, &schema, &decoded);
    hl_column_free(&decoded);
    hl_field_free(&schema);
}

static void each_field_can_be_read_alone(void **state)
{
    (void)state;
    hl_field schema = every_type_and_some_required();
    hl_batch decoded = {0};
    for (size_t i = 0; i < schema.child_count; i++) {
        hl_field wanted = hl_schema_make();
        hl_field_add(&wanted, hl_field_copy(&schema.children[i]));
        assert_round_trip(&schema, random_batch(&schema, 70, UINT32_MAX, &(hl_random){i}), &wanted, &decoded);
        hl_field_free(&wanted);
    }
    hl_column_free(&decoded);
    hl_field_free(&schema);
}

static void records_have_avros_bytes_and_one_string_stands_for_all(void **state)
{
    (void)state;
    hl_field schema = schema_from_ddl("c string, n string, l long, d decimal(4,2), a array<int>");
    hl_batch rows = hl_column_make(&schema);
    hl_column_append_view(&rows.children[0], hl_view_of("same"));
    hl_column_append_null(&rows.children[1]);
    hl_column_append_int64(&rows.children[2], 500);
    hl_column_append_null(&rows.children[2]);
    hl_column_append_decimal(&rows.children[3], -2);
    hl_column_append_decimal(&rows.children[3], 1250);
    hl_column_end_elements(&rows.children[4]);
    hl_column_append_int32(&rows.children[4].children[0], -1);
    hl_column_end_elements(&rows.children[4]);
    rows.length = 2;
    hl_buf bytes = {0};
    hl_avro_encode(&schema, &rows, &bytes);
    assert_spelt(&bytes, "0000000f 0208'same' 00 02e807 02fffe 0200  00000010 0208'same' 00 00 0204e2 0202020100");
    hl_column_free(&rows);
    hl_field_free(&schema);
}

/* Decodes one record, whose field `a` has the Avro type `type`. Without `ddl`, as the schema's own columns. */
static hl_status decode_one(const char *type, const char *ddl, const char *spelling, hl_buf *text)
{
    char *json = hl_format("{'type':'record','name':'r','fields':[{'name':'a','type':%s}]}", type);
    hl_field wanted = ddl ? schema_from_ddl(ddl) : (hl_field){0};
    if (!ddl)
        assert_ok(hl_avro_schema_parse(requoted(json), &wanted, &test_err));
    hl_buf bytes = {0};
    append_spelt(&bytes, spelling);
    hl_view record = hl_buf_view(&bytes);
    hl_batch decoded = {0};
    hl_avro_decoder *decoder;
    hl_status status = hl_avro_decoder_new(requoted(json), &wanted, &decoder, &test_err);
    if (status == HL_OK)
        status = hl_avro_decode(decoder, &record, 1, &decoded, &test_err);
    if (status == HL_OK && text)
        print_value(&wanted, &decoded, 0, text);
    hl_avro_decoder_free(decoder);
    hl_column_free(&decoded);
    hl_buf_free(&bytes);
    hl_field_free(&wanted);
    free(json);
    return status;
}

static void other_writers_types_and_older_schemas_are_read(void **state)
{
    (void)state;
    static const char *const cases[][4] = {
        {"['int','null']", NULL, "00 0e", "(7)"},
        {"['string','null']", NULL, "02", "(null)"},
        {"{'type':'long','logicalType':'timestamp-millis'}", NULL, "03", "(-2000)"},
        {"{'type':'enum','name':'e','symbols':['A','B']}", NULL, "02", "(B)"},
        {"{'type':'fixed','name':'f','size':2}", NULL, "'xy'", "(xy)"},
        {"{'type':'bytes','logicalType':'decimal','precision':4,'scale':2}", NULL, "04 fb1e", "(-12.50)"},
        {"['null','int','long']", NULL, "02 01", "(-1)"},
        {"['float','double']", NULL, "00 0000c03f", "(1.5)"},
        {"['int','null','string']", NULL, "04 02'x'", "((null x))"},
        {"['int','null','string']", NULL, "02", "(null)"},
        {"{'type':'array','items':'int'}", NULL, "03 04 02 04  02 06  00", "([1;2;3;])"},
        {"{'type':'array','items':'null'}", NULL, "04 00", "([null;null;])"},
        {"'null'", "a int", "", "(null)"},
        {"'int'", "added string, a double", "0e", "(null 7.0)"},
        {"'long'", "a string", "e807", "(500)"},
        {"{'type':'record','name':'s','fields':[{'name':'x','type':'int'},{'name':'y','type':'int'}]}",
         "a struct<y:long,z:int>", "02 04", "((2 null))"},
        /* Nothing after the last wanted field is looked at. */
        {"'int'},{'name':'b','type':'string'", "a int", "02 ff", "(1)"},
        {"{'type':'array','items':'null'}},{'name':'b','type':'int'", "b int", "feffffffffff7f 00 02", "(1)"},
    };
    for (size_t i = 0; i < HL_COUNT(cases); i++) {
        hl_buf text = {0};
        assert_ok(decode_one(cases[i][0], cases[i][1], cases[i][2], &text));
        assert_text(&text, cases[i][3]);
    }
    assert_fails(decode_one("'long'", "a int", "02", NULL), HL_UNSUPPORTED, "field a is stored as long");
}

static void values_that_cannot_be_right_are_corrupt(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"'int'", ""},
        {"'int'", "8080808010"},
        {"'long'", "ffffffffffffffffffff01"},
        {"'boolean'", "02"},
        {"'string'", "01"},
        {"'string'", "feffffff0f 'x'"},
        {"['null','string']", "04"},
        {"{'type':'enum','name':'e','symbols':[]}", "00"},
        {"{'type':'long','logicalType':'timestamp-millis'}", "feffffffffffffff7f"},
        {"{'type':'bytes','logicalType':'decimal','precision':2}", "02 64"},
        {"{'type':'bytes','logicalType':'decimal','precision':38}", "22 0100000000000000000000000000000000"},
        {"{'type':'array','items':'int'}", "feffffffffff7f 00"},
        {"{'type':'array','items':'null'}", "feffffffffff7f 00"},
        {"{'type':'array','items':{'type':'record','name':'e','fields':[]}}", "ffffffffffffffffff01 00 00"},
    };
    for (size_t i = 0; i < HL_COUNT(cases); i++)
        assert_fails(decode_one(cases[i][0], NULL, cases[i][1], NULL), HL_CORRUPT, "field a");
    assert_fails(decode_one("'int'", NULL, "02 0000", NULL), HL_CORRUPT, "2 bytes more");
}

static void a_damaged_record_gives_a_row_or_an_error(void **state)
{
    (void)state;
    hl_random random = {1};
    hl_field schema = every_type_and_some_required();
    hl_field last = schema_from_ddl("pair struct<b:string>");
    hl_avro_decoder *decoders[] = {decoder_for(&schema, &schema), decoder_for(&schema, &last)};
    hl_batch decoded = {0};
    hl_buf bytes = {0};
    for (size_t round = 0; round < 5000; round++) {
        hl_batch row = random_batch(&schema, 1, UINT32_MAX, &random);
        bytes.size = 0;
        hl_avro_encode(&schema, &row, &bytes);
        hl_column_free(&row);
        hl_buf damaged = damaged_copy(hl_view_at(bytes.data + 4, bytes.size - 4), &random);
        hl_view record = hl_buf_view(&damaged);
        hl_status status = hl_avro_decode(decoders[round / 100 % 2], &record, 1, &decoded, &test_err);
        assert_true(status == HL_OK || status == HL_CORRUPT);
        for (size_t i = 0; i < decoded.child_count; i++)
            assert_int_equal(decoded.children[i].length, status == HL_OK);
        assert_true(hl_column_bytes(&decoded) < 64 * HL_KIB);
        hl_buf_free(&damaged);
    }
    hl_buf_free(&bytes);
    hl_column_free(&decoded);
    hl_avro_decoder_free(decoders[0]);
    hl_avro_decoder_free(decoders[1]);
    hl_field_free(&last);
    hl_field_free(&schema);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_reads_back_into_a_reused_batch),
        cmocka_unit_test(numbers_of_every_size_read_back_around_a_late_null),
        cmocka_unit_test(each_field_can_be_read_alone),
        cmocka_unit_test(records_have_avros_bytes_and_one_string_stands_for_all),
        cmocka_unit_test(other_writers_types_and_older_schemas_are_read),
        cmocka_unit_test(values_that_cannot_be_right_are_corrupt),
        cmocka_unit_test(a_damaged_record_gives_a_row_or_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
