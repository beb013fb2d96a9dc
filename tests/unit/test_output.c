#include <math.h>

#include "base/text.h"
#include "columns/result.h"
#include "output/json.h"
#include "output/print.h"
#include "output/printable.h"
#include "support/check.h"
#include "support/json_rows.h"
#include "support/random_columns.h"

/* `settings` is `key=value,key=value`; a width of 0 is a pipe. */
static hl_status print(struct ArrowArrayStream *rows, const char *settings, size_t width, hl_buf *out)
{
    hl_options *options = hl_options_new();
    hl_names pairs = {0};
    hl_names_split(settings, ',', &pairs);
    for (size_t i = 0; i < pairs.count; i++) {
        char *value = pairs.items[i];
        const char *key = strsep(&value, "=");
        assert_ok(hl_options_set(options, key, value, &test_err));
    }
    hl_destination to = {.output = hl_output_to_buf(out), .terminal_width = width};
    hl_stream_reader reader;
    assert_ok(hl_stream_reader_open(rows, &reader, &test_err));
    hl_status status = hl_print(&reader, options, &to, &test_err);
    hl_stream_reader_free(&reader);
    hl_output_close(to.output);
    hl_names_free(&pairs);
    hl_options_free(options);
    return status;
}

static hl_result rows_of(const char *ddl, const char *lines)
{
    hl_result result = {.schema = schema_from_ddl(ddl)};
    result.rows = batch_of_json(&result.schema, lines);
    return result;
}

static void assert_printed(hl_result result, const char *settings, size_t width, const char *wanted)
{
    struct ArrowArrayStream rows;
    hl_result_export(&result, &rows);
    hl_buf out = {0};
    assert_ok(print(&rows, settings, width, &out));
    assert_text(&out, wanted);
}

/* The numbers from 0 up, in batches of uneven size. */
typedef struct counter {
    size_t next;
    size_t end;
    bool fails_at_end;
    bool was_freed;
} counter;

static hl_status count_on(void *context, hl_batch *out, hl_error *err)
{
    counter *self = context;
    if (self->next == self->end && self->fails_at_end)
        return hl_fail(err, HL_UNREACHABLE, "the store went away");
    hl_result result = hl_result_make(&(hl_result_column){"n", HL_TYPE_LONG}, 1);
    for (size_t size = self->next * 7 % 301 + 1; size && self->next < self->end; size--)
        hl_result_add_long(&result, (int64_t)self->next++);
    *out = result.rows;
    hl_field_free(&result.schema);
    return HL_OK;
}

static void note_freed(void *context)
{
    ((counter *)context)->was_freed = true;
}

static struct ArrowArrayStream stream_of(counter *numbers)
{
    hl_field schema = schema_from_ddl("n long");
    struct ArrowArrayStream rows;
    hl_stream_export(&schema, (hl_batch_source){numbers, count_on, note_freed}, &rows);
    hl_field_free(&schema);
    return rows;
}

static hl_status print_counted(counter numbers, const char *settings, size_t width, hl_buf *out)
{
    struct ArrowArrayStream rows = stream_of(&numbers);
    hl_status status = print(&rows, settings, width, out);
    assert_true(numbers.was_freed);
    return status;
}

static void a_pipe_gets_json_lines_with_one_spelling_for_each_type(void **state)
{
    (void)state;
    assert_printed(rows_of("b boolean, l long, f float, d double, n decimal(10,5), day date, at timestamp, "
                           "local timestamp_ntz, bytes binary, `a\"b` int",
                           "{'b':true,'l':9007199254740993,'f':177.6,'d':339,'n':12345.6789,'day':'2023-04-01',"
                           "'at':'2023-04-01T19:01:00+02:00','local':'2023-04-01 17:01:00.5','bytes':'AP8='}"),
                   "", 0,
                   "{\"b\":true,\"l\":9007199254740993,\"f\":177.60000610351562,\"d\":339.0,\"n\":\"12345.67890\","
                   "\"day\":\"2023-04-01\",\"at\":\"2023-04-01T17:01:00.000000Z\","
                   "\"local\":\"2023-04-01T17:01:00.500000\",\"bytes\":\"00ff\",\"a\\\"b\":null}\n");
}

static void map_keys_are_sorted_as_bytes_at_every_depth(void **state)
{
    (void)state;
    assert_printed(rows_of("m map<string,map<string,int>>", "{'m':{'é':{},'2':{'b':1,'':2,'a':3},'10':null}}"), "", 0,
                   "{\"m\":{\"10\":null,\"2\":{\"\":2,\"a\":3,\"b\":1},\"é\":{}}}\n");
}

static void values_that_json_lacks_are_quoted(void **state)
{
    (void)state;
    hl_result result = hl_result_make((hl_result_column[]){{"d", HL_TYPE_DOUBLE}, {"t", HL_TYPE_TIMESTAMP}}, 2);
    hl_result_add_double(&result, NAN);
    hl_result_add_long(&result, INT64_MAX);
    hl_result_add_double(&result, -INFINITY);
    hl_result_add_long(&result, -INT64_MAX);
    assert_printed(result, "", 0, "{\"d\":\"NaN\",\"t\":\"infinity\"}\n{\"d\":\"-Infinity\",\"t\":\"-infinity\"}\n");
}

static void every_byte_is_escaped_or_kept_wherever_it_stands(void **state)
{
    (void)state;
    static const char shortened[] = "\b\f\n\r\t\"\\";
    static const char padding[] = "abcdefghijklmnopq";
    for (int byte = 0; byte < 256; byte++) {
        for (int before = 0; before < (int)sizeof padding; before++) {
            char text[sizeof padding];
            memcpy(text, padding, (size_t)before);
            text[before] = (char)byte;
            memcpy(text + before + 1, padding + before, sizeof padding - (size_t)before - 1);
            const char *short_form = memchr(shortened, byte, sizeof shortened - 1);
            char *escape = short_form    ? hl_format("\\%c", "bfnrt\"\\"[short_form - shortened])
                           : byte < 0x20 ? hl_format("\\u%04x", byte)
                                         : hl_format("%c", byte);
            char *wanted = hl_format("\"%.*s%s%s\"", before, padding, escape, padding + before);
            hl_buf out = {0};
            hl_json_append_string(hl_view_at(text, sizeof text), &out);
            assert_text(&out, wanted);
            free(wanted);
            free(escape);
        }
    }
}

static void csv_quotes_what_it_must_and_tells_null_from_empty(void **state)
{
    (void)state;
    assert_printed(rows_of("`a,b` string, l array<string>",
                           "{'a,b':'plain','l':[]}\n{'a,b':'','l':['x']}\n{}\n{'a,b':'two\\nlines'}"),
                   "output=csv", 0, "\"a,b\",l\nplain,[]\n\"\",\"[\"\"x\"\"]\"\n,\n\"two\nlines\",\n");
    assert_printed(rows_of("a int", ""), "output=csv", 0, "a\n");
}

static void no_text_format_sends_controls_to_a_terminal(void **state)
{
    (void)state;
    assert_printed(rows_of("a string", "{'a':'\\u001b[2J'}"), "output=csv", 80, "a\n\\x1b[2J\n");
    assert_printed(rows_of("a string", "{'a':'\\u009b2J'}"), "output=jsonl", 80, "{\"a\":\"\\x9b2J\"}\n");
}

static void rows_keep_their_order_on_many_threads(void **state)
{
    (void)state;
    hl_buf out = {0};
    hl_buf wanted = {0};
    assert_ok(print_counted((counter){.end = 50000}, "threads=5", 0, &out));
    for (int i = 0; i < 50000; i++)
        hl_buf_printf(&wanted, "{\"n\":%d}\n", i);
    assert_true(hl_view_equal(hl_buf_view(&out), hl_buf_view(&wanted)));
    hl_buf_free(&wanted);
    hl_buf_free(&out);
}

static void a_failure_of_the_rows_keeps_its_status_in_every_format(void **state)
{
    (void)state;
    static const char *const settings[] = {"threads=4", "output=csv", "output=table", "output=parquet", "output=arrow"};
    for (size_t i = 0; i < HL_COUNT(settings); i++) {
        hl_buf out = {0};
        assert_fails(print_counted((counter){.end = 2000, .fails_at_end = true}, settings[i], 0, &out), HL_UNREACHABLE,
                     "the store went away");
        hl_buf_free(&out);
    }
}

static int (*wrapped_get_next)(struct ArrowArrayStream *, struct ArrowArray *);

static int foreign_get_next(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    return wrapped_get_next(stream, out);
}

static void rows_and_failures_also_cross_arrows_own_interface(void **state)
{
    (void)state;
    counter numbers = {.end = 3, .fails_at_end = true};
    struct ArrowArrayStream rows = stream_of(&numbers);
    wrapped_get_next = rows.get_next;
    rows.get_next = foreign_get_next;
    hl_buf out = {0};
    assert_fails(print(&rows, "output=csv", 0, &out), HL_IO, "the store went away");
    assert_text(&out, "n\n0\n1\n2\n");
    assert_true(numbers.was_freed);
}

static void binary_formats_refuse_a_terminal(void **state)
{
    (void)state;
    hl_buf out = {0};
    assert_fails(print_counted((counter){.end = 1}, "output=parquet", 80, &out), HL_BAD_OPTION, "> rows.parquet");
    assert_fails(print_counted((counter){.end = 1}, "output=arrow", 80, &out), HL_BAD_OPTION, "> rows.arrow");
    assert_text(&out, "");
}

static void assert_printable(const char *text, size_t max_width, const char *wanted, size_t wanted_width)
{
    hl_buf out = {0};
    assert_int_equal(hl_printable_append(hl_view_of(text), max_width, &out), wanted_width);
    assert_text(&out, wanted);
}

static void text_is_measured_and_cut_by_what_a_reader_sees(void **state)
{
    (void)state;
    assert_printable("北京市", 6, "北京市", 6);
    assert_printable("北京市", 5, "北京…", 5);
    assert_printable("北京市", 4, "北…", 3);
    assert_printable("abc", 1, "…", 1);
    assert_printable("e\u0301e\u0301e\u0301", 2, "e\u0301…", 2);
    assert_printable("👨\u200d👩\u200d👧🇧🇷❤\ufe0f👍🏽", 8, "👨\u200d👩\u200d👧🇧🇷❤\ufe0f👍🏽", 8);
    assert_printable("a\n\x1b\x7f\xff\xe2\x80", 99, "a\\n\\x1b\\x7f\\xff\\xe2\\x80", 23);
    assert_printable((const char[]){'\xe2', '\x80', '\xae', 0}, 99, "\\u202e", 6);
}

static void a_terminal_gets_an_aligned_table(void **state)
{
    (void)state;
    assert_printed(rows_of("city string, fare float, at timestamp",
                           "{'city':'北京','fare':177.6,'at':'2023-04-01 17:01:00'}\n"
                           "{'city':'a\\tb 🚕','fare':5,'at':'2020-10-10 10:00:00.25'}\n{}"),
                   "", 80,
                   "┌─────────┬───────┬─────────────────────────┐\n"
                   "│ city    │  fare │ at                      │\n"
                   "├─────────┼───────┼─────────────────────────┤\n"
                   "│ 北京    │ 177.6 │ 2023-04-01 17:01:00     │\n"
                   "│ a\\tb 🚕 │   5.0 │ 2020-10-10 10:00:00.250 │\n"
                   "│ NULL    │  NULL │ NULL                    │\n"
                   "└─────────┴───────┴─────────────────────────┘\n"
                   "3 rows\n");
    assert_printed(rows_of("id int", ""), "", 80, "┌────┐\n│ id │\n└────┘\n0 rows\n");
}

static void a_table_that_is_too_wide_cuts_text_and_names_what_it_left_out(void **state)
{
    (void)state;
    assert_printed(rows_of("note string, n long, big long, z int",
                           "{'note':'the quick brown fox jumps over the lazy dog','n':1234567890,'big':1234567890}"),
                   "", 40,
                   "┌─────────────────────────┬────────────┐\n"
                   "│ note                    │          n │\n"
                   "├─────────────────────────┼────────────┤\n"
                   "│ the quick brown fox ju… │ 1234567890 │\n"
                   "└─────────────────────────┴────────────┘\n"
                   "1 row\n"
                   "No room for 2 more columns: big, z\n"
                   "Long values are cut at …; --output jsonl shows everything\n");
}

static void a_long_table_shows_both_ends_and_counts_the_rest(void **state)
{
    (void)state;
    hl_buf out = {0};
    assert_ok(print_counted((counter){.end = 12005}, "max-rows=3", 80, &out));
    assert_text(&out, "┌───────┐\n│     n │\n├───────┤\n│     0 │\n│     1 │\n│     ⋮ │\n│ 12004 │\n└───────┘\n"
                      "12,005 rows, 3 shown (--max-rows 0 shows all)\n");
    assert_ok(print_counted((counter){.end = 3}, "max-rows=3", 80, &out));
    assert_text(&out, "┌───┐\n│ n │\n├───┤\n│ 0 │\n│ 1 │\n│ 2 │\n└───┘\n3 rows\n");
}

static void a_table_in_a_pipe_has_every_row_and_widens_as_it_goes(void **state)
{
    (void)state;
    hl_buf out = {0};
    assert_ok(print_counted((counter){.end = 30000}, "output=table", 0, &out));
    hl_names lines = {0};
    hl_names_split(hl_buf_text(&out), '\n', &lines);
    assert_int_equal(lines.count, 30000 + 2 * 4 + 1);
    assert_string_equal(lines.items[3], "│    0 │");
    assert_string_equal(lines.items[lines.count - 3], "│ 29999 │");
    assert_string_equal(lines.items[lines.count - 1], "30,000 rows");
    hl_names_free(&lines);
    hl_buf_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pipe_gets_json_lines_with_one_spelling_for_each_type),
        cmocka_unit_test(map_keys_are_sorted_as_bytes_at_every_depth),
        cmocka_unit_test(values_that_json_lacks_are_quoted),
        cmocka_unit_test(every_byte_is_escaped_or_kept_wherever_it_stands),
        cmocka_unit_test(csv_quotes_what_it_must_and_tells_null_from_empty),
        cmocka_unit_test(no_text_format_sends_controls_to_a_terminal),
        cmocka_unit_test(rows_keep_their_order_on_many_threads),
        cmocka_unit_test(a_failure_of_the_rows_keeps_its_status_in_every_format),
        cmocka_unit_test(rows_and_failures_also_cross_arrows_own_interface),
        cmocka_unit_test(binary_formats_refuse_a_terminal),
        cmocka_unit_test(text_is_measured_and_cut_by_what_a_reader_sees),
        cmocka_unit_test(a_terminal_gets_an_aligned_table),
        cmocka_unit_test(a_table_that_is_too_wide_cuts_text_and_names_what_it_left_out),
        cmocka_unit_test(a_long_table_shows_both_ends_and_counts_the_rest),
        cmocka_unit_test(a_table_in_a_pipe_has_every_row_and_widens_as_it_goes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
