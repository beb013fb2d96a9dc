#ifndef HL_METADATA_ENCODE_H
#define HL_METADATA_ENCODE_H

/* Records of the metadata table as the releases of one table version write them. */

#include "metadata/record.h"
#include "table/config.h"

/* Files hold records with the meta columns, and commits name the schema without. The caller owns the result. */
char *hl_metadata_schema(const hl_dialect *dialect, bool has_meta_columns);

/* Appends a bare record, with the meta columns. As in Java, the key is left to the HFile. */
void hl_metadata_encode(const hl_dialect *dialect, const hl_metadata_record *record, hl_buf *out);

/* Borrows both strings. */
hl_record_location hl_record_location_of(const char *partition, const char *file_id, int64_t instant_ms);

#endif
