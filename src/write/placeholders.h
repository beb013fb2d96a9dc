#ifndef HL_WRITE_PLACEHOLDERS_H
#define HL_WRITE_PLACEHOLDERS_H

/* Debezium's placeholder stands for a stored value, which the merge finds only in the row's own file group. */

#include "write/key_rules.h"

/* Rejects the row if it would be stored with a placeholder in it, and says whether it did. */
HL_MUST_USE hl_status hl_reject_unfillable(hl_index *index, const hl_batch *rows, const hl_routed_row *row,
                                           const hl_reject_handler *handler, bool *is_rejected, hl_error *err);

#endif
