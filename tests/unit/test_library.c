#include "hoodlet/hoodlet.h"

#include "base/log.h"
#include "columns/batch_stream.h"
#include "read/scan.h"
#include "support/check.h"
#include "support/decoding.h"

enum {
    ROWS = 20000
};

static const char *location_of(void **state)
{
    return ((hl_storage *)*state)->location;
}

/* One large batch of a column `id`, with the numbers from *first on, and a column `text`. */
static hl_status make_batch(void *context, hl_batch *out, hl_error *err)
{
    (void)err;
    int64_t *first = context;
    if (*first < 0)
        return HL_OK;
    *out = (hl_batch){.type = HL_TYPE_STRUCT, .length = ROWS, .child_count = 2};
    out->children = hl_alloc(2, sizeof(hl_column));
    out->children[0] = hl_column_of(HL_TYPE_LONG);
    out->children[1] = hl_column_of(HL_TYPE_STRING);
    for (int64_t i = 0; i < ROWS; i++) {
        hl_column_append_int64(&out->children[0], *first + i);
        hl_column_append_view(&out->children[1], hl_view_at("abcdefg", (size_t)i % 7));
    }
    *first = -1;
    return HL_OK;
}

static int (*own_get_next)(struct ArrowArrayStream *, struct ArrowArray *);

static int disguised_get_next(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    return own_get_next(stream, out);
}

/* The library does not know it for its own, and so imports it. */
static struct ArrowArrayStream foreign_rows(int64_t first)
{
    hl_field schema = hl_schema_make();
    hl_field_add(&schema, hl_field_make("id", HL_TYPE_LONG));
    hl_field_add(&schema, hl_field_make("text", HL_TYPE_STRING));
    int64_t *next = hl_new(int64_t);
    *next = first;
    struct ArrowArrayStream rows;
    hl_stream_export(&schema, (hl_batch_source){next, make_batch, free}, &rows);
    hl_field_free(&schema);
    own_get_next = rows.get_next;
    rows.get_next = disguised_get_next;
    return rows;
}

/* Takes `options`. */
static hl_status write_from(void **state, int64_t first, hl_options *options, const hl_write_observer *observer)
{
    struct ArrowArrayStream rows = foreign_rows(first);
    hl_status status = hl_write(location_of(state), options, &rows, observer, &test_err);
    assert_null(rows.release);
    hl_options_free(options);
    return status;
}

static void assert_ids(void **state, int64_t first, int64_t count)
{
    hl_options *options = hl_options_new();
    struct ArrowArrayStream rows;
    hl_stream_reader reader;
    hl_batch batch = {0};
    assert_ok(hl_read(location_of(state), options, &rows, &test_err));
    assert_ok(hl_stream_reader_open(&rows, &reader, &test_err));
    int64_t sum = 0;
    do {
        assert_ok(hl_stream_reader_next(&reader, &batch, &test_err));
        for (size_t row = 0; row < batch.length; row++) {
            int64_t id = hl_column_int64(&batch.children[0], row);
            assert_int_equal(hl_column_view(&batch.children[1], row).size, id % ROWS % 7);
            sum += id + 1;
        }
    } while (batch.length);
    assert_int_equal(sum, count * (2 * first + count + 1) / 2);
    hl_stream_reader_free(&reader);
    hl_options_free(options);
}

typedef struct canceller {
    const hl_options *options;
    hl_write_stage stage;
} canceller;

static void cancel_at_stage(void *context, const hl_write_progress *progress)
{
    const canceller *self = context;
    if (progress->stage == self->stage)
        hl_options_cancel(self->options);
}

static void a_cancelled_write_commits_nothing_and_the_next_one_works(void **state)
{
    assert_ok(write_from(state, 0, options_of("key=id"), NULL));
    for (hl_write_stage stage = HL_WRITE_LOADING; stage <= HL_WRITE_COMMITTING; stage++) {
        hl_options *options = options_of("threads=1");
        hl_write_observer observer = {cancel_at_stage, &(canceller){options, stage}};
        assert_fails(write_from(state, ROWS, options, &observer), HL_CANCELLED, "cancelled");
        assert_ids(state, 0, ROWS);
    }
    assert_ok(write_from(state, ROWS, hl_options_new(), NULL));
    assert_ids(state, 0, ROWS + ROWS);
}

static void cancelling_reaches_a_scan_and_a_service(void **state)
{
    assert_ok(write_from(state, 0, options_of("key=id\ntype=mor\nservices=false"), NULL));
    assert_ok(write_from(state, 0, options_of("services=false"), NULL));
    hl_options *options = hl_options_new();
    struct ArrowArrayStream rows;
    struct ArrowArray batch;
    assert_ok(hl_read(location_of(state), options, &rows, &test_err));
    hl_options_cancel(options);
    assert_fails(hl_upkeep_run(location_of(state), options, HL_UPKEEP_COMPACT, NULL, &test_err), HL_CANCELLED,
                 "cancelled");
    hl_options_free(options);
    assert_int_not_equal(rows.get_next(&rows, &batch), 0);
    hl_error err;
    hl_rows_error(&rows, &err);
    assert_int_equal(err.status, HL_CANCELLED);
    rows.release(&rows);
    assert_ids(state, 0, ROWS);
}

static hl_status replace_rows(void *status, struct ArrowArrayStream *rows, struct ArrowArrayStream *out, hl_error *err)
{
    (void)err;
    rows->release(rows);
    *out = foreign_rows(ROWS);
    return *(hl_status *)status;
}

static void only_the_rows_of_a_batch_function_that_succeeds_are_stored(void **state)
{
    hl_status outcome = HL_IO;
    hl_options *options = options_of("key=id\nop=insert");
    hl_options_set_batch_function(options, replace_rows, &outcome);
    struct ArrowArrayStream rows = foreign_rows(0);
    assert_fails(hl_write(location_of(state), options, &rows, NULL, &test_err), HL_IO, "the batch function failed");
    outcome = HL_OK;
    assert_ok(write_from(state, 0, options, NULL));
    assert_ids(state, ROWS, ROWS);
}

static void kept_messages_come_in_order_and_the_dropped_are_counted(void **state)
{
    (void)state;
    hl_log_keep();
    for (int i = 0; i < 10003; i++)
        hl_log(HL_LOG_INFO, "%d", i);
    hl_log_set_handler(NULL, NULL);
    hl_log_level level;
    for (int i = 0; i <= 10000; i++) {
        char *message = hl_log_take(&level);
        assert_int_equal(strtol(message, NULL, 10), i < 10000 ? i : 3);
        assert_int_equal(level, i < 10000 ? HL_LOG_INFO : HL_LOG_WARNING);
        free(message);
    }
    assert_null(hl_log_take(&level));
}

static void a_scan_that_cleaning_has_overtaken_fails_and_leaves_out_no_rows(void **state)
{
    const char *settings = "key=id\nretain-commits=1\nkeep-min-commits=2\nkeep-max-commits=3";
    hl_options *options = hl_options_new();
    hl_runtime runtime;
    hl_runtime_init(&runtime, options);
    hl_snapshot *snapshot;
    hl_scan *scan;
    /* No active commit then names the file of the first. */
    assert_ok(write_from(state, 0, options_of(settings), NULL));
    for (int commit = 0; commit < 3; commit++)
        assert_ok(write_from(state, ROWS, options_of("small-file-limit=0"), NULL));
    assert_ok(hl_snapshot_open(*state, options, &runtime, &snapshot, &test_err));
    for (int commit = 0; commit < 2; commit++)
        assert_ok(write_from(state, 0, options_of(settings), NULL));
    assert_fails(hl_scan_open(snapshot, hl_snapshot_schema(snapshot), NULL, 0, &scan, &test_err), HL_CONFLICT,
                 "was cleaned while this query was listing its files");
    hl_snapshot_free(snapshot);
    hl_runtime_free(&runtime);
    hl_options_free(options);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        storage_test(a_cancelled_write_commits_nothing_and_the_next_one_works),
        storage_test(cancelling_reaches_a_scan_and_a_service),
        storage_test(only_the_rows_of_a_batch_function_that_succeeds_are_stored),
        cmocka_unit_test(kept_messages_come_in_order_and_the_dropped_are_counted),
        storage_test(a_scan_that_cleaning_has_overtaken_fails_and_leaves_out_no_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
