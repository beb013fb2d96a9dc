#ifndef HL_BASE_WAITS_H
#define HL_BASE_WAITS_H

/* Waits that may be long, and that end once the process is to exit. Any thread. */

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "hoodlet/unstable/waits.h"

bool hl_waits_are_cut_short(void);

/* Sleeps, unless waits are or come to be cut short. */
void hl_wait_ms(int64_t duration_ms);

/* Between two tries for a lock that has been wanted since `start_us`. Once waits are cut short, a commit's usual wait
 * still gets its time; after that it is HL_CANCELLED, and the reason that `err` holds is kept. */
HL_MUST_USE hl_status hl_wait_for_lock(int64_t start_us, int64_t pause_ms, hl_error *err);

#endif
