#include <arpa/inet.h>
#include <unistd.h>

#include "services/services.h"
#include "support/check.h"

/* A port that is ours and refuses every connection, since nothing listens on it. */
static int reserve_port(hl_options *options)
{
    int reserved = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    HL_ASSERT(reserved >= 0);
    assert_int_equal(bind(reserved, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(getsockname(reserved, (struct sockaddr *)&address, &(socklen_t){sizeof address}), 0);
    char *uri = hl_format("thrift://127.0.0.1:%d", ntohs(address.sin_port));
    assert_ok(hl_options_set(options, "hive-sync", uri, &test_err));
    free(uri);
    return reserved;
}

static void the_lag_counts_the_commits_that_a_dead_metastore_has_missed(void **state)
{
    hl_options *options = hl_options_new();
    int reserved = reserve_port(options);
    hl_runtime runtime;
    hl_runtime_init(&runtime, options);
    hl_field schema = hl_schema_make();
    hl_field_add(&schema, hl_field_make("id", HL_TYPE_STRING));
    hl_writer *writer;
    assert_ok(hl_writer_open(*state, options, &runtime, &writer, &test_err));
    assert_ok(hl_writer_set_schema(writer, &schema, &test_err));
    hl_services *services = hl_services_new(writer);

    for (uint64_t commits = 0; commits < 3; commits++) {
        assert_ok(hl_services_finish(services, &test_err));
        hl_catalog_lag lag = hl_services_catalog_lag(services);
        assert_true(lag.is_on);
        assert_int_equal(lag.commits, commits);
        assert_int_equal(lag.failures, commits);
        hl_commit_summary summary;
        assert_ok(hl_writer_commit(writer, NULL, &summary, &test_err));
    }

    hl_services_free(services);
    hl_writer_free(writer);
    hl_field_free(&schema);
    hl_runtime_free(&runtime);
    hl_options_free(options);
    close(reserved);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        storage_test(the_lag_counts_the_commits_that_a_dead_metastore_has_missed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
