#ifndef HL_SIM_CHECKS_H
#define HL_SIM_CHECKS_H

/* The promises. Each ends the program if it is broken. */

#include "actors.h"

/* These two are an actor's whole call. A read gives a state that the table was in while it ran. */
hl_status sim_read(sim_actor *self, const hl_options *options);
hl_status sim_verify(sim_actor *self, const hl_options *options);

/* At any time, whatever has just failed: a reader sees the last whole commit. */
void sim_check_present(void);

/* After a plain restart: that too, the retained and saved commits read as they did, `verify` finds nothing, and each
 * bad message has its dead letter. */
void sim_check_all(void);

#endif
