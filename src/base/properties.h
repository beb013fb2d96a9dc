#ifndef HL_BASE_PROPERTIES_H
#define HL_BASE_PROPERTIES_H

/* Keys and values in UTF-8, in the order they were first set, and Java's properties syntax for them. */

#include "base/buf.h"

typedef struct hl_property {
    char *key;
    char *value;
} hl_property;

typedef HL_VEC(hl_property) hl_properties;

/* Borrowed; NULL if absent. */
const char *hl_properties_get(const hl_properties *properties, const char *key);

/* Copies both. A NULL value removes the key. */
void hl_properties_set(hl_properties *properties, const char *key, const char *value);
void hl_properties_free(hl_properties *properties);

/* Adds the entries of `text` to `out`. Bytes above 127 pass through, so UTF-8 files mean what their authors saw. */
HL_MUST_USE hl_status hl_properties_parse(hl_view text, hl_properties *out, hl_error *err);

/* In ASCII, escaped as Java's Properties.store does. */
void hl_properties_print(const hl_properties *properties, hl_buf *out);

#endif
