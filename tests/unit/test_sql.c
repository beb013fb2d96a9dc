#include <pthread.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "base/random.h"
#include "columns/batch_stream.h"
#include "hoodlet/sql.h"
#include "hoodlet/unstable/text.h"
#include "sql/change.h"
#include "sql/lexer.h"
#include "support/check.h"

static hl_sql *open_session(void)
{
    hl_options *options = hl_options_new();
    hl_sql *sql = NULL;
    assert_ok(hl_sql_open(options, &sql, &test_err));
    hl_options_free(options);
    return sql;
}

/* Takes `rows`. */
static hl_status count_rows(struct ArrowArrayStream *rows, size_t *count)
{
    hl_stream_reader reader;
    hl_batch batch = {0};
    hl_status status = hl_stream_reader_open(rows, &reader, &test_err);
    *count = 0;
    while (status == HL_OK && (status = hl_stream_reader_next(&reader, &batch, &test_err)) == HL_OK && batch.length)
        *count += batch.length;
    hl_column_free(&batch);
    hl_stream_reader_free(&reader);
    return status;
}

static void assert_row_count(struct ArrowArrayStream *rows, size_t wanted)
{
    size_t count;
    assert_ok(count_rows(rows, &count));
    assert_int_equal(count, wanted);
}

static void a_session_runs_one_statement_at_a_time(void **state)
{
    (void)state;
    hl_sql *sql = open_session();
    struct ArrowArrayStream rows;
    struct ArrowArrayStream other;
    assert_fails(hl_sql_execute(sql, "select 1; select 2", &rows, &test_err), HL_BAD_INPUT, "one statement");
    assert_fails(hl_sql_execute(sql, " ; -- ", &rows, &test_err), HL_BAD_INPUT, "empty");
    assert_ok(hl_sql_execute(sql, "set variable n = 3; -- done", &rows, &test_err));
    assert_null(rows.release);

    assert_ok(hl_sql_execute(sql, "from range(1000000000000)", &rows, &test_err));
    assert_fails(hl_sql_execute(sql, "select 1", &other, &test_err), HL_BAD_OPTION, "release");
    rows.release(&rows);
    assert_ok(hl_sql_execute(sql, "from range(getvariable('n'))", &rows, &test_err));
    assert_row_count(&rows, 3);
    hl_sql_free(sql);
}

static void a_stream_outlives_its_session(void **state)
{
    (void)state;
    hl_sql *sql = open_session();
    struct ArrowArrayStream rows;
    assert_ok(hl_sql_execute(sql, "select range, [{'a': uuid()}], interval 1 day from range(20000)", &rows, &test_err));
    hl_sql_free(sql);
    assert_row_count(&rows, 20000);
}

static void a_table_that_cannot_be_attached_leaves_its_name_free(void **state)
{
    hl_storage *storage = *state;
    hl_sql *sql = open_session();
    assert_fails(hl_sql_attach(sql, "t", storage->location, &test_err), HL_NOT_FOUND, storage->location);

    assert_ok(storage->ops->create(storage, "rows.csv", hl_view_of("n\n1\n2\n"), &test_err));
    char *path = hl_path_join(storage->location, "rows.csv");
    assert_ok(hl_sql_attach(sql, "t", path, &test_err));
    free(path);
    struct ArrowArrayStream rows;
    assert_ok(hl_sql_execute(sql, "from t where n > 0", &rows, &test_err));
    assert_row_count(&rows, 2);
    hl_sql_free(sql);
}

static atomic_bool has_returned;

static void *keep_cancelling(void *sql)
{
    while (!atomic_load(&has_returned)) {
        hl_sql_cancel(sql);
        hl_sleep_ms(5);
    }
    return NULL;
}

static void cancelling_ends_only_the_statement_in_progress(void **state)
{
    (void)state;
    hl_sql *sql = open_session();
    struct ArrowArrayStream rows;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, keep_cancelling, sql), 0);
    hl_status status = hl_sql_execute(sql, "select sum(hash(range)) from range(1000000000000)", &rows, &test_err);
    atomic_store(&has_returned, true);
    pthread_join(thread, NULL);
    assert_fails(status, HL_CANCELLED, "cancelled");

    size_t count;
    assert_ok(hl_sql_execute(sql, "from range(1000000)", &rows, &test_err));
    hl_sql_cancel(sql);
    assert_fails(count_rows(&rows, &count), HL_CANCELLED, "cancelled");

    assert_ok(hl_sql_execute(sql, "select 1", &rows, &test_err));
    assert_row_count(&rows, 1);
    hl_sql_free(sql);
}

static void a_semicolon_ends_a_statement_only_in_code(void **state)
{
    (void)state;
    static const char *const whole[] = {
        "a 'x;'';' ;", "a \";\" `;``;` ;", "a e'\\';' '\\';", "a $$;$$ $q$ $$; $q$ $1;", "a /* ; /* ; */ ; */ -- ;\n;",
    };
    static const char *const unfinished[] = {"a", "a ';", "a -- ;", "/* ;", "a $q$;$$;", "a e'\\';"};
    const char *end;
    for (size_t i = 0; i < HL_COUNT(whole); i++) {
        assert_ptr_equal(hl_sql_find_statement(whole[i], &end), whole[i]);
        assert_ptr_equal(end, whole[i] + strlen(whole[i]));
    }
    for (size_t i = 0; i < HL_COUNT(unfinished); i++) {
        assert_ptr_equal(hl_sql_find_statement(unfinished[i], &end), unfinished[i]);
        assert_null(end);
    }
    assert_null(hl_sql_find_statement(" ;; /* a */ -- b", &end));
}

static void any_text_is_taken_apart_within_its_bounds(void **state)
{
    (void)state;
    static const char *const starts[] = {"delete from t ", "update t set a = ", "insert into t ", "with "};
    static const char *const pieces[] = {"(",       ")",     "[",  "'",  "e'", "\\",  "\"",  "`",      "$",
                                         "$$",      "/*",    "*/", "--", "\n", ",",   "=",   " where", " select",
                                         " delete", " from", " a", ";",  ".",  " as", " by", "\xc2",   "\xef\xbb"};
    hl_random random = {1};
    size_t parsed = 0;
    for (int round = 0; round < 20000; round++) {
        hl_buf text = {0};
        hl_buf_append_text(&text, starts[hl_random_below(&random, HL_COUNT(starts))]);
        for (uint64_t left = hl_random_below(&random, 8); left > 0; left--)
            hl_buf_append_text(&text, pieces[hl_random_below(&random, HL_COUNT(pieces))]);
        char *exact = hl_text_of_view(hl_buf_view(&text)); /* So that the sanitizer sees any byte too many. */
        char *normal = hl_statement_normalize(exact);
        hl_change change;
        if (hl_change_recognize(normal, &change) && hl_change_parse(&change, &test_err) == HL_OK) {
            parsed++;
            assert_int_equal(change.has_condition, change.condition.size > 0);
            assert_int_equal(change.kind == HL_CHANGE_INSERT, change.source.size > 0);
        }
        hl_change_free(&change);
        free(normal);
        free(exact);
        hl_buf_free(&text);
    }
    assert_true(parsed > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_session_runs_one_statement_at_a_time),
        cmocka_unit_test(a_stream_outlives_its_session),
        storage_test(a_table_that_cannot_be_attached_leaves_its_name_free),
        cmocka_unit_test(cancelling_ends_only_the_statement_in_progress),
        cmocka_unit_test(a_semicolon_ends_a_statement_only_in_code),
        cmocka_unit_test(any_text_is_taken_apart_within_its_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
