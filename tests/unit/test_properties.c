#include "base/properties.h"
#include "support/check.h"

/* The entries as `[key][value]`, one after the other. */
static void assert_parses(const char *text, const char *wanted)
{
    hl_properties properties = {0};
    hl_buf entries = {0};
    assert_ok(hl_properties_parse(hl_view_of(text), &properties, &test_err));
    for (size_t i = 0; i < properties.count; i++)
        hl_buf_printf(&entries, "[%s][%s]", properties.items[i].key, properties.items[i].value);
    hl_properties_free(&properties);
    assert_text(&entries, wanted);
}

static void assert_refused(hl_view text, const char *part)
{
    hl_properties properties = {0};
    assert_fails(hl_properties_parse(text, &properties, &test_err), HL_BAD_INPUT, part);
    hl_properties_free(&properties);
}

static void a_key_ends_at_equals_colon_or_space(void **state)
{
    (void)state;
    assert_parses("a=1\nb:2\nc 3\n  d \t= 4 \ne\nf=\ng==x:y", "[a][1][b][2][c][3][d][4 ][e][][f][][g][=x:y]");
}

static void comments_and_blank_lines_are_skipped(void **state)
{
    (void)state;
    assert_parses("", "");
    assert_parses("# a=1 \\\nb=2 # kept\n\n \t\n  ! c=3", "[b][2 # kept]");
}

static void a_file_from_windows_reads_the_same(void **state)
{
    (void)state;
    assert_parses("\xef\xbb\xbf"
                  "a=1\r\nb=2,\\\r\n   3\r\n\r\nc=4\rd=5",
                  "[a][1][b][2,3][c][4][d][5]");
}

static void a_backslash_continues_a_line_anywhere(void **state)
{
    (void)state;
    assert_parses("a=one \\\n    two\nb=x\\\\\nc=y\\", "[a][one two][b][x\\][c][y]");
    assert_parses("lo\\\n  ng=1", "[long][1]");
    assert_parses("a \\\n  = 1\nb = \\\n  2", "[a][1][b][2]");
}

static void escapes_are_javas(void **state)
{
    (void)state;
    assert_parses("a\\ b\\=c=\\t\\n\\q\\:\\u00e9\\uD83D\\uDE00城", "[a b=c][\t\nq:é😀城]");
}

static void a_later_entry_replaces_an_earlier_one_in_its_place(void **state)
{
    (void)state;
    assert_parses("a=1\nb=2\na=3", "[a][3][b][2]");
}

static void what_cannot_be_read_names_the_cause(void **state)
{
    (void)state;
    assert_refused(hl_view_of("a=1\r\n\r\npath=C:\\users"), "line 3: \\u needs four");
    assert_refused(hl_view_of("a=\\u12"), "line 1");
    assert_refused(hl_view_of("a=\\u0000"), "line 1");
    assert_refused(hl_view_of("a=\\uD83Dx"), "line 1");
    assert_refused(hl_view_at("\xff\xfe"
                              "a\0=\0",
                              6),
                   "UTF-16");
}

static void printing_escapes_as_java_does_and_reads_back(void **state)
{
    (void)state;
    hl_properties properties = {0};
    hl_properties_set(&properties, "gone", "x");
    hl_properties_set(&properties, "a b", " s3://x y#\n\\é😀");
    hl_properties_set(&properties, "gone", NULL);
    hl_buf text = {0};
    hl_properties_print(&properties, &text);
    hl_properties_free(&properties);
    assert_parses(hl_buf_text(&text), "[a b][ s3://x y#\n\\é😀]");
    assert_text(&text, "a\\ b=\\ s3\\://x y\\#\\n\\\\\\u00E9\\uD83D\\uDE00\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_key_ends_at_equals_colon_or_space),
        cmocka_unit_test(comments_and_blank_lines_are_skipped),
        cmocka_unit_test(a_file_from_windows_reads_the_same),
        cmocka_unit_test(a_backslash_continues_a_line_anywhere),
        cmocka_unit_test(escapes_are_javas),
        cmocka_unit_test(a_later_entry_replaces_an_earlier_one_in_its_place),
        cmocka_unit_test(what_cannot_be_read_names_the_cause),
        cmocka_unit_test(printing_escapes_as_java_does_and_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
