#ifndef HL_SIM_SEAMS_H
#define HL_SIM_SEAMS_H

/* What the linker's --wrap replaces; CMakeLists.txt takes the list from here. `__real_NAME` is the original. */

#include <pthread.h>
#include <stdio.h>

#include "base/random.h"
#include "services/clean_policy.h"
#include "stream/source.h"

#define SEAM(name) __typeof__(name) __real_##name, __wrap_##name

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses the names. */
SEAM(hl_storage_open);
SEAM(hl_kafka_source_open);
SEAM(hl_clean_boundary);
SEAM(hl_system_clock);
SEAM(hl_monotonic_us);
SEAM(hl_sleep_ms);
SEAM(hl_uuid_new);
SEAM(hl_assertion_failed);
SEAM(pthread_create);
SEAM(pthread_join);
SEAM(pthread_mutex_lock);
SEAM(pthread_mutex_unlock);
SEAM(pthread_cond_wait);
SEAM(pthread_cond_clockwait);
SEAM(pthread_cond_signal);
SEAM(pthread_cond_broadcast);
SEAM(malloc);
SEAM(calloc);
SEAM(reallocarray);
SEAM(vasprintf);
/* NOLINTEND(bugprone-reserved-identifier) */

/* Brackets the simulation's own work on a process's thread, whose allocations are neither counted nor failed. */
void sim_shelter(bool is_entered);

/* Once every process has ended. It fails if one that was not aborted has left a lock. */
void sim_storage_forget_locks(void);

#endif
