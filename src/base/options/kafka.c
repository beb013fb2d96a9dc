#include "base/option_table.h"

const hl_option_spec hl_kafka_options[] = {
    {{"brokers", "kafka", "HOST:PORT,...", NULL, "kafka.bootstrap.servers bootstrap.servers kafka.metadata.broker.list",
      "Kafka brokers to ask first"}},
    {{"topic", "kafka", "TOPIC,...", NULL,
      "subscribe hoodie.streamer.source.kafka.topic hoodie.deltastreamer.source.kafka.topic", "Kafka topics"}},
    {{"kafka.", "kafka", "VALUE", NULL, NULL, "A Kafka client setting, under librdkafka's name or Java's"},
     .kind = HL_OPTION_PREFIX},
    {.info = {0}},
};
