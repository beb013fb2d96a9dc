#ifndef HL_BASE_VARIABLES_H
#define HL_BASE_VARIABLES_H

/* Environment variables in the values of a settings file. */

#include "base/buf.h"

/* Appends `text` with the variable's value in place of each ${NAME} in capitals, ${env:name} as Kafka spells it, and
 * ${env.name} as Hadoop does. One more $ in front keeps such a reference as text. HL_BAD_OPTION if one is not set. */
HL_MUST_USE hl_status hl_variables_expand(const char *text, hl_buf *out, bool *has_variables, hl_error *err);

#endif
