#ifndef HL_CLI_FLAG_LIST_H
#define HL_CLI_FLAG_LIST_H

/* A command's flags as the help, the manual page and the completions show them. */

#include "command.h"

typedef struct cli_flag_entry {
    const char *dashes;
    hl_option_info option; /* `default_value` is set only if it is worth showing. */
} cli_flag_entry;

/* Gives them in order, group by group; false past the last. `*position` starts as 0. */
bool cli_flag_next(const cli_command *command, size_t *position, cli_flag_entry *out);

#endif
