#ifndef HL_SERVICES_HIVE_LOCATION_H
#define HL_SERVICES_HIVE_LOCATION_H

/* Locations as Hadoop spells them: URLs in which nothing is escaped. */

#include <stdbool.h>

/* A storage's location, with a scheme that Spark knows as it comes. The caller owns the result. */
char *hl_hive_location_of(const char *storage_location);

/* The path of `location` within `root`: "" if they are one place, and NULL if it lies elsewhere. One file system may go
 * by several schemes and ports. The caller owns the result. */
char *hl_hive_location_within(const char *root, const char *location);

bool hl_hive_location_is_same(const char *a, const char *b);

#endif
