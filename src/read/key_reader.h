#ifndef HL_READ_KEY_READER_H
#define HL_READ_KEY_READER_H

/* Reads what settling needs from any source, decoding no other column. */

#include "read/delete_flags.h"
#include "read/source.h"
#include "table/record_key.h"

/* It must not move once it is set up. A zeroed one is safe to free. */
typedef struct hl_key_reader {
    hl_field projection;
    hl_key_spelling spelling; /* Without fields if keys are stored, in the projection's first column. */
    hl_field_paths ordering_fields;
    hl_delete_flags delete_flags;

    hl_batch rows;
    HL_VEC(hl_key_hash) hashes;
    hl_column ordering;
    hl_buf kinds;
    hl_buf key;
} hl_key_reader;

/* Borrows `config`. `stored` is the table's schema with the meta columns. */
HL_MUST_USE hl_status hl_key_reader_init(hl_key_reader *reader, const hl_table_config *config, const hl_field *stored,
                                         hl_error *err);

/* The keys of `source` from record `first` on, which is 0 or where the last run ended. */
HL_MUST_USE hl_status hl_key_reader_next(hl_key_reader *reader, hl_record_source *source, size_t first, hl_key_run *out,
                                         hl_error *err);

void hl_key_reader_free(hl_key_reader *reader);

#endif
