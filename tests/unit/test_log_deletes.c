#include "columns/value_text.h"
#include "format/log.h"
#include "support/bytes.h"
#include "support/check.h"
#include "support/random_columns.h"

/* The Kryo bytes here are what the serialiser of Hudi 0.12.2 gave for the same objects. */
#define MODEL "org.apache.hudi.common.model."
#define KRYO_DELETES(count_plus_one)                                                                     \
    "0100 '[L" MODEL "DeleteRecord'bb 01" count_plus_one "0101 '" MODEL "DeleteRecor'e4 01 0102 '" MODEL \
    "HoodieKe'f9 01"
#define NEXT "010101 010201"
#define X31 "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"
#define NOT_ASCII "\xc3\xa9\xf0\x9f\x98\x80"

static const char kryo_values[] =
    KRYO_DELETES("0f") "0170b1 018261 0200" NEXT "05 018262 020e" NEXT "05 018263 09e807" NEXT
                       "05 018264 09ffffffffffffffffff" NEXT "05 018265 043fc00000" NEXT
                       "05 018266 0ac004000000000000" NEXT "05 018267 0501" NEXT "05 018268 0301'sam'e5" NEXT
                       "05 018269 031c" NEXT "05 01826a 0c0103'u8'" NEXT
                       "05 01826b 0103'java.math.BigDecima'ec 0103fb1e04" NEXT
                       "05 01826c 0104'java.time.LocalDat'e5 01e80f010f" NEXT
                       "05 01826d 0105'java.sql.Timestam'f0 01bbacd3e3d031" NEXT "05 01826e 00";

static const char kryo_keys[] = "0100 '[L" MODEL "HoodieKey'bb 01 04 0101 '" MODEL "HoodieKe'f9 01 0170b1 016bb2"
                                "010101 04 0184c3a9eda0bdedb880  010103";

static const char avro_values[] = "1c 0202'a'00 00  0202'b'0200 0201  0202'c'0200 0400  0202'd'0200 0408"
                                  "0202'e'0200 06c03e  0202'f'0200 080000c03f  0202'g'0200 0a00000000000004c0"
                                  "0202'h'0200 0c02'y'  0202'i'0200 0e0a'ord_4'  0202'j'0200 1002"
                                  "0202'k'0200 120e0e35fa931a0000  0202'l'0200 1404  0202'm'0200 1606"
                                  "0202'n'0200 18 02 06 0400 0e02'x' 1802 00  00";

static hl_buf content_of(uint32_t version, const char *payload_spelling)
{
    hl_buf payload = {0};
    hl_buf content = {0};
    append_spelt(&payload, payload_spelling);
    hl_buf_append_be32(&content, version);
    hl_buf_append_be32(&content, (uint32_t)payload.size);
    hl_buf_append_view(&content, hl_buf_view(&payload));
    hl_buf_free(&payload);
    return content;
}

static void print_value(const hl_scalar *value, hl_buf *text)
{
    hl_buf_printf(text, ":%s=", value->is_null ? "null" : hl_type_name(value->type));
    if (hl_type_is_bytes(value->type))
        hl_buf_append_view(text, value->bytes);
    else if (!value->is_null)
        hl_print_as_java(value, text);
}

/* Takes `content`. */
static hl_status read_deletes(hl_buf content, hl_buf *text)
{
    hl_input *file = hl_input_of_bytes(hl_buf_view(&content), "the.log");
    hl_log_block block = {.type = HL_BLOCK_DELETE, .content_size = content.size};
    hl_deletes deletes = {0};
    hl_status status = hl_log_read_deletes(file, &block, &deletes, &test_err);
    for (size_t i = 0; i < deletes.entries.count; i++) {
        const hl_delete_entry *entry = &deletes.entries.items[i];
        hl_buf_append_view(text, entry->key);
        for (size_t k = 0; k < entry->value_count; k++)
            print_value(&deletes.values.items[entry->first_value + k], text);
        hl_buf_append_byte(text, ' ');
    }
    hl_deletes_free(&deletes);
    hl_input_close(file);
    hl_buf_free(&content);
    return status;
}

static void every_avro_wrapper_is_read(void **state)
{
    (void)state;
    hl_buf text = {0};
    assert_ok(read_deletes(content_of(3, avro_values), &text));
    assert_text(&text, "a b:boolean=true c d:int=4 e:long=4000 f:float=1.5 g:double=-2.5 h:binary=y i:string=ord_4 "
                       "j:date=1970-01-02 k:decimal=4.000000000000000 l:long=2 m:timestamp=3 "
                       "n:int=0:string=x:date=1970-01-02 ");
}

static void both_kryo_forms_are_read(void **state)
{
    (void)state;
    hl_buf text = {0};
    assert_ok(read_deletes(content_of(2, kryo_values), &text));
    assert_text(&text, "a b:int=7 c:long=500 d:long=-9223372036854775808 e:float=1.5 f:double=-2.5 g:boolean=true "
                       "h:string=same i:string=same j:string=u8 k:decimal=-12.50 l:date=2024-01-15 "
                       "m:timestamp=1705311000123000 n ");
    assert_ok(read_deletes(content_of(1, kryo_keys), &text));
    assert_text(&text, "k2 " NOT_ASCII " k2 ");
}

static void what_cannot_be_read_is_named(void **state)
{
    (void)state;
    hl_buf text = {0};
    assert_fails(read_deletes(content_of(4, "00"), &text), HL_UNSUPPORTED, "the.log: its content version, 4,");
    assert_fails(read_deletes(content_of(3, "02 00 00 00 00"), &text), HL_CORRUPT, "damaged");
    assert_fails(read_deletes(content_of(3, "feffffffffff7f"), &text), HL_CORRUPT, "damaged");
    hl_buf zoned_date = content_of(2, KRYO_DELETES("02") "0170b1 018261 0103'java.sql.Dat'e5 0180b89929");
    assert_fails(read_deletes(zoned_date, &text), HL_UNSUPPORTED, "java.sql.Date");
    assert_text(&text, "");
}

/* Empties `keys`, which are those of `deletes`. */
static void assert_written(const hl_delete_batch *deletes, hl_column *keys, const char *payload_spelling)
{
    hl_buf bytes = {0};
    hl_log_append_deletes("1", "{}", deletes, &bytes);
    hl_input *file = hl_input_of_bytes(hl_buf_view(&bytes), "the.log");
    hl_log_blocks blocks = {0};
    assert_ok(hl_log_list_blocks(file, &blocks, &test_err));
    assert_int_equal(blocks.count, 1);
    const hl_log_block *block = &blocks.items[0];
    hl_buf wanted = content_of(deletes->as_kryo ? 2 : 3, payload_spelling);
    assert_int_equal(block->type, HL_BLOCK_DELETE);
    assert_string_equal(block->headers[HL_HEADER_SCHEMA], "{}");
    assert_int_equal(block->content_size, wanted.size);
    assert_memory_equal(bytes.data + block->content_offset, wanted.data, wanted.size);
    hl_buf_free(&wanted);
    hl_log_blocks_free(&blocks);
    hl_input_close(file);
    hl_buf_free(&bytes);
    hl_column_truncate(keys, 0);
}

static void deletes_have_javas_bytes(void **state)
{
    (void)state;
    hl_column keys = hl_column_of(HL_TYPE_STRING);
    hl_delete_batch deletes = {.partition = "2024/01/15/11", .keys = &keys};
    assert_written(&deletes, &keys, "00");
    hl_column_append_view(&keys, hl_view_of("TXN-002"));
    assert_written(&deletes, &keys, "02 020e'TXN-002' 021a'2024/01/15/11' 0400 00");

    static const char *const names[] = {"a", "k2", NOT_ASCII, X31 X31 "x", X31 X31 "xx"};
    for (size_t i = 0; i < HL_COUNT(names); i++)
        hl_column_append_view(&keys, hl_view_of(names[i]));
    deletes = (hl_delete_batch){.partition = "", .keys = &keys, .as_kryo = true};
    assert_written(&deletes, &keys,
                   KRYO_DELETES("06") "0181 018261 0200" NEXT "0181 016bb2 0200" NEXT
                                      "0181 0184c3a9eda0bdedb880 0200" NEXT "0181 01'" X31 X31 "'f8 0200" NEXT
                                      "0181 01c101'" X31 X31 "xx' 0200");
    hl_column_free(&keys);
}

static void ordering_values_take_the_branch_that_java_writes(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        /* The fields; the last one's value in its column; the entry's ordering value, or NULL if it can have none. */
        {"o int", "04000000", "04 08"},
        {"o long", "f401000000000000", "06 e807"},
        {"o float", "0000c03f", "08 0000c03f"},
        {"o double", "00000000000004c0", "0a 00000000000004c0"},
        {"o timestamp", "f401000000000000", "06 e807"},
        {"o string", NULL, NULL},
        {"o date", NULL, NULL},
        {"o decimal(10,2)", NULL, NULL},
        {"o long, p date", NULL, NULL},
        {"o string, p long", "0100000000000000", "18 02 04 0e02'x' 0602 00"},
    };
    for (size_t i = 0; i < HL_COUNT(cases); i++) {
        hl_field schema = schema_from_ddl(cases[i][0]);
        assert_int_equal(hl_log_deletes_can_order(&schema), cases[i][2] != NULL);
        hl_batch ordering = hl_column_make(&schema);
        hl_column keys = hl_column_of(HL_TYPE_STRING);
        hl_buf wanted = {0};
        if (cases[i][2]) {
            hl_column *last = &ordering.children[ordering.child_count - 1];
            if (ordering.child_count > 1)
                hl_column_append_view(&ordering.children[0], hl_view_of("x"));
            append_spelt(&last->values, cases[i][1]);
            hl_column_end_row(last);
            hl_column_end_row(&ordering);
            hl_column_append_view(&keys, hl_view_of("k"));
            hl_buf_printf(&wanted, "02 0202'k' 0200 %s 00", cases[i][2]);
            assert_written(&(hl_delete_batch){"", &keys, &ordering, &schema, false}, &keys, hl_buf_text(&wanted));
        }
        hl_buf_free(&wanted);
        hl_column_free(&keys);
        hl_column_free(&ordering);
        hl_field_free(&schema);
    }
}

static void damaged_deletes_give_entries_or_an_error(void **state)
{
    (void)state;
    hl_random random = {1};
    hl_buf contents[] = {content_of(1, kryo_keys), content_of(2, kryo_values), content_of(3, avro_values)};
    for (size_t i = 0; i < HL_COUNT(contents); i++) {
        for (int round = 0; round < 5000; round++) {
            hl_buf text = {0};
            hl_status status = read_deletes(damaged_copy(hl_buf_view(&contents[i]), &random), &text);
            assert_true(status == HL_OK || ((status == HL_CORRUPT || status == HL_UNSUPPORTED) && text.size == 0));
            hl_buf_free(&text);
        }
        hl_buf_free(&contents[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_avro_wrapper_is_read),
        cmocka_unit_test(both_kryo_forms_are_read),
        cmocka_unit_test(what_cannot_be_read_is_named),
        cmocka_unit_test(deletes_have_javas_bytes),
        cmocka_unit_test(ordering_values_take_the_branch_that_java_writes),
        cmocka_unit_test(damaged_deletes_give_entries_or_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
