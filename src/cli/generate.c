#include "hoodlet/unstable/generate.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "command.h"

static hl_status print_lines(void *context, const char *lines, size_t size, hl_error *err)
{
    (void)context;
    if (fwrite(lines, 1, size, stdout) == size && fflush(stdout) == 0)
        return HL_OK;
    hl_status status = errno == EPIPE ? HL_CANCELLED : HL_IO;
    return cli_fail(err, status, "cannot write to standard output: %s", strerror(errno));
}

static hl_status run(const cli_call *call, hl_error *err)
{
    return hl_generate(call->operands.items[0], call->options, print_lines, NULL, err);
}

const cli_command cli_generate_command = {
    .name = "generate",
    .operands = "trips|orders|dns",
    .min_operands = 1,
    .max_operands = 1,
    .flags = "generate format delimiter kafka",
    .summary = "Make sample messages, as lines or in a Kafka topic",
    .details = "Trips are flat JSON with the key uuid; orders are nested JSON with the key order_id; both are ordered "
               "by ts. DNS lookups are nine fields between bars, of which the first is the key. "
               "With --format, trips come as delimited or avro too, and orders as avro.",
    .examples = "hoodlet generate trips -n 3\n"
                "hoodlet generate trips -n 1000000 --keys 250000 --brokers localhost:9092 --topic trips",
    .run = run,
};
