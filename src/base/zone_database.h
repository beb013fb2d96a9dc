#ifndef HL_BASE_ZONE_DATABASE_H
#define HL_BASE_ZONE_DATABASE_H

/* C reaches the IANA database only through the process-wide TZ, so this bridges to C++'s. */

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The zone's offset at an instant, and the instant at which it next may change. False if there is no such zone. */
bool hl_zone_database_period(const char *name, int64_t utc_seconds, int32_t *offset_seconds, int64_t *end_seconds);

#ifdef __cplusplus
}
#endif

#endif
