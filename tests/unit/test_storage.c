/* The promises of a storage. It runs on the local disk, or under the URL that is its argument. */

#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"
#include "storage/overlap.h"
#include "support/check.h"

static const char *remote_url;

static int make_storage(void **state)
{
    static int count;
    if (!remote_url)
        return make_scratch_storage(state);
    char *location = hl_format("%s/%d", remote_url, count++);
    hl_options *options = hl_options_new();
    hl_storage *storage = NULL;
    assert_ok(hl_options_set(options, "memory", "128MiB", &test_err));
    assert_ok(hl_storage_open(location, options, &storage, &test_err));
    hl_options_free(options);
    free(location);
    *state = storage;
    return 0;
}

#define contract_test(name) cmocka_unit_test_setup_teardown(name, make_storage, remove_scratch_storage)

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
    if (!storage->remote)
        assert_listing(storage, "d", "file:5 ");
}

static void listing_is_in_byte_order_and_absence_is_no_error(void **state)
{
    hl_storage *storage = *state;
    assert_ok(storage->ops->create(storage, "d/b", hl_view_of("12"), &test_err));
    assert_ok(storage->ops->create(storage, "d/a/x", hl_view_of(""), &test_err));
    assert_ok(storage->ops->create(storage, "d/C", hl_view_of(""), &test_err));
    assert_ok(storage->ops->create(storage, "d/a.b", hl_view_of(""), &test_err));
    assert_listing(storage, "d", "C:0 a/ a.b:0 b:2 ");
    assert_ok(storage->ops->remove(storage, "d/b", &test_err));
    assert_ok(storage->ops->remove(storage, "d/b", &test_err));
    assert_ok(storage->ops->remove_tree(storage, "d/a", &test_err));
    assert_listing(storage, "d/a", "");
    assert_listing(storage, "d/C", "");
    assert_fails(hl_storage_read(storage, "d/b", &(hl_buf){0}, &test_err), HL_NOT_FOUND, "d/b");
    assert_content(storage, "d/C", "");
    assert_content(storage, "d/a.b", "");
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

static void any_name_survives_and_a_file_has_its_time(void **state)
{
    hl_storage *storage = *state;
    const char *path = "a b+c%20&d=é;#?/<x>'y\"+ z";
    int64_t before_ms = hl_system_clock()->now_ms(hl_system_clock());
    assert_ok(storage->ops->create(storage, path, hl_view_of("1"), &test_err));
    assert_content(storage, path, "1");
    assert_listing(storage, "a b+c%20&d=é;#?", "<x>'y\"+ z:1 ");

    hl_entries entries = {0};
    assert_ok(storage->ops->list(storage, "a b+c%20&d=é;#?", &entries, &test_err));
    assert_int_in_range(entries.items[0].modified_ms, before_ms - 1100, hl_system_clock()->now_ms(hl_system_clock()));
    hl_entries_free(&entries);
}

static void an_empty_folder_is_listed(void **state)
{
    hl_storage *storage = *state;
    assert_ok(storage->ops->make_folder(storage, "d/e/f", &test_err));
    assert_ok(storage->ops->make_folder(storage, "d/e/f", &test_err));
    assert_listing(storage, "d/e", "f/ ");
    assert_listing(storage, "d/e/f", "");
}

typedef struct race {
    hl_storage *storage;
    _Atomic size_t winners;
    _Atomic size_t winner;
} race;

static hl_status create_contested(void *context, size_t index, hl_error *err)
{
    race *self = context;
    hl_status status = self->storage->ops->create(self->storage, "d/prize", hl_view_at(&"01234567"[index], 1), err);
    if (status == HL_OK) {
        self->winners++;
        self->winner = index;
    }
    return status == HL_EXISTS ? HL_OK : status;
}

static void one_of_many_creates_wins(void **state)
{
    race self = {*state};
    hl_pool *pool = hl_pool_new(8);
    assert_ok(hl_pool_run(pool, 8, create_contested, &self, &test_err));
    hl_pool_free(pool);
    assert_int_equal(self.winners, 1);
    assert_content(self.storage, "d/prize", (char[]){(char)('0' + self.winner), '\0'});
}

static void assert_range(hl_input *input, const hl_buf *content, uint64_t offset, uint64_t size)
{
    hl_buf part = {0};
    assert_ok(hl_input_append(input, offset, size, &part, &test_err));
    assert_true(hl_view_equal(hl_buf_view(&part), hl_view_at(content->data + offset, size)));
    hl_buf_free(&part);
}

/* As a row group is read: a little of each range in turn. */
static void read_side_by_side(hl_input *input, const hl_buf *content, hl_random *random, uint64_t span)
{
    hl_range ranges[6];
    uint64_t end = input->size;
    for (size_t i = 0; i < HL_COUNT(ranges); i++) {
        uint64_t size = hl_random_below(random, span >> hl_random_below(random, 3) * 3);
        ranges[i] = (hl_range){end - size, size};
        end -= size + hl_random_below(random, 2) * 300000;
    }
    hl_input_expect(input, ranges, HL_COUNT(ranges));
    for (size_t steps = 5; steps > 0; steps--) {
        for (size_t i = 0; i < HL_COUNT(ranges); i++) {
            uint64_t size = ranges[i].size / steps;
            assert_range(input, content, ranges[i].offset, size);
            ranges[i] = (hl_range){ranges[i].offset + size, ranges[i].size - size};
        }
    }
}

static void a_large_file_reads_back_however_it_is_read(void **state)
{
    hl_storage *storage = *state;
    hl_random random = {1};
    hl_buf content = {0};
    while (content.size < 11 * HL_MIB)
        hl_buf_append_be64(&content, hl_random_next(&random));
    hl_output *output = NULL;
    hl_uploads uploads = hl_uploads_begin(storage);
    assert_ok(storage->ops->begin(storage, "large", &output, &test_err));
    for (size_t size; output->size < content.size;) {
        size = hl_random_below(&random, hl_random_below(&random, 8) ? 200 * HL_KIB : 3 * HL_MIB);
        size = HL_MIN(size, content.size - output->size);
        assert_ok(output->write(output, hl_view_at(content.data + output->size, size), &test_err));
    }
    assert_ok(hl_uploads_await(&uploads, hl_output_finish_among(output, &uploads, &test_err), &test_err));

    hl_input *input = NULL;
    hl_storage_foresee(storage, "large", content.size);
    assert_ok(hl_storage_open_data(storage, "large", content.size, &input, &test_err));
    assert_range(input, &content, 0, content.size);
    for (int round = 0; round < 8; round++) {
        read_side_by_side(input, &content, &random, round % 2 ? 1500000 : 100000);
        assert_range(input, &content, content.size - 1000000 - hl_random_below(&random, 3000000), 1000000);
    }
    hl_input_close(input);
    hl_buf_free(&content);
}

static void an_unfinished_file_is_never_seen_on_remote_storage(void **state)
{
    hl_storage *storage = *state;
    hl_output *output = NULL;
    char *zeroes = hl_alloc(6, HL_MIB);
    assert_ok(storage->ops->begin(storage, "d/data", &output, &test_err));
    assert_ok(output->write(output, hl_view_at(zeroes, 6 * HL_MIB), &test_err));
    hl_output_close(output);
    free(zeroes);
    assert_listing(storage, "d", storage->remote ? "" : "data:6291456 ");
}

static void a_name_that_is_used_again_gives_its_new_content(void **state)
{
    hl_storage *storage = *state;
    const char *const contents[] = {"old", "new"};
    for (size_t i = 0; i < HL_COUNT(contents); i++) {
        hl_input *input = NULL;
        hl_buf content = {0};
        assert_ok(storage->ops->replace(storage, "d/log", hl_view_of(contents[i]), &test_err));
        assert_listing(storage, "d", "log:3 ");
        assert_ok(hl_storage_open_data(storage, "d/log", 3, &input, &test_err));
        assert_ok(hl_input_append(input, 0, 3, &content, &test_err));
        assert_text(&content, contents[i]);
        hl_input_close(input);
    }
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
    assert_ok(first->check(first, &test_err));
    first->release(first);
    assert_ok(storage->ops->lock(storage, "locks/writer", &second, &test_err));
    second->release(second);
}

int main(int argc, char **argv)
{
    remote_url = argc > 1 ? argv[1] : NULL;
    const struct CMUnitTest tests[] = {
        contract_test(create_never_replaces),
        contract_test(replace_drops_hadoops_stale_checksum),
        contract_test(listing_is_in_byte_order_and_absence_is_no_error),
        contract_test(a_streamed_file_reads_back_by_range),
        contract_test(any_name_survives_and_a_file_has_its_time),
        contract_test(an_empty_folder_is_listed),
        contract_test(one_of_many_creates_wins),
        contract_test(a_large_file_reads_back_however_it_is_read),
        contract_test(an_unfinished_file_is_never_seen_on_remote_storage),
        contract_test(a_name_that_is_used_again_gives_its_new_content),
        contract_test(no_path_leaves_the_table),
        contract_test(a_lock_names_its_holder_until_released),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
