#include "base/log.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

static pthread_mutex_t handler_lock = PTHREAD_MUTEX_INITIALIZER;
static hl_log_handler current_handler; /* Under handler_lock. */
static void *current_context;          /* Under handler_lock. */
static _Thread_local const hl_log_scope *current_scope;

const hl_log_scope *hl_log_enter(const hl_log_scope *scope)
{
    const hl_log_scope *before = current_scope;
    current_scope = scope;
    return before;
}

const hl_log_scope *hl_log_current_scope(void)
{
    return current_scope;
}

void hl_log_set_handler(hl_log_handler handler, void *context)
{
    pthread_mutex_lock(&handler_lock);
    current_handler = handler;
    current_context = context;
    pthread_mutex_unlock(&handler_lock);
}

void hl_log(hl_log_level level, const char *format, ...)
{
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    if (level == HL_LOG_WARNING && current_scope && current_scope->on_warning)
        current_scope->on_warning(current_scope->context, message);
    pthread_mutex_lock(&handler_lock);
    if (current_handler)
        current_handler(current_context, level, message);
    pthread_mutex_unlock(&handler_lock);
}
