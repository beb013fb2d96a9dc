#include "base/text.h"
#include "support/check.h"

static void assert_owned(char *text, const char *wanted)
{
    assert_string_equal(text, wanted);
    free(text);
}

static void integers_parse_whole_or_not_at_all(void **state)
{
    (void)state;
    int64_t value = 0;
    assert_true(hl_parse_int64(hl_view_of("-9223372036854775808"), &value) && value == INT64_MIN);
    assert_true(hl_parse_int64(hl_view_of("+9223372036854775807"), &value) && value == INT64_MAX);
    assert_true(hl_parse_int64(hl_view_at("0079", 3), &value) && value == 7);
    static const char *const bad[] = {"", "-", " 1", "1 ", "1.0", "--1", "9223372036854775808", "-9223372036854775809"};
    for (size_t i = 0; i < HL_COUNT(bad); i++)
        assert_false(hl_parse_int64(hl_view_of(bad[i]), &value));
}

static void paths_join_with_one_slash_between_two_parts(void **state)
{
    (void)state;
    assert_owned(hl_path_join("a/b", "c"), "a/b/c");
    assert_owned(hl_path_join("", "c"), "c");
    assert_owned(hl_path_join("a", ""), "a");
}

static void prefixes_and_suffixes_may_be_longer_than_the_text(void **state)
{
    (void)state;
    assert_true(hl_text_starts_with("abc", "ab") && hl_text_ends_with("abc", "bc") && hl_text_ends_with("", ""));
    assert_false(hl_text_starts_with("ab", "abc") || hl_text_ends_with("bc", "abc") || hl_text_ends_with("abc", "b"));
}

static void lists_split_into_trimmed_names_and_sort_as_bytes(void **state)
{
    (void)state;
    hl_names names = {0};
    hl_names_split(NULL, ',', &names);
    assert_owned(hl_names_join(&names, "|"), "");
    hl_names_split(" é, b c ,, \t,Z,10,2,", ',', &names);
    assert_true(hl_names_contain(&names, "b c"));
    assert_false(hl_names_contain(&names, "z"));
    hl_names_sort(&names);
    assert_owned(hl_names_join(&names, "|"), "10|2|Z|b c|é");
    hl_names_free(&names);
}

static void a_buffer_that_borrows_copies_before_it_grows(void **state)
{
    (void)state;
    char borrowed[] = "abcdef";
    hl_buf buf = {.data = borrowed, .size = 3};
    hl_buf_printf(&buf, "%0300d", 7);
    assert_string_equal(borrowed, "abcdef");
    assert_int_equal(buf.size, 303);
    assert_memory_equal(buf.data, "abc0", 4);
    assert_string_equal(hl_buf_text(&buf) + 301, "07");
    hl_buf_free(&buf);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_parse_whole_or_not_at_all),
        cmocka_unit_test(paths_join_with_one_slash_between_two_parts),
        cmocka_unit_test(prefixes_and_suffixes_may_be_longer_than_the_text),
        cmocka_unit_test(lists_split_into_trimmed_names_and_sort_as_bytes),
        cmocka_unit_test(a_buffer_that_borrows_copies_before_it_grows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
