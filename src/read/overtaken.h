#ifndef HL_READ_OVERTAKEN_H
#define HL_READ_OVERTAKEN_H

/* A file group whose files are removed before a query has listed them leaves no trace: its rows would just be missing.
 */

#include "read/snapshot.h"

/* For after the listing. HL_CONFLICT if, since the snapshot was taken, cleaning has passed it or one of its commits has
 * been undone. */
HL_MUST_USE hl_status hl_snapshot_check_not_overtaken(const hl_snapshot *snapshot, hl_error *err);

#endif
