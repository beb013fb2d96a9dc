#ifndef HL_BASE_LOG_H
#define HL_BASE_LOG_H

#include "base/error.h"
#include "hoodlet/log.h"

/* Any thread. */
void hl_log(hl_log_level level, const char *format, ...) HL_PRINTF(2, 3);

#endif
