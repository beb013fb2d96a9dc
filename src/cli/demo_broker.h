#ifndef HL_CLI_DEMO_BROKER_H
#define HL_CLI_DEMO_BROKER_H

/* librdkafka's own Kafka broker, in this process and on the loopback interface, with one topic. */

#include "command.h"

typedef struct cli_demo_broker cli_demo_broker;

/* The caller stops *out, even on failure. */
HL_MUST_USE hl_status cli_demo_broker_start(const char *topic, int partitions, cli_demo_broker **out, hl_error *err);

const char *cli_demo_broker_address(const cli_demo_broker *broker);

/* Accepts NULL. */
void cli_demo_broker_stop(cli_demo_broker *broker);

#endif
