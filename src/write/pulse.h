#ifndef HL_WRITE_PULSE_H
#define HL_WRITE_PULSE_H

/* The files by which Java's writers know of each other: an instant's heartbeat, and the lock of the file-system
 * provider. Java judges both by their age, so a thread keeps writing ours again. Only the holder of the turn has any,
 * and they are marked by their content, so whoever gets the turn knows those that it finds to be dead. */

#include "table/timeline.h"

typedef struct hl_pulse hl_pulse;

/* Before the instant's requested file. */
HL_MUST_USE hl_status hl_heartbeat_start(hl_storage *storage, const hl_time *time, hl_pulse **out, hl_error *err);

/* Waits for a Java writer to let go of `path`; HL_CONFLICT if it does not within `patience_ms`. */
HL_MUST_USE hl_status hl_java_lock_take(hl_storage *storage, const char *path, int64_t patience_ms, hl_pulse **out,
                                        hl_error *err);

/* Leaves *pulse NULL, which it also accepts. A file that stays tells the next writer whose instant has died. */
void hl_pulse_stop(hl_pulse **pulse, bool removes_file);

typedef enum hl_beat {
    HL_BEAT_NONE,
    HL_BEAT_LIVE, /* Another engine's. */
    HL_BEAT_DEAD, /* Another engine's that has expired, or Hoodlet's. */
} hl_beat;

HL_MUST_USE hl_status hl_heartbeats_list(hl_storage *storage, hl_entries *out, hl_error *err);
hl_beat hl_heartbeats_judge(const hl_entries *beats, const hl_time *time, int64_t now_ms);

/* Removes the dead ones whose instants are not pending. */
HL_MUST_USE hl_status hl_heartbeats_sweep(hl_storage *storage, const hl_entries *beats, const hl_timeline *timeline,
                                          int64_t now_ms, hl_error *err);

#endif
