#ifndef HL_TESTS_BYTES_H
#define HL_TESTS_BYTES_H

/* Writing bytes and JSON legibly in tests, and damaging them. */

#include "base/buf.h"
#include "base/random.h"

/* Appends bytes given as pairs of hex digits, and text between single quotes: "02 0e 'TXN-002'". */
void append_spelt(hl_buf *out, const char *spelling);

/* Checks the bytes in a buffer against a spelling, and empties it for the next use. */
void assert_spelt(hl_buf *got, const char *spelling);

/* `text` with double quotes for its single ones. Borrowed until the next call. */
hl_view requoted(const char *text);

/* `valid` with a few bytes changed, or cut short. The memory is of exactly that size, so that the sanitizer sees any
 * read past it. The caller frees it. */
hl_buf damaged_copy(hl_view valid, hl_random *random);

#endif
