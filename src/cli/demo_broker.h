#ifndef HL_CLI_DEMO_BROKER_H
#define HL_CLI_DEMO_BROKER_H

/* librdkafka's own Kafka broker, in this process and on the loopback interface. */

#include "command.h"

typedef struct cli_demo_broker cli_demo_broker;

/* The caller stops *out, even on failure. */
HL_MUST_USE hl_status cli_demo_broker_start(cli_demo_broker **out, hl_error *err);

HL_MUST_USE hl_status cli_demo_broker_add_topic(cli_demo_broker *broker, const char *topic, int partitions,
                                                hl_error *err);

/* Makes each line of a file a message in the first partition of `topic`. */
HL_MUST_USE hl_status cli_demo_broker_fill(cli_demo_broker *broker, const char *topic, const char *path, hl_error *err);

const char *cli_demo_broker_address(const cli_demo_broker *broker);

/* Accepts NULL. */
void cli_demo_broker_stop(cli_demo_broker *broker);

#endif
