#include "storage/remote_input.h"
#include "support/check.h"

#define FILE_BYTES (16 * HL_MIB)

typedef struct counting_store {
    hl_remote remote;
    size_t requests;
    uint64_t bytes;
} counting_store;

static uint8_t byte_at(uint64_t offset)
{
    return (uint8_t)(offset % 251);
}

static hl_status serve(hl_remote *remote, const char *path, hl_range range, void *out, hl_error *err)
{
    (void)path;
    (void)err;
    counting_store *store = (counting_store *)remote;
    store->requests++;
    store->bytes += range.size;
    for (size_t i = 0; i < range.size; i++)
        ((uint8_t *)out)[i] = byte_at(range.offset + i);
    return HL_OK;
}

/* Reads a few bytes every `stride`, as one does at the start of each block of a log. */
static counting_store hop_through(size_t stride)
{
    static const hl_remote_ops ops = {.read = serve};
    counting_store store = {.remote = {.ops = &ops, .waiters = hl_pool_new(1), .read_ahead_bytes = 8 * HL_MIB}};
    store.remote.storage.location = "s3://bucket/table";
    hl_input *input = hl_remote_input_new(&store.remote, "the.log", FILE_BYTES, &(hl_buf){0});
    uint8_t found[8];
    for (uint64_t offset = 0; offset + sizeof found <= FILE_BYTES; offset += stride) {
        assert_ok(hl_input_read(input, offset, found, sizeof found, &test_err));
        for (size_t i = 0; i < sizeof found; i++)
            assert_int_equal(found[i], byte_at(offset + i));
    }
    hl_input_close(input);
    hl_pool_free(store.remote.waiters);
    return store;
}

static void short_hops_take_few_requests(void **state)
{
    (void)state;
    assert_uint_in_range(hop_through(100 * HL_KIB + 1).requests, 1, 12);
}

static void long_hops_leave_most_of_the_file_unfetched(void **state)
{
    (void)state;
    assert_uint_in_range(hop_through(2 * HL_MIB).bytes, 1, FILE_BYTES / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_hops_take_few_requests),
        cmocka_unit_test(long_hops_leave_most_of_the_file_unfetched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
