#ifndef HL_FORMAT_PARQUET_DICTIONARY_H
#define HL_FORMAT_PARQUET_DICTIONARY_H

/* The distinct values of a column chunk. */

#include "base/short_text.h"
#include "format/parquet/plain.h"
#include "format/parquet/runs.h"

/* A zeroed one is empty. */
typedef struct hl_dictionary {
    hl_buf plain; /* The content of the dictionary page. */
    size_t count;
    /* Unless the values are numbers: each with its size, or the hash of a long one; and where it ends in `plain`. */
    HL_VEC(hl_short_text) texts;
    HL_VEC(uint32_t) ends;
    uint16_t *slots; /* An entry's index plus one. */
    unsigned slot_bits;
} hl_dictionary;

/* Appends the values' indices, and returns for how many: it stops at one that would take it past `byte_limit`, or
 * past what 16 bits can count. */
size_t hl_dictionary_encode(hl_dictionary *dictionary, const hl_values *values, size_t byte_limit, hl_runs *indices);

/* Appends the values in plain encoding. */
void hl_dictionary_decode(const hl_dictionary *dictionary, const hl_runs *indices, size_t width, hl_buf *out);

size_t hl_dictionary_memory(const hl_dictionary *dictionary);

/* Leaves it zeroed. */
void hl_dictionary_free(hl_dictionary *dictionary);

#endif
