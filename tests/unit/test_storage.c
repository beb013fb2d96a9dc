#include "support/check.h"

static void assert_content(hl_storage *storage, const char *path, const char *wanted)
{
    hl_buf content = {0};
    assert_ok(hl_storage_read(storage, path, &content, &test_err));
    assert_text(&content, wanted);
}

static void assert_listing(hl_storage *storage, const char *dir, const char *wanted)
{
    hl_entries entries = {0};
    hl_buf listing = {0};
    assert_ok(storage->ops->list(storage, dir, &entries, &test_err));
    for (size_t i = 0; i < entries.count; i++) {
        if (entries.items[i].is_dir)
            hl_buf_printf(&listing, "%s/ ", entries.items[i].name);
        else
            hl_buf_printf(&listing, "%s:%d ", entries.items[i].name, (int)entries.items[i].size);
    }
    hl_entries_free(&entries);
    assert_text(&listing, wanted);
}

static void create_never_replaces(void **state)
{
    hl_storage *storage = *state;
    assert_ok(storage->ops->create(storage, "a/b/file", hl_view_of("first"), &test_err));
    assert_fails(storage->ops->create(storage, "a/b/file", hl_view_of("second"), &test_err), HL_EXISTS, "a/b/file");
    assert_fails(storage->ops->create(storage, "a/b/file", hl_view_of(""), &test_err), HL_EXISTS, "a/b/file");
    assert_content(storage, "a/b/file", "first");
    assert_listing(storage, HL_DRAFTS_DIR, "");
}

static void replace_drops_hadoops_stale_checksum(void **state)
{
    hl_storage *storage = *state;
    assert_ok(storage->ops->create(storage, "d/file", hl_view_of("old"), &test_err));
    assert_ok(storage->ops->create(storage, "d/.file.crc", hl_view_of("sum"), &test_err));
    assert_ok(storage->ops->replace(storage, "d/file", hl_view_of("newer"), &test_err));
    assert_content(storage, "d/file", "newer");
    assert_listing(storage, "d", "file:5 ");
}

static void listing_is_in_byte_order_and_absence_is_no_error(void **state)
{
    hl_storage *storage = *state;
    assert_ok(storage->ops->create(storage, "d/b", hl_view_of("12"), &test_err));
    assert_ok(storage->ops->create(storage, "d/a/x", hl_view_of(""), &test_err));
    assert_ok(storage->ops->create(storage, "d/C", hl_view_of(""), &test_err));
    assert_listing(storage, "d", "C:0 a/ b:2 ");
    assert_ok(storage->ops->remove(storage, "d/b", &test_err));
    assert_ok(storage->ops->remove(storage, "d/b", &test_err));
    assert_ok(storage->ops->remove_tree(storage, "d/a", &test_err));
    assert_listing(storage, "d", "C:0 ");
    assert_listing(storage, "absent", "");
}

static void a_streamed_file_reads_back_by_range(void **state)
{
    hl_storage *storage = *state;
    hl_output *output = NULL;
    hl_input *input = NULL;
    hl_buf part = {0};
    assert_ok(storage->ops->begin(storage, "p/data", &output, &test_err));
    assert_ok(output->write(output, hl_view_of("hello "), &test_err));
    assert_ok(output->write(output, hl_view_of("world"), &test_err));
    assert_ok(output->finish(output, &test_err));
    hl_output_close(output);

    assert_ok(storage->ops->open(storage, "p/data", &input, &test_err));
    assert_ok(hl_input_append(input, 4, 3, &part, &test_err));
    assert_fails(hl_input_append(input, 4, UINT64_MAX, &part, &test_err), HL_CORRUPT, "p/data is cut short");
    assert_text(&part, "o w");
    hl_input_close(input);
}

static void no_path_leaves_the_table(void **state)
{
    hl_storage *storage = *state;
    const char *const paths[] = {"..", "../x", "a/../../x", "a/.."};
    for (size_t i = 0; i < HL_COUNT(paths); i++)
        assert_fails(storage->ops->create(storage, paths[i], hl_view_of("x"), &test_err), HL_CORRUPT, "leads out");
    assert_false(hl_path_is_inside("/absolute"));
    assert_true(hl_path_is_inside("a..b/..c"));
}

static void a_lock_names_its_holder_until_released(void **state)
{
    hl_storage *storage = *state;
    hl_lock *first = NULL;
    hl_lock *second = NULL;
    assert_ok(storage->ops->lock(storage, "locks/writer", &first, &test_err));
    assert_fails(storage->ops->lock(storage, "locks/writer", &second, &test_err), HL_CONFLICT, "by process ");
    first->release(first);
    assert_ok(storage->ops->lock(storage, "locks/writer", &second, &test_err));
    second->release(second);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        storage_test(create_never_replaces),
        storage_test(replace_drops_hadoops_stale_checksum),
        storage_test(listing_is_in_byte_order_and_absence_is_no_error),
        storage_test(a_streamed_file_reads_back_by_range),
        storage_test(no_path_leaves_the_table),
        storage_test(a_lock_names_its_holder_until_released),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
