#ifndef HOODLET_UNSTABLE_WAITS_H
#define HOODLET_UNSTABLE_WAITS_H

/* For a process that has been told to exit: from now on, a wait for a lock or for a silent store is soon given up. Safe
 * in a signal handler. */
void hl_waits_cut_short(void);

#endif
