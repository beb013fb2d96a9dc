#ifndef HL_METADATA_COMBINE_H
#define HL_METADATA_COMBINE_H

/* How the records of one key add up. */

#include "metadata/record.h"

/* `files` holds the entries of a key's records, which lie in one buffer, oldest first. Leaves those that are not
 * deleted, by name, each with the greatest size that it has had since it last was. */
void hl_listed_files_settle(hl_listed_files *files);

/* Makes `newer` cover `older` too, unless it replaces it. Bounds that cannot be compared become null. */
void hl_column_stats_combine(const hl_column_stats *older, hl_column_stats *newer);

#endif
