#ifndef HL_TABLE_RECORD_KEY_H
#define HL_TABLE_RECORD_KEY_H

/* Record keys, spelt as Java's key generators spell them. */

#include "columns/path.h"

typedef struct hl_key_spelling {
    hl_field_paths fields;
    bool names_fields; /* `id:1` rather than `1`. Always so with several fields. */
} hl_key_spelling;

/* Appends the row's key. False, with nothing appended, if every field of it is null or empty. */
bool hl_record_key_append(const hl_key_spelling *spelling, const hl_batch *rows, size_t row, hl_buf *out);

/* The hash from which Java's simple bucket index takes a row's bucket, over the values of `fields`. False if Java's
 * releases would disagree on it, because a value of a key that names its fields is missing or holds `:` or `,`. */
bool hl_bucket_hash(const hl_field_paths *fields, bool names_fields, const hl_batch *rows, size_t row, hl_buf *scratch,
                    uint32_t *out);

/* Java's String.hashCode of UTF-8 text. */
uint32_t hl_java_string_hash(hl_view text);

#endif
