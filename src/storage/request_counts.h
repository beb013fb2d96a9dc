#ifndef HL_STORAGE_REQUEST_COUNTS_H
#define HL_STORAGE_REQUEST_COUNTS_H

#include <stdint.h>

/* Of a storage whose `counts` point here. Any thread. */
typedef struct hl_request_counts {
    _Atomic uint64_t made;
    _Atomic uint64_t failed; /* In a way that another try may mend. */
} hl_request_counts;

#endif
