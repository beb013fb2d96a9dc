#ifndef HL_CLI_SQL_SCRIPT_H
#define HL_CLI_SQL_SCRIPT_H

/* Lines of SQL and dot commands, from wherever they come, run as soon as each statement is whole. */

#include <signal.h>

#include "command.h"
#include "hoodlet/sql.h"

typedef struct cli_script {
    hl_sql *sql; /* These two are borrowed. */
    const hl_options *options;
    char *pending; /* What has been read of a statement that lacks its semicolon; NULL if nothing. */
    size_t pending_size;
    size_t pending_line; /* Where that statement starts; after a failure, where the failed one did. */
    size_t lines_read;
    bool has_printed;
    bool has_quit;
} cli_script;

/* The signal that cancelled the script, or 0. While it is set, no statement starts. */
extern volatile sig_atomic_t cli_script_signal;

/* Runs what `line`, with its line break, completes. After a failure nothing is pending. */
HL_MUST_USE hl_status cli_script_feed(cli_script *script, const char *line, hl_error *err);

/* Runs a last statement that has no semicolon. */
HL_MUST_USE hl_status cli_script_finish(cli_script *script, hl_error *err);
void cli_script_drop_pending(cli_script *script);

/* Feeds it from the terminal, with line editing and history, until the user leaves. Failures are printed. */
void cli_script_run_shell(cli_script *script);

#endif
