#ifndef HL_CLI_NUDGE_H
#define HL_CLI_NUDGE_H

/* A signal that arrives just before a blocking read, in the line editor or in stdio, does not interrupt it. So its
 * handler has the read interrupted every second, until the request has been seen. */

/* Safe in a signal handler. */
void cli_start_nudging(void);

void cli_stop_nudging(void);

#endif
