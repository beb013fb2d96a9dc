#ifndef HL_STREAM_CENSUS_H
#define HL_STREAM_CENSUS_H

/* The table's files by partition, for the monitor. The writer knows the partitions that it has opened; the others are
 * listed now and then on a thread of their own, so that no commit waits for it. Only the coordinator calls it. */

#include "monitor/vitals.h"
#include "write/writer.h"

typedef struct hl_census hl_census;

/* Borrows both. */
hl_census *hl_census_new(hl_writer *writer, hl_vitals *vitals);

/* Brings the vitals up to date, soon. `has_changed` tells of a new timeline. */
void hl_census_step(hl_census *census, bool has_changed);

/* Accepts NULL. */
void hl_census_free(hl_census *census);

#endif
