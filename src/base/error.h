#ifndef HL_BASE_ERROR_H
#define HL_BASE_ERROR_H

#include "hoodlet/error.h"

#define HL_PRINTF(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))

void hl_error_set(hl_error *err, hl_status status, const char *format, ...) HL_PRINTF(3, 4);

/* Fills `err` and evaluates to `status`. A macro, so that analysers can see that the result is not HL_OK. */
#define hl_fail(err, status, ...) (hl_error_set((err), (status), __VA_ARGS__), (status))

/* As hl_fail, ending with the reason in `errno`. Gives HL_NOT_FOUND, HL_EXISTS or HL_IO. */
hl_status hl_fail_errno(hl_error *err, const char *format, ...) HL_PRINTF(2, 3);

/* Puts "<context>: " in front of the message. */
void hl_error_add_context(hl_error *err, const char *format, ...) HL_PRINTF(2, 3);

__attribute__((noreturn)) void hl_assertion_failed(const char *condition, const char *file, int line);

/* For broken invariants, never for bad input. Stays on in release builds. */
#define HL_ASSERT(condition) \
    (__builtin_expect(!!(condition), 1) ? (void)0 : hl_assertion_failed(#condition, __FILE__, __LINE__))

#endif
