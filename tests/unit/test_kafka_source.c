/* The Kafka source against librdkafka's own broker, which can be made to fail. */

#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include "stream/source.h"
#include "support/check.h"

#define PARTITIONS 3
#define FETCH_API_KEY 1

typedef struct fixture {
    rd_kafka_t *producer;
    rd_kafka_mock_cluster_t *cluster;
    hl_options *options;
    hl_runtime runtime;
    hl_source *source;
    int64_t produced[PARTITIONS];
    int64_t consumed[PARTITIONS];
} fixture;

/* Each partition is led by a broker of its own, whose id is one more than its number. */
static int start_cluster(void **state)
{
    fixture *fx = *state = hl_new(fixture);
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    rd_kafka_conf_set_log_cb(conf, NULL);
    assert_int_equal(rd_kafka_conf_set(conf, "test.mock.num.brokers", "3", NULL, 0), RD_KAFKA_CONF_OK);
    fx->producer = rd_kafka_new(RD_KAFKA_PRODUCER, conf, NULL, 0);
    fx->cluster = rd_kafka_handle_mock_cluster(fx->producer);
    assert_false(rd_kafka_mock_topic_create(fx->cluster, "t", PARTITIONS, 1));
    for (int32_t partition = 0; partition < PARTITIONS; partition++)
        assert_false(rd_kafka_mock_partition_set_leader(fx->cluster, "t", partition, partition + 1));

    fx->options = hl_options_new();
    assert_ok(hl_options_set(fx->options, "brokers", rd_kafka_mock_cluster_bootstraps(fx->cluster), &test_err));
    assert_ok(hl_options_set(fx->options, "topic", "t", &test_err));
    assert_ok(hl_options_set(fx->options, "group", "", &test_err));
    assert_ok(hl_options_set(fx->options, "until-caught-up", "true", &test_err));
    hl_runtime_init(&fx->runtime, fx->options);
    return 0;
}

static int stop_cluster(void **state)
{
    fixture *fx = *state;
    if (fx->source)
        fx->source->ops->destroy(fx->source);
    hl_runtime_free(&fx->runtime);
    hl_options_free(fx->options);
    rd_kafka_destroy(fx->producer);
    free(fx);
    return 0;
}

/* Each message holds its own offset. */
static void produce_to_all(fixture *fx, int count)
{
    rd_kafka_topic_t *topic = rd_kafka_topic_new(fx->producer, "t", NULL);
    for (int i = 0; i < count * PARTITIONS; i++) {
        int64_t offset = fx->produced[i % PARTITIONS]++;
        assert_false(
            rd_kafka_produce(topic, i % PARTITIONS, RD_KAFKA_MSG_F_COPY, &offset, sizeof offset, NULL, 0, NULL));
    }
    assert_false(rd_kafka_flush(fx->producer, 60000));
    rd_kafka_topic_destroy(topic);
}

static void open_source(fixture *fx)
{
    assert_ok(hl_kafka_source_open(fx->options, &fx->runtime, "/table", &fx->source, &test_err));
    assert_ok(fx->source->ops->start(fx->source, NULL, NULL, &test_err));
}

/* Consumes `count` messages, and checks that each is the next of its partition. */
static hl_status read_batch(fixture *fx, size_t count)
{
    hl_source *source = fx->source;
    const size_t limit = count;
    while (count) {
        hl_messages messages;
        hl_status status = source->ops->peek(source, count, 100, &messages, &test_err);
        if (status != HL_OK)
            return status;
        assert_true(messages.count <= count);
        /* Consuming only a part must leave the rest for the next round. */
        size_t part = (messages.count + 1) / 2;
        for (size_t i = 0; i < part; i++) {
            hl_origin origin = source->ops->origin(source, i);
            assert_int_equal(origin.offset, fx->consumed[origin.partition]++);
            assert_memory_equal(messages.values[i].data, &origin.offset, sizeof origin.offset);
        }
        source->ops->consume(source, part);
        count -= part;
    }
    hl_properties extra = {0};
    source->ops->save(source, &extra);
    hl_properties_free(&extra);
    for (int step = 0; step < 5 && source->ops->stock_up(source, limit);)
        step++;
    source->ops->confirm(source);
    return HL_OK;
}

static void every_message_comes_once_and_in_order_through_passing_errors(void **state)
{
    fixture *fx = *state;
    for (int batch = 0; batch < 20; batch++)
        produce_to_all(fx, 100);
    assert_ok(hl_options_set(fx->options, "max-offsets-per-trigger", "250", &test_err));
    assert_ok(hl_options_set(fx->options, "kafka.fetch.error.backoff.ms", "10", &test_err));
    open_source(fx);
    for (int batch = 0; batch < 24; batch++) {
        assert_false(fx->source->ops->state(fx->source).is_finished);
        if (batch == 5)
            rd_kafka_mock_push_request_errors(fx->cluster, FETCH_API_KEY, 2, RD_KAFKA_RESP_ERR__TRANSPORT,
                                              RD_KAFKA_RESP_ERR_NOT_LEADER_FOR_PARTITION);
        if (batch == 10)
            assert_false(rd_kafka_mock_partition_set_leader(fx->cluster, "t", 0, 2));
        assert_ok(read_batch(fx, 250));
    }
    assert_true(fx->source->ops->state(fx->source).is_finished);
}

static void a_partition_without_its_leader_holds_no_other_up_and_ends_the_run(void **state)
{
    fixture *fx = *state;
    produce_to_all(fx, 50);
    assert_ok(hl_options_set(fx->options, "kafkaConsumer.pollTimeoutMs", "2500", &test_err));
    open_source(fx);
    assert_false(rd_kafka_mock_broker_set_down(fx->cluster, 3));
    assert_ok(read_batch(fx, 90));
    assert_ok(read_batch(fx, 10));
    assert_fails(read_batch(fx, 1), HL_UNREACHABLE, "topic t, partition 2 is at offset 0 of 50");
}

static void an_error_that_will_not_pass_stops_the_run(void **state)
{
    fixture *fx = *state;
    produce_to_all(fx, 1);
    open_source(fx);
    /* The direct fetch meets it at each broker, and then librdkafka. */
    for (int i = 0; i <= PARTITIONS; i++)
        rd_kafka_mock_push_request_errors(fx->cluster, FETCH_API_KEY, 1, RD_KAFKA_RESP_ERR_INVALID_MSG);
    assert_fails(read_batch(fx, 3), HL_IO, "offset 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(every_message_comes_once_and_in_order_through_passing_errors, start_cluster,
                                        stop_cluster),
        cmocka_unit_test_setup_teardown(a_partition_without_its_leader_holds_no_other_up_and_ends_the_run,
                                        start_cluster, stop_cluster),
        cmocka_unit_test_setup_teardown(an_error_that_will_not_pass_stops_the_run, start_cluster, stop_cluster),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
