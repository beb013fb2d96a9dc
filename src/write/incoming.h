#ifndef HL_WRITE_INCOMING_H
#define HL_WRITE_INCOMING_H

/* Pending rows as a source for the merge, stamped with their meta columns. */

#include "write/pending.h"

/* Whatever is asked for, it gives the columns of a file context's `carried`, with the commit time as a single value. A
 * batch may borrow from it until its next call. Borrows all its arguments; `seqno_prefix` is unique in the table,
 * or NULL for a single null in place of the sequence numbers. */
hl_record_source *hl_incoming_source_new(const hl_pending *pending, const hl_spill *spill, const hl_keying *keying,
                                         const hl_time *commit, const char *seqno_prefix);

#endif
