#ifndef HL_BASE_ZONE_H
#define HL_BASE_ZONE_H

/* Time zones. A zone does not change once it is open, so any thread may use it, and conversions take no lock. */

#include "base/buf.h"

/* Wherever one is borrowed, NULL stands for UTC. */
typedef struct hl_zone hl_zone;

/* An IANA name (Asia/Shanghai) or a fixed offset (UTC, Z, +08:00, GMT+8:00, UTC-0530). Anything else is HL_BAD_OPTION.
 * The caller owns *out. */
HL_MUST_USE hl_status hl_zone_open(const char *name, hl_zone **out, hl_error *err);

/* Accepts NULL. */
void hl_zone_free(hl_zone *zone);

/* How far the zone's clocks are ahead of UTC at that instant. */
int32_t hl_zone_offset_seconds(const hl_zone *zone, int64_t utc_micros);

/* As in Java: of a time that occurs twice the earlier is meant, and one that is skipped moves on by the gap. */
int64_t hl_zone_to_utc(const hl_zone *zone, int64_t local_micros);

/* Takes Z, +8, +08, +0800 or +08:00, perhaps after UTC or GMT, off the front of `text`. */
bool hl_zone_take_offset(hl_view *text, int32_t *offset_seconds);

#endif
