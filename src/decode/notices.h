#ifndef HL_DECODE_NOTICES_H
#define HL_DECODE_NOTICES_H

/* Warnings that a run gives once, however many threads meet their cause. */

#include <pthread.h>

#include "base/text.h"

typedef struct hl_notices {
    pthread_mutex_t lock;
    hl_names dropped_fields; /* Under `lock`. */
} hl_notices;

void hl_notices_init(hl_notices *notices);
void hl_notices_free(hl_notices *notices);

/* Any thread. Says that the field at this dotted path is not in the schema. */
void hl_notices_field_is_dropped(hl_notices *notices, const char *path);

#endif
