#ifndef HL_TABLE_ARCHIVE_WRITE_H
#define HL_TABLE_ARCHIVE_WRITE_H

/* Moving completed instants to the archive. Any thread may, one at a time, while the table's lock is held. */

#include "table/timeline.h"

/* Copies the instants, which stay active, into one new file, and merges older files where there are many. *bytes grows
 * by the size of what was added. */
HL_MUST_USE hl_status hl_archive_add(hl_table *table, const hl_instant *instants, size_t count, uint64_t *bytes,
                                     hl_error *err);

/* Appends the files that these instants have in the timeline's folder, oldest first. */
HL_MUST_USE hl_status hl_timeline_list_files(hl_table *table, const hl_timeline *instants, hl_entries *out,
                                             hl_error *err);

/* Removes those files, in an order that leaves readers a true timeline at every step. */
HL_MUST_USE hl_status hl_timeline_erase(hl_table *table, const hl_timeline *instants, hl_error *err);

#endif
