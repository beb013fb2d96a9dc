#ifndef HL_CLI_FLAGS_H
#define HL_CLI_FLAGS_H

/* From the words of a command line to a call. */

#include "command.h"

/* The prefix option that `-X` sets. */
#define CLI_KAFKA_PREFIX "kafka."

/* An option whose name holds a dot is only a key for `-o`. One with a name of one letter takes one dash. */
bool cli_option_is_flag(const hl_option_info *option);
const char *cli_flag_dashes(const hl_option_info *option);

bool cli_flags_ask_for_help(cli_words arguments);

/* Borrows `arguments`, which follow the command's name. The caller frees `out`, even on failure. */
HL_MUST_USE hl_status cli_flags_parse(const cli_command *command, cli_words arguments, cli_call *out, hl_error *err);
void cli_call_free(cli_call *call);

/* Fills the gaps of `options` from the files of `--config`. */
HL_MUST_USE hl_status cli_load_configs(const cli_call *call, hl_options *options, hl_error *err);

#endif
