#ifndef HL_STORAGE_HOLDER_H
#define HL_STORAGE_HOLDER_H

/* The process that holds a lease, as the lease names it. */

#include <jansson.h>

typedef enum hl_holder_state {
    HL_HOLDER_UNSEEN, /* On another host or in another container. */
    HL_HOLDER_RUNNING,
    HL_HOLDER_FROZEN,
    HL_HOLDER_DEAD,
} hl_holder_state;

/* This process. The caller owns the result. */
json_t *hl_holder_new(void);

/* `holder` may be NULL or anything else. */
hl_holder_state hl_holder_find_state(const json_t *holder);

/* "process 12 on host", or NULL if `holder` is none. The caller owns the result. */
char *hl_holder_describe(const json_t *holder);

#endif
