#include "base/text.h"
#include "support/check.h"
#include "support/json_rows.h"
#include "table/archive_write.h"
#include "write/state.h"

static const hl_storage_ops *real_ops;
static const hl_writer *archiver; /* Until it has erased its oldest instant. */

/* The properties are read once the timeline has been listed, and before its replace commits are. */
static hl_status open_beside_archiving(hl_storage *storage, const char *path, hl_input **out, hl_error *err)
{
    if (archiver && hl_text_ends_with(path, "hoodie.properties")) {
        const hl_journal *journal = &archiver->journal;
        archiver = NULL;
        assert_ok(hl_timeline_erase(journal->table, &(hl_timeline){journal->timeline.items, 1}, &test_err));
    }
    return real_ops->open(storage, path, out, err);
}

static hl_writer *open_and_commit(hl_storage *storage, const hl_runtime *runtime, const char *operation)
{
    hl_options *options = hl_options_new();
    hl_field schema = hl_schema_make();
    hl_field_add(&schema, hl_field_make("id", HL_TYPE_STRING));
    hl_batch rows = batch_of_json(&schema, "{'id':'a'}");
    hl_row_keys *keys = hl_row_keys_new();
    hl_writer *writer;
    hl_commit_summary summary;
    assert_ok(hl_options_set(options, "op", operation, &test_err));
    assert_ok(hl_writer_open(storage, options, runtime, &writer, &test_err));
    assert_ok(hl_writer_set_schema(writer, &schema, &test_err));
    assert_ok(hl_writer_prepare(writer, &rows, NULL, keys, &test_err));
    assert_ok(hl_writer_add(writer, &rows, keys, NULL, &test_err));
    assert_ok(hl_writer_commit(writer, NULL, &summary, &test_err));
    hl_row_keys_free(keys);
    hl_column_free(&rows);
    hl_field_free(&schema);
    hl_options_free(options);
    return writer;
}

static void an_instant_that_is_archived_under_a_catch_up_outdates_the_writer(void **state)
{
    hl_storage *storage = *state;
    hl_options *options = hl_options_new();
    hl_runtime runtime;
    hl_runtime_init(&runtime, options);
    hl_writer_free(open_and_commit(storage, &runtime, "insert_overwrite"));
    hl_writer *writer = open_and_commit(storage, &runtime, "insert");
    hl_writer *other = open_and_commit(storage, &runtime, "insert");

    hl_storage_ops ops = *(real_ops = storage->ops);
    ops.open = open_beside_archiving;
    storage->ops = &ops;
    archiver = other;
    hl_status status = hl_writer_take_turn(writer, &test_err);
    storage->ops = real_ops;
    assert_fails(status, HL_CONFLICT, "replacecommit");
    assert_true(writer->turn.is_outdated);

    hl_writer_free(other);
    hl_writer_free(writer);
    hl_runtime_free(&runtime);
    hl_options_free(options);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        storage_test(an_instant_that_is_archived_under_a_catch_up_outdates_the_writer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
