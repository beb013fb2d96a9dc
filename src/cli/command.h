#ifndef HL_CLI_COMMAND_H
#define HL_CLI_COMMAND_H

/* What a command is. Each has a file of its own and a line in commands.def. */

#include <stdint.h>

#include "hoodlet/options.h"

#define CLI_PRINTF(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))
#define CLI_NO_LIMIT SIZE_MAX

typedef struct cli_words {
    const char **items;
    size_t count;
} cli_words;

/* One run's command line. */
typedef struct cli_call {
    hl_options *options;
    cli_words operands; /* As many as the command asks for. */
    cli_words tables;   /* The value of each `-t`. */
    cli_words configs;  /* And of each `--config`. */
    hl_options *given;  /* `options` without what those files added. */
} cli_call;

typedef struct cli_command {
    const char *name;
    const char *operands; /* For help. If it begins with TABLE, the option `path` may stand in for that. */
    size_t min_operands;
    size_t max_operands;
    const char *flags;    /* Groups of options, single options and `-t`, separated by spaces; `general` is implied. */
    const char *summary;  /* One short line, without a full stop. */
    const char *details;  /* A paragraph for the command's own help; may be NULL. */
    const char *examples; /* Whole command lines, separated by newlines. */
    /* A failure is printed by the caller, unless its message is empty, and decides the exit status. */
    hl_status (*run)(const cli_call *call, hl_error *err);
} cli_command;

#define CLI_COMMAND(name) extern const cli_command cli_##name##_command;
#include "commands.def"
#undef CLI_COMMAND

/* In the order of the help, ending with NULL. */
extern const cli_command *const cli_commands[];

/* Whether `word` is in the command's `flags`. */
bool cli_command_lists(const cli_command *command, const char *word);
bool cli_command_takes(const cli_command *command, const hl_option_info *option);

/* Whether the switch called `name` was turned on. */
bool cli_is_on(const cli_call *call, const char *name);

/* Returns `allocation`, or ends the process if it failed, as the library does. */
void *cli_must(void *allocation);

void cli_error_set(hl_error *err, hl_status status, const char *format, ...) CLI_PRINTF(3, 4);

/* Fills `err` and evaluates to `status`. */
#define cli_fail(err, status, ...) (cli_error_set((err), (status), __VA_ARGS__), (status))

#endif
