#ifndef HL_SERVICES_BACKLOG_H
#define HL_SERVICES_BACKLOG_H

/* A note of the partitions in which archived commits left files to clean, so that a new run need not list the whole
 * table. It is only a cache. */

#include "services/inventory.h"

/* The note that holds once the active timeline begins at `first`. The caller owns the result. */
char *hl_backlog_print(const hl_inventory *inventory, const hl_time *first);

/* Any thread. Write it before the commits go. */
HL_MUST_USE hl_status hl_backlog_write(hl_table *table, const char *note, hl_error *err);

/* Appends the partitions; all that the table has, if commits were archived that the note does not know of. */
HL_MUST_USE hl_status hl_backlog_read(hl_table *table, const hl_timeline *timeline, hl_names *out, hl_error *err);

#endif
