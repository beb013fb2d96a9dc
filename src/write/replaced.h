#ifndef HL_WRITE_REPLACED_H
#define HL_WRITE_REPLACED_H

/* The file groups that an overwrite or a partition delete takes out of the table. */

#include "write/state.h"

/* HL_CONFLICT if a pending service needs one of them. */
HL_MUST_USE hl_status hl_replaced_add_to_commit(hl_writer *writer, json_t *metadata, hl_error *err);

#endif
