#ifndef HL_WRITE_TAKEOVER_H
#define HL_WRITE_TAKEOVER_H

/* A table does not record everything about how its keys, partitions and buckets were worked out, and one entity spelt
 * in two ways becomes two rows. So before writing to a table, we work them out for some stored rows and compare. */

#include "write/data_file.h"
#include "write/keying.h"

/* Sets `keying->key.names_fields` as the stored keys have it. Any other disagreement is HL_BAD_OPTION, showing both. */
HL_MUST_USE hl_status hl_takeover_check(const hl_file_context *files, hl_keying *keying, hl_error *err);

#endif
