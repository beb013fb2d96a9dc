/* Reads a topic and drops every message: the speed that no ingestion through librdkafka can pass. */
#include <librdkafka/rdkafka.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BATCH_MESSAGES = 1000,
    TIMEOUT_MS = 30000,
};

static const char *const SETTINGS[][2] = {
    {"group.id", "consume-only"},
    {"enable.auto.commit", "false"},
    {"enable.auto.offset.store", "false"},
    {"check.crcs", "true"},
    {"fetch.max.bytes", "1048576"},
    {"max.partition.fetch.bytes", "1048576"},
    {"queued.max.messages.kbytes", "8192"},
    {"fetch.queue.backoff.ms", "1"},
    {"fetch.wait.max.ms", "10"},
};

static _Noreturn void fail(const char *step, const char *reason)
{
    fprintf(stderr, "bench_consume: %s: %s\n", step, reason);
    exit(EXIT_FAILURE);
}

static void check(const char *step, rd_kafka_resp_err_t code)
{
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
        fail(step, rd_kafka_err2str(code));
}

static void set(rd_kafka_conf_t *conf, const char *key, const char *value)
{
    char reason[256];
    if (rd_kafka_conf_set(conf, key, value, reason, sizeof reason) != RD_KAFKA_CONF_OK)
        fail(key, reason);
}

static rd_kafka_t *open_consumer(const char *brokers)
{
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    set(conf, "bootstrap.servers", brokers);
    for (size_t i = 0; i < sizeof SETTINGS / sizeof SETTINGS[0]; i++)
        set(conf, SETTINGS[i][0], SETTINGS[i][1]);

    char reason[256];
    rd_kafka_t *consumer = rd_kafka_new(RD_KAFKA_CONSUMER, conf, reason, sizeof reason);
    if (consumer == NULL)
        fail("creating the consumer", reason);
    return consumer;
}

static void assign_all_partitions(rd_kafka_t *consumer, const char *name)
{
    rd_kafka_topic_t *topic = rd_kafka_topic_new(consumer, name, NULL);
    if (topic == NULL)
        fail(name, rd_kafka_err2str(rd_kafka_last_error()));
    const struct rd_kafka_metadata *metadata = NULL;
    check(name, rd_kafka_metadata(consumer, 0, topic, &metadata, TIMEOUT_MS));
    check(name, metadata->topics[0].err);

    rd_kafka_topic_partition_list_t *partitions = rd_kafka_topic_partition_list_new(0);
    for (int i = 0; i < metadata->topics[0].partition_cnt; i++)
        rd_kafka_topic_partition_list_add(partitions, name, i)->offset = 0;
    check("assigning partitions", rd_kafka_assign(consumer, partitions));

    rd_kafka_topic_partition_list_destroy(partitions);
    rd_kafka_metadata_destroy(metadata);
    rd_kafka_topic_destroy(topic);
}

static void drop_messages(rd_kafka_t *consumer, size_t remaining)
{
    rd_kafka_queue_t *queue = rd_kafka_queue_get_consumer(consumer);
    rd_kafka_message_t *batch[BATCH_MESSAGES];
    while (remaining > 0) {
        size_t wanted = remaining < BATCH_MESSAGES ? remaining : BATCH_MESSAGES;
        ssize_t count = rd_kafka_consume_batch_queue(queue, TIMEOUT_MS, batch, wanted);
        if (count <= 0)
            fail("consuming", "the topic gave fewer messages than asked for");
        for (ssize_t i = 0; i < count; i++) {
            check("consuming", batch[i]->err);
            rd_kafka_message_destroy(batch[i]);
        }
        remaining -= (size_t)count;
    }
    rd_kafka_queue_destroy(queue);
}

int main(int argc, char **argv)
{
    char *end = NULL;
    size_t messages = argc == 4 ? strtoul(argv[3], &end, 10) : 0;
    if (messages == 0 || *end != '\0')
        fail("usage", "bench_consume BROKERS TOPIC MESSAGES");

    rd_kafka_t *consumer = open_consumer(argv[1]);
    assign_all_partitions(consumer, argv[2]);
    drop_messages(consumer, messages);
    rd_kafka_destroy_flags(consumer, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
    return EXIT_SUCCESS;
}
