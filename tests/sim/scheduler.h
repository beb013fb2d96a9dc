#ifndef HL_SIM_SCHEDULER_H
#define HL_SIM_SCHEDULER_H

/* Real threads, of which one runs at a time. Time passes only as they say, and leaps ahead when all of them wait. */

#include <pthread.h>

#include "process.h"

#define SIM_FOREVER INT64_MAX

/* That of the calling thread; NULL on the main one. */
sim_process *sim_current_process(void);

pthread_t sim_thread_start(sim_process *process, void *(*run)(void *), void *argument);
void sim_thread_join(pthread_t id);

/* Lets other threads run until `sim_wake` names the channel, or the time comes. Returns whether it was woken. */
bool sim_wait(const void *channel, int64_t until_us);
void sim_wake(const void *channel);
void sim_sleep_us(int64_t duration_us);

/* Marks every process with a thread as dead. */
void sim_kill_all(void);

/* Stops the calling process where it is, as abort does. Its memory is never freed. */
__attribute__((noreturn)) void sim_abort_process(void);

#endif
