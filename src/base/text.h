#ifndef HL_BASE_TEXT_H
#define HL_BASE_TEXT_H

/* C strings and lists of them. Whatever is returned as `char *`, the caller owns. */

#include "base/buf.h"

/* NULL gives NULL. */
char *hl_text_copy(const char *text);
__attribute__((returns_nonnull)) char *hl_text_of_view(hl_view view);
__attribute__((returns_nonnull)) char *hl_format(const char *format, ...) HL_PRINTF(1, 2);

/* Joins with a slash; either side may be empty, as an unpartitioned table's partition path is. */
__attribute__((returns_nonnull)) char *hl_path_join(const char *dir, const char *name);

bool hl_text_starts_with(const char *text, const char *prefix);
bool hl_text_ends_with(const char *text, const char *suffix);
hl_view hl_view_trim(hl_view view);

/* The whole view as a decimal integer with an optional sign; false if it is anything else or too large. */
bool hl_parse_int64(hl_view text, int64_t *out);

/* Owns its strings. */
typedef HL_VEC(char *) hl_names;

void hl_names_add(hl_names *names, const char *name);
bool hl_names_contain(const hl_names *names, const char *name);
void hl_names_sort(hl_names *names);
void hl_names_free(hl_names *names);

/* Appends the trimmed, non-empty pieces of `text`, which may be NULL. */
void hl_names_split(const char *text, char separator, hl_names *out);
__attribute__((returns_nonnull)) char *hl_names_join(const hl_names *names, const char *separator);

#endif
