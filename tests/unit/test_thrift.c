#include "base/cursor.h"
#include "base/random.h"
#include "services/hive/thrift.h"
#include "support/check.h"

#define BYTES(literal) hl_view_at((literal), sizeof(literal) - 1)
#define REPLY_TO_M   \
    "\x80\x01\0\x02" \
    "\0\0\0\x01m"    \
    "\0\0\0\0"

/* Spelt from the protocol's specification, with a value of every type. */
static const char sample[] = REPLY_TO_M "\x0c\0\0"
                                        "\x02\0\x01\x01"
                                        "\x03\0\x02\xff"
                                        "\x04\0\x03\x3f\xf0\0\0\0\0\0\0"
                                        "\x06\0\x04\xff\xfe"
                                        "\x08\0\x05\0\0\x01\x02"
                                        "\x0a\0\x06\x01\0\0\0\0\0\0\x02"
                                        "\x0b\0\x07\0\0\0\x03x\0y"
                                        "\x0d\0\x08\x0b\x0b\0\0\0\x01\0\0\0\x01k\0\0\0\x01v"
                                        "\x0e\0\x09\x08\0\0\0\x01\0\0\0\x07"
                                        "\x0f\xff\xff\x0c\0\0\0\x02\0\0"
                                        "\0\0";

static hl_status read_bytes(void *context, void *out, size_t size, hl_error *err)
{
    hl_cursor *bytes = context;
    hl_cursor_copy(bytes, out, size);
    return bytes->failed ? hl_fail(err, HL_UNREACHABLE, "it closed the connection") : HL_OK;
}

static hl_status parse(hl_view bytes, hl_thrift *out)
{
    hl_cursor cursor = hl_cursor_over(bytes);
    bool is_exception;
    return hl_thrift_read_reply((hl_thrift_source){read_bytes, &cursor}, "m", out, &is_exception, &test_err);
}

static hl_status judge(hl_view bytes)
{
    hl_thrift reply;
    hl_status status = parse(bytes, &reply);
    hl_thrift_free(&reply);
    return status;
}

static void a_copy_of_a_reply_is_written_back_byte_for_byte(void **state)
{
    (void)state;
    hl_thrift reply;
    assert_ok(parse(BYTES(sample), &reply));
    const hl_thrift *result = hl_thrift_get(&reply, 0, HL_THRIFT_STRUCT);
    assert_int_equal(hl_thrift_get(result, 5, HL_THRIFT_I32)->number, 258);
    assert_string_equal(hl_thrift_map_get(hl_thrift_get(result, 8, HL_THRIFT_MAP), "k"), "v");
    assert_int_equal(hl_thrift_get(result, -1, HL_THRIFT_LIST)->items.count, 2);
    assert_string_equal(hl_thrift_text(result, 5), "");

    hl_thrift copy = hl_thrift_copy(&reply);
    hl_buf written = {0};
    hl_thrift_write(HL_THRIFT_REPLY, "m", &copy, &written);
    assert_true(hl_view_equal(hl_buf_view(&written), BYTES(sample)));
    hl_buf_free(&written);
    hl_thrift_free(&copy);
    hl_thrift_free(&reply);
}

static void a_reply_that_is_cut_anywhere_fails(void **state)
{
    (void)state;
    for (size_t size = 0; size < sizeof sample - 1; size++)
        assert_fails(judge(hl_view_at(sample, size)), HL_UNREACHABLE, "closed");
}

static void what_is_no_answer_to_the_call_is_named(void **state)
{
    (void)state;
    assert_fails(judge(BYTES("HTTP/1.1 400 Bad Request\r\n")), HL_CORRUPT, "not Thrift's binary protocol");
    assert_fails(judge(BYTES("\x80\x01\0\x02\0\0\0\x01n\0\0\0\0\0")), HL_CORRUPT, "another call");
    assert_fails(judge(BYTES(REPLY_TO_M "\x05\0\0")), HL_CORRUPT, "unknown type 5");
    assert_fails(judge(BYTES(REPLY_TO_M "\x0f\0\0\0\0\0\0\x09")), HL_CORRUPT, "unknown type 0");
}

static void sizes_past_the_limits_are_refused_before_their_content_comes(void **state)
{
    (void)state;
    assert_fails(judge(BYTES(REPLY_TO_M "\x0b\0\0\x04\0\0\0")), HL_CORRUPT, "past the limit");
    assert_fails(judge(BYTES(REPLY_TO_M "\x0b\0\0\xff\xff\xff\xff")), HL_CORRUPT, "past the limit");
    assert_fails(judge(BYTES(REPLY_TO_M "\x0f\0\0\x0c\x7f\xff\xff\xff")), HL_CORRUPT, "past the limit");
    assert_fails(judge(BYTES(REPLY_TO_M "\x0d\0\0\x0b\x0b\x80\0\0\0")), HL_CORRUPT, "past the limit");
}

static hl_status judge_repeated(hl_view piece, size_t count)
{
    hl_buf bytes = {0};
    hl_buf_append_view(&bytes, BYTES(REPLY_TO_M));
    while (count--)
        hl_buf_append_view(&bytes, piece);
    hl_status status = judge(hl_buf_view(&bytes));
    hl_buf_free(&bytes);
    return status;
}

static void a_struct_cannot_go_on_or_down_for_ever(void **state)
{
    (void)state;
    assert_fails(judge_repeated(BYTES("\x0c\0\0"), 100000), HL_CORRUPT, "nested more than 32 deep");
    assert_fails(judge_repeated(BYTES("\x02\0\x01\x01"), HL_THRIFT_MAX_VALUES + 1), HL_CORRUPT, "past the limit");
}

/* Whatever is accepted is then looked into, changed and sent back, as a sync does with a table. */
static void a_damaged_reply_is_refused_or_can_be_used(void **state)
{
    (void)state;
    hl_random random = {1};
    size_t accepted = 0;
    for (int round = 0; round < 20000; round++) {
        char damaged[sizeof sample];
        memcpy(damaged, sample, sizeof sample);
        for (uint64_t hits = 1 + hl_random_below(&random, 3); hits--;)
            damaged[hl_random_below(&random, sizeof sample)] = (char)hl_random_below(&random, round % 8 ? 16 : 256);
        hl_thrift reply;
        if (parse(BYTES(damaged), &reply) == HL_OK) {
            accepted++;
            hl_thrift *map = hl_thrift_edit(hl_thrift_edit(&reply, 0, HL_THRIFT_STRUCT), 8, HL_THRIFT_MAP);
            assert_true(hl_thrift_map_set(map, "k", "new"));
            assert_string_equal(hl_thrift_map_get(map, "k"), "new");
            hl_buf written = {0};
            hl_thrift_write(HL_THRIFT_REPLY, "m", &reply, &written);
            assert_ok(judge(hl_buf_view(&written)));
            hl_buf_free(&written);
        }
        hl_thrift_free(&reply);
    }
    assert_uint_in_range(accepted, 1000, 19000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_of_a_reply_is_written_back_byte_for_byte),
        cmocka_unit_test(a_reply_that_is_cut_anywhere_fails),
        cmocka_unit_test(what_is_no_answer_to_the_call_is_named),
        cmocka_unit_test(sizes_past_the_limits_are_refused_before_their_content_comes),
        cmocka_unit_test(a_struct_cannot_go_on_or_down_for_ever),
        cmocka_unit_test(a_damaged_reply_is_refused_or_can_be_used),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
