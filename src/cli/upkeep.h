#ifndef HL_CLI_UPKEEP_H
#define HL_CLI_UPKEEP_H

/* What the commands that run a table service share: the progress bar, the dry run's list and the summary. */

#include "command.h"
#include "hoodlet/upkeep.h"

typedef struct cli_service {
    hl_upkeep_service service;
    const char *verb;  /* compact */
    const char *doing; /* compacting */
    const char *done;  /* compacted */
    const char *unit;  /* file group */
    const char *idle;  /* The summary if there is nothing to do. */
} cli_service;

hl_status cli_run_service(const cli_call *call, const cli_service *service, hl_error *err);

#endif
