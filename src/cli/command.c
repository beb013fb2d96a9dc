#include "command.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CLI_COMMAND(name) &cli_##name##_command,
const cli_command *const cli_commands[] = {
#include "commands.def"
    NULL,
};

bool cli_command_lists(const cli_command *command, const char *word)
{
    for (const char *at = command->flags; at && *at;) {
        size_t length = strcspn(at, " ");
        if (length == strlen(word) && strncmp(at, word, length) == 0)
            return true;
        at += length + (at[length] == ' ');
    }
    return false;
}

bool cli_command_takes(const cli_command *command, const hl_option_info *option)
{
    return strcmp(option->group, "general") == 0 || cli_command_lists(command, option->group) ||
           cli_command_lists(command, option->name);
}

bool cli_is_on(const cli_call *call, const char *name)
{
    const char *value = hl_options_get(call->options, name);
    return value && strcmp(value, "true") == 0;
}

void *cli_must(void *allocation)
{
    if (!allocation)
        abort();
    return allocation;
}

void cli_error_set(hl_error *err, hl_status status, const char *format, ...)
{
    /* Built aside, because an argument may be the message being replaced. */
    hl_error fresh = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *err = fresh;
}
