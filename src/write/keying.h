#ifndef HL_WRITE_KEYING_H
#define HL_WRITE_KEYING_H

/* The table's key, ordering and partition settings, bound to the columns of a schema. */

#include "read/delete_flags.h"
#include "table/record_key.h"
#include "write/partition_path.h"
#include "write/settings.h"

/* It does not change while rows are being prepared. A zeroed one is safe to free. */
typedef struct hl_keying {
    const hl_field *schema;
    const hl_write_settings *settings;
    hl_key_spelling key; /* Without fields if keys are generated. */
    hl_field_paths ordering;
    hl_field ordering_schema; /* Those fields side by side, as delete blocks want them. */
    hl_field_paths bucket_fields;
    hl_partition_spelling partition;
    hl_delete_flags delete_flags;
} hl_keying;

/* Borrows all but `options`. Free `out` on failure too. */
HL_MUST_USE hl_status hl_keying_bind(const hl_table_config *config, const hl_options *options,
                                     const hl_write_settings *settings, bool names_lone_key_field,
                                     const hl_field *schema, hl_keying *out, hl_error *err);

/* The top-level string column that is the record key as it stands, or -1. Such keys are never copied. */
ptrdiff_t hl_keying_key_column(const hl_keying *keying);

void hl_keying_free(hl_keying *keying);

#endif
