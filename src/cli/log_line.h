#ifndef HL_CLI_LOG_LINE_H
#define HL_CLI_LOG_LINE_H

/* One line of standard error. */

#include <stdio.h>

#include "hoodlet/log.h"

enum {
    CLI_LOG_ERROR = HL_LOG_WARNING + 1
};

/* It borrows everything. */
typedef struct cli_log_line {
    int level;
    const char *pipeline; /* NULL unless it is about one of several. */
    const char *message;
    const char *members; /* Further ones for its JSON object; may be NULL. */
} cli_log_line;

void cli_log_print_json(const cli_log_line *line, FILE *out);

#endif
