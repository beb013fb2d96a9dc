#include "demo_broker.h"

#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>
#include <stdlib.h>

struct cli_demo_broker {
    rd_kafka_t *host; /* A client that connects to nothing: the broker needs one to belong to. */
    rd_kafka_mock_cluster_t *cluster;
};

hl_status cli_demo_broker_start(const char *topic, int partitions, cli_demo_broker **out, hl_error *err)
{
    cli_demo_broker *broker = *out = calloc(1, sizeof *broker);
    if (!broker)
        return cli_fail(err, HL_IO, "cannot start the demo's broker: out of memory");
    char reason[256];
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    rd_kafka_conf_set_log_cb(conf, NULL);
    broker->host = rd_kafka_new(RD_KAFKA_PRODUCER, conf, reason, sizeof reason);
    if (!broker->host) {
        rd_kafka_conf_destroy(conf);
        return cli_fail(err, HL_IO, "cannot start the demo's broker: %s", reason);
    }
    broker->cluster = rd_kafka_mock_cluster_new(broker->host, 1);
    if (!broker->cluster || rd_kafka_mock_topic_create(broker->cluster, topic, partitions, 1))
        return cli_fail(err, HL_IO, "cannot start the demo's broker, which must listen on 127.0.0.1");
    return HL_OK;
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
