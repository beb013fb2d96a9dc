#ifndef HL_CLI_HELP_H
#define HL_CLI_HELP_H

#include <stdio.h>

#include "command.h"

void cli_help_program(FILE *out);
void cli_help_command(const cli_command *command, FILE *out);

#endif
