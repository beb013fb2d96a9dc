#ifndef HL_TABLE_CUT_TIMES_H
#define HL_TABLE_CUT_TIMES_H

#include "table/timeline.h"

/* In the older layout, Hudi 1.x gives a log to the slice in which its base commit ended, going by the completed file's
 * time. Cut to seconds, that of a quick commit lies before the commit began, and Java would lose the slice's logs.
 * Where that is so, this waits before the instant completes. */
void hl_outlast_start_second(const hl_table *table, hl_clock *clock, const hl_instant *instant);

#endif
