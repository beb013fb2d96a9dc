#ifndef HL_BASE_OPTION_VALUE_H
#define HL_BASE_OPTION_VALUE_H

#include "base/buf.h"
#include "base/option_table.h"

/* Checks `value` against its option, and appends the form in which it is kept. `key` is for the message. */
HL_MUST_USE hl_status hl_option_value_check(const hl_option_spec *spec, const char *key, const char *value, hl_buf *out,
                                            hl_error *err);

/* An integer, or a quantity with a unit, as `kind` says. */
bool hl_option_value_number(hl_option_kind kind, const char *text, int64_t *out);

#endif
