#include "demo_broker.h"

#include <errno.h>
#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A partition drops its oldest messages past 5 MiB, counting what Kafka's format adds to each. */
#define MOST_BYTES (4 << 20)
#define BYTES_AROUND_MESSAGE 16

struct cli_demo_broker {
    rd_kafka_t *host; /* The broker needs a client to belong to. */
    rd_kafka_mock_cluster_t *cluster;
    rd_kafka_resp_err_t send_failure;
};

static void note_delivery(rd_kafka_t *host, const rd_kafka_message_t *message, void *broker)
{
    (void)host;
    if (message->err)
        ((cli_demo_broker *)broker)->send_failure = message->err;
}

hl_status cli_demo_broker_start(cli_demo_broker **out, hl_error *err)
{
    cli_demo_broker *broker = *out = calloc(1, sizeof *broker);
    if (!broker)
        return cli_fail(err, HL_IO, "cannot start the demo's broker: out of memory");
    char reason[256];
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    rd_kafka_conf_set_log_cb(conf, NULL);
    rd_kafka_conf_set_opaque(conf, broker);
    rd_kafka_conf_set_dr_msg_cb(conf, note_delivery);
    rd_kafka_conf_set(conf, "queue.buffering.max.messages", "0", NULL, 0);
    rd_kafka_conf_set(conf, "max.in.flight", "1", NULL, 0);
    broker->host = rd_kafka_new(RD_KAFKA_PRODUCER, conf, reason, sizeof reason);
    if (!broker->host) {
        rd_kafka_conf_destroy(conf);
        return cli_fail(err, HL_IO, "cannot start the demo's broker: %s", reason);
    }
    broker->cluster = rd_kafka_mock_cluster_new(broker->host, 1);
    if (!broker->cluster)
        return cli_fail(err, HL_IO, "cannot start the demo's broker, which must listen on 127.0.0.1");
    return HL_OK;
}

hl_status cli_demo_broker_add_topic(cli_demo_broker *broker, const char *topic, int partitions, hl_error *err)
{
    rd_kafka_resp_err_t failure = rd_kafka_mock_topic_create(broker->cluster, topic, partitions, 1);
    return failure ? cli_fail(err, HL_BAD_OPTION, "cannot make the topic %s: %s", topic, rd_kafka_err2str(failure))
                   : HL_OK;
}

hl_status cli_demo_broker_fill(cli_demo_broker *broker, const char *topic, const char *path, hl_error *err)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return cli_fail(err, HL_IO, "cannot open %s: %s", path, strerror(errno));
    rd_kafka_brokers_add(broker->host, cli_demo_broker_address(broker));
    char *line = NULL;
    size_t capacity = 0;
    size_t bytes = 0;
    for (ssize_t size; !broker->send_failure && bytes <= MOST_BYTES && (size = getline(&line, &capacity, file)) > 0;) {
        size -= line[size - 1] == '\n';
        size -= size && line[size - 1] == '\r';
        bytes += (size_t)size + BYTES_AROUND_MESSAGE;
        broker->send_failure = rd_kafka_producev(broker->host, RD_KAFKA_V_TOPIC(topic), RD_KAFKA_V_PARTITION(0),
                                                 RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY),
                                                 RD_KAFKA_V_VALUE(line, (size_t)size), RD_KAFKA_V_END);
    }
    hl_status status = ferror(file) ? cli_fail(err, HL_IO, "cannot read %s: %s", path, strerror(errno)) : HL_OK;
    free(line);
    fclose(file);
    rd_kafka_flush(broker->host, -1);
    if (bytes > MOST_BYTES)
        return cli_fail(err, HL_BAD_INPUT, "%s is too large for this broker, whose topics hold 4 MiB", path);
    if (broker->send_failure)
        return cli_fail(err, HL_IO, "cannot send %s: %s", path, rd_kafka_err2str(broker->send_failure));
    return status;
}

const char *cli_demo_broker_address(const cli_demo_broker *broker)
{
    return rd_kafka_mock_cluster_bootstraps(broker->cluster);
}

void cli_demo_broker_stop(cli_demo_broker *broker)
{
    if (!broker)
        return;
    if (broker->cluster)
        rd_kafka_mock_cluster_destroy(broker->cluster);
    if (broker->host)
        rd_kafka_destroy(broker->host);
    free(broker);
}
