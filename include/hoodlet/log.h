#ifndef HOODLET_LOG_H
#define HOODLET_LOG_H

#include "hoodlet/error.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum hl_log_level {
    HL_LOG_DEBUG = 0,
    HL_LOG_INFO = 1,
    HL_LOG_WARNING = 2,
} hl_log_level;

/* Called from any thread, one call at a time. `message` may hold users' text, control characters included. */
typedef void (*hl_log_handler)(void *context, hl_log_level level, const char *message);

/* The library never prints: without a handler, its notes and warnings are dropped. */
HL_PUBLIC void hl_log_set_handler(hl_log_handler handler, void *context);

/* In place of a handler, for a language that the library's threads must not call: messages wait for hl_log_take. */
HL_PUBLIC void hl_log_keep(void);

/* The oldest message that waits, or NULL; the caller frees it with free(). Past 10,000 new ones are dropped, which a
 * warning then says. Any thread may call it. */
HL_PUBLIC char *hl_log_take(hl_log_level *level);

#ifdef __cplusplus
}
#endif

#endif
