#ifndef HL_CLI_FOLD_H
#define HL_CLI_FOLD_H

/* Folds warnings that keep coming into one line a minute. The console calls it, under its lock. */

#include <stdbool.h>

#include "log_line.h"

typedef void (*cli_line_printer)(const cli_log_line *line);

/* True if the warning has been counted, and is not to be printed. */
bool cli_fold_takes(const cli_log_line *warning, double now_s, cli_line_printer print);

/* Prints the counts whose minute is over. */
void cli_fold_release(double now_s, cli_line_printer print);

#endif
