#ifndef HL_CLI_HELP_H
#define HL_CLI_HELP_H

#include <stdio.h>

#include "command.h"

#define CLI_PURPOSE "streams Kafka into Apache Hudi tables, looks after them and answers SQL on them"
#define CLI_EXIT_STATUSES "0 done, 1 failed, 2 wrong usage or settings, 75 a service was unreachable"

void cli_help_program(FILE *out);
void cli_help_command(const cli_command *command, FILE *out);

#endif
