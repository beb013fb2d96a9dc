#ifndef HL_CLI_CONSOLE_H
#define HL_CLI_CONSOLE_H

/* Standard error: messages, and below them one live line. Any thread may call these. Control characters are escaped,
 * so arguments may hold users' text. */

#include "command.h"
#include "hoodlet/log.h"

/* Becomes the library's log handler. */
void cli_console_start(void);
void cli_console_show_from(hl_log_level lowest);

/* The value of `--log-format`; NULL changes nothing. */
void cli_console_set_format(const char *format);

/* For commands that run for days: from now on, warnings that keep coming are counted instead of printed. */
void cli_console_fold_warnings(void);

/* Prints the counts that are due, or with `is_last` all of them. */
void cli_console_unfold(bool is_last);

/* Each prints one line. Notes are left out under `--quiet`. */
void cli_note(const char *format, ...) CLI_PRINTF(1, 2);
void cli_warn(const char *format, ...) CLI_PRINTF(1, 2);
void cli_report_error(const hl_error *err);

/* A note whose line of JSON also has `members`, such as "lag":5,"files":2. */
void cli_note_with(const char *members, const char *format, ...) CLI_PRINTF(2, 3);

/* Whether there is a live line: on a terminal, and neither under `--quiet` nor with JSON. Without one, the next three
 * do nothing. */
bool cli_status_is_live(void);

/* These replace the live line, at most ten times a second, so they may be called often. */
void cli_status(const char *format, ...) CLI_PRINTF(1, 2);
void cli_progress(double fraction_done, const char *format, ...) CLI_PRINTF(2, 3);

/* Call it before printing to standard output, which may be the same terminal. */
void cli_status_clear(void);

#endif
