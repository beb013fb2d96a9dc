#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "demo_broker.h"
#include "stop.h"

#define NAP_US 20000

static hl_status add_topic(cli_demo_broker *broker, const char *operand, hl_error *err)
{
    const char *path = strchr(operand, '=');
    if (!path || path == operand || !path[1])
        return cli_fail(err, HL_BAD_OPTION, "'%s' is not of the form TOPIC=FILE", operand);
    char *topic = strndup(operand, (size_t)(path - operand));
    hl_status status = cli_demo_broker_add_topic(broker, topic, 1, err);
    if (status == HL_OK)
        status = cli_demo_broker_fill(broker, topic, path + 1, err);
    free(topic);
    return status;
}

static hl_status run(const cli_call *call, hl_error *err)
{
    cli_demo_broker *broker = NULL;
    hl_status status = cli_demo_broker_start(&broker, err);
    for (size_t i = 0; status == HL_OK && i < call->operands.count; i++)
        status = add_topic(broker, call->operands.items[i], err);
    if (status == HL_OK) {
        cli_stop_on_signals();
        puts(cli_demo_broker_address(broker));
        fflush(stdout);
    }
    while (status == HL_OK && !cli_stop_is_asked())
        usleep(NAP_US);
    cli_demo_broker_stop(broker);
    return status;
}

const cli_command cli_broker_command = {
    .name = "broker",
    .operands = "TOPIC=FILE...",
    .min_operands = 1,
    .max_operands = CLI_NO_LIMIT,
    .flags = "",
    .summary = "Serve the lines of files as Kafka topics, to try a job without Kafka",
    .details = "It listens on 127.0.0.1, prints its address once the topics are filled, and runs until it is stopped. "
               "Each topic has one partition of at most 4 MiB, in memory.",
    .examples = "hoodlet broker trips=trips.jsonl",
    .run = run,
};
