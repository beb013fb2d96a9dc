#ifndef HL_BASE_LOG_H
#define HL_BASE_LOG_H

#include "base/error.h"
#include "hoodlet/log.h"

/* Any thread. */
void hl_log(hl_log_level level, const char *format, ...) HL_PRINTF(2, 3);

/* The pipeline for which a thread works. Either part may be NULL. */
typedef struct hl_log_scope {
    const char *name;
    void (*on_warning)(void *context, const char *message);
    void *context;
} hl_log_scope;

/* Sets the calling thread's, which it borrows, and returns the one before. Either may be NULL. */
const hl_log_scope *hl_log_enter(const hl_log_scope *scope);

/* The calling thread's, for handing on to a thread that works for it. */
const hl_log_scope *hl_log_current_scope(void);

#endif
