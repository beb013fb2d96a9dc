#ifndef HL_STREAM_PROBE_H
#define HL_STREAM_PROBE_H

/* Carries what a running job knows into its vitals, a few times a second and at each commit, and never for a record.
 * Only the coordinator calls it. Without vitals there is no probe, and every function accepts NULL. */

#include "hoodlet/ingest.h"
#include "services/services.h"
#include "stream/job.h"

typedef struct hl_probe hl_probe;

/* Borrows both; `services` may be NULL. */
hl_probe *hl_probe_new(hl_stream_job *job, hl_services *services);

/* Does nothing if the last look is recent, unless it `is_needed`. */
void hl_probe_look(hl_probe *probe, bool is_needed);

void hl_probe_note_commit(hl_probe *probe, const hl_ingest_commit *commit, uint64_t read_bytes, int64_t duration_us);

void hl_probe_note_finishing(hl_probe *probe);
void hl_probe_free(hl_probe *probe);

/* These two tell of a job before it is opened, and after it has ended. `vitals` may be NULL. */
void hl_probe_note_start(hl_vitals *vitals, const hl_options *options);
void hl_probe_note_end(hl_vitals *vitals, hl_status status, const hl_error *err);

#endif
