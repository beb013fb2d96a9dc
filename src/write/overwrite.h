#ifndef HL_WRITE_OVERWRITE_H
#define HL_WRITE_OVERWRITE_H

/* Starting a table afresh, as Spark's overwrite mode does. */

#include "storage/storage.h"

/* For a folder that is no table: HL_BAD_OPTION unless it is empty, since overwriting would delete what it holds. */
HL_MUST_USE hl_status hl_overwrite_check_empty(hl_storage *storage, hl_error *err);

/* Removes all of a table but our lock. If it is interrupted, what is left is still a table, for the next try. */
HL_MUST_USE hl_status hl_overwrite_erase(hl_storage *storage, hl_error *err);

#endif
