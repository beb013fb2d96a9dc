#include "support/check.h"
#include "support/json_rows.h"
#include "support/random_columns.h"
#include "write/writer.h"

static void add(hl_writer *writer, const char *json, uint8_t effect)
{
    hl_batch rows = batch_of_json(hl_writer_schema(writer), json);
    hl_row_keys *keys = hl_row_keys_new();
    assert_ok(hl_writer_prepare_changes(writer, &rows, &effect, NULL, keys, &test_err));
    assert_ok(hl_writer_add(writer, &rows, keys, NULL, &test_err));
    hl_row_keys_free(keys);
    hl_column_free(&rows);
}

/* Buckets are written blindly until the first delete, which has their keys read. On this version a block counts only
 * if its commit has completed. */
static void a_late_delete_loses_to_a_row_of_the_sealed_commit(void **state)
{
    static const char *const settings[][2] = {{"type", "mor"},     {"key", "id"},    {"order-by", "ts"},
                                              {"index", "bucket"}, {"buckets", "1"}, {"table-version", "6"}};
    hl_options *options = hl_options_new();
    for (size_t i = 0; i < HL_COUNT(settings); i++)
        assert_ok(hl_options_set(options, settings[i][0], settings[i][1], &test_err));
    hl_runtime runtime;
    hl_runtime_init(&runtime, options);
    hl_field schema = schema_from_ddl("id string, ts long");
    hl_writer *writer;
    hl_commit_summary summary;
    assert_ok(hl_writer_open(*state, options, &runtime, &writer, &test_err));
    assert_ok(hl_writer_set_schema(writer, &schema, &test_err));
    add(writer, "{'id':'a','ts':1}", HL_EFFECT_AS_FLAGGED);
    assert_ok(hl_writer_commit(writer, NULL, &summary, &test_err));

    add(writer, "{'id':'a','ts':5}", HL_EFFECT_AS_FLAGGED);
    assert_ok(hl_writer_seal(writer, NULL, &test_err));
    add(writer, "{'id':'a','ts':3}", HL_EFFECT_DELETE);
    assert_ok(hl_writer_complete(writer, &summary, &test_err));
    assert_int_equal(summary.applied, 1);
    assert_ok(hl_writer_commit(writer, NULL, &summary, &test_err));
    assert_int_equal(summary.stale, 1);
    assert_int_equal(summary.files, 0);

    hl_writer_free(writer);
    hl_field_free(&schema);
    hl_runtime_free(&runtime);
    hl_options_free(options);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        storage_test(a_late_delete_loses_to_a_row_of_the_sealed_commit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
