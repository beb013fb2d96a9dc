#include "stream/kafka/producer.h"

#include "base/clock.h"
#include "stream/kafka/client.h"
#include "stream/kafka/settings.h"

#define POLL_PERIOD_US 10000

struct hl_kafka_producer {
    hl_kafka_client *client;
    rd_kafka_topic_t *topic;
    rd_kafka_resp_err_t first_failure;
    int64_t next_poll_us;
};

static void on_delivery(rd_kafka_t *handle, const rd_kafka_message_t *message, void *opaque)
{
    (void)handle;
    (void)opaque;
    hl_kafka_producer *producer = message->_private;
    if (!producer->first_failure)
        producer->first_failure = message->err;
}

static void ask_for_delivery_reports(rd_kafka_conf_t *conf, void *context)
{
    (void)context;
    rd_kafka_conf_set_dr_msg_cb(conf, on_delivery);
}

hl_status hl_kafka_producer_open(const hl_options *options, hl_kafka_producer **out, hl_error *err)
{
    static const hl_kafka_setting own[] = {
        {"enable.idempotence", "true"},
        {"partitioner", "murmur2_random"}, /* As Java's producer, so that both send a key to the same partition. */
        {"delivery.report.only.error", "true"},
        {"message.timeout.ms", "30000"},
        {"topic.metadata.propagation.max.ms", "2000"},
        {NULL},
    };
    static const hl_kafka_role role = {RD_KAFKA_PRODUCER, own, ask_for_delivery_reports};
    const char *topic = hl_options_get(options, "topic");
    *out = NULL;
    if (!topic || !*topic || strchr(topic, ','))
        return hl_fail(err, HL_BAD_OPTION, "sending to Kafka needs --topic with one topic");

    hl_kafka_producer *producer = hl_new(hl_kafka_producer);
    hl_properties settings = {0};
    hl_status status = hl_kafka_settings_read(options, &settings, err);
    if (status == HL_OK)
        status = hl_kafka_client_new(&settings, &role, &producer->client, err);
    if (status == HL_OK)
        status = hl_kafka_client_connect(producer->client, err);
    if (status == HL_OK) {
        producer->topic = rd_kafka_topic_new(hl_kafka_handle(producer->client), topic, NULL);
        if (!producer->topic)
            status = hl_kafka_fail(producer->client, rd_kafka_last_error(), err, "cannot use topic %s", topic);
    }
    if (status == HL_OK)
        *out = producer;
    else
        hl_kafka_producer_free(producer);
    hl_properties_free(&settings);
    return status;
}

static hl_status check(hl_kafka_producer *producer, hl_error *err)
{
    rd_kafka_resp_err_t code = producer->first_failure;
    const char *topic = rd_kafka_topic_name(producer->topic);
    if (code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART || code == RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC)
        return hl_fail(err, HL_NOT_FOUND, "topic %s does not exist, and the brokers do not create topics", topic);
    return code ? hl_kafka_fail(producer->client, code, err, "cannot send to topic %s", topic) : HL_OK;
}

hl_status hl_kafka_producer_send(hl_kafka_producer *producer, hl_view key, hl_view value, hl_error *err)
{
    rd_kafka_t *handle = hl_kafka_handle(producer->client);
    while (!producer->first_failure &&
           rd_kafka_produce(producer->topic, RD_KAFKA_PARTITION_UA, RD_KAFKA_MSG_F_COPY, (void *)value.data, value.size,
                            key.data, key.size, producer) != 0) {
        if (rd_kafka_last_error() == RD_KAFKA_RESP_ERR__QUEUE_FULL)
            rd_kafka_poll(handle, 5);
        else
            producer->first_failure = rd_kafka_last_error();
    }
    int64_t now_us = hl_monotonic_us();
    if (now_us >= producer->next_poll_us) {
        rd_kafka_poll(handle, 0);
        producer->next_poll_us = now_us + POLL_PERIOD_US;
    }
    return check(producer, err);
}

hl_status hl_kafka_producer_finish(hl_kafka_producer *producer, hl_error *err)
{
    /* Every message is confirmed or fails within message.timeout.ms. */
    while (!producer->first_failure && rd_kafka_flush(hl_kafka_handle(producer->client), 100) != 0)
        continue;
    return check(producer, err);
}

void hl_kafka_producer_free(hl_kafka_producer *producer)
{
    if (!producer)
        return;
    if (producer->topic)
        rd_kafka_topic_destroy(producer->topic);
    hl_kafka_client_free(producer->client);
    free(producer);
}
