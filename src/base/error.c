#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void append(hl_error *err, const char *text)
{
    size_t used = strlen(err->message);
    size_t length = strnlen(text, sizeof err->message - used - 1);
    memcpy(err->message + used, text, length);
    err->message[used + length] = '\0';
}

void hl_error_set(hl_error *err, hl_status status, const char *format, ...)
{
    /* Built aside, because an argument may be the message being replaced. */
    hl_error fresh = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *err = fresh;
}

hl_status hl_fail_errno(hl_error *err, const char *format, ...)
{
    int cause = errno;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    append(err, ": ");
    append(err, strerror(cause));
    err->status = HL_IO;
    if (cause == ENOENT || cause == ENOTDIR)
        err->status = HL_NOT_FOUND;
    else if (cause == EEXIST)
        err->status = HL_EXISTS;
    return err->status;
}

void hl_error_add_context(hl_error *err, const char *format, ...)
{
    hl_error wider = {.status = err->status};
    va_list arguments;
    va_start(arguments, format);
    /* At most half, so that a long path cannot push the cause out. */
    (void)vsnprintf(wider.message, sizeof wider.message / 2, format, arguments);
    va_end(arguments);
    append(&wider, ": ");
    append(&wider, err->message);
    *err = wider;
}

void hl_assertion_failed(const char *condition, const char *file, int line)
{
    (void)fprintf(stderr, "hoodlet: internal error at %s:%d: %s\n", file, line, condition);
    abort();
}
