#ifndef HL_CLI_STOP_H
#define HL_CLI_STOP_H

/* Stopping in good order. A command that does not ask for it is simply ended by the signal, which tables survive. */

#include <stdbool.h>

/* From now on SIGINT and SIGTERM only ask for a stop. A second SIGINT, as from an impatient Ctrl-C, ends the run. */
void cli_stop_on_signals(void);

/* Any thread. */
bool cli_stop_is_asked(void);

/* The signal that asked, or 0. */
int cli_stop_signal(void);

#endif
