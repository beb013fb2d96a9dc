#ifndef HL_STREAM_KAFKA_FAIR_SHARE_H
#define HL_STREAM_KAFKA_FAIR_SHARE_H

#include <stddef.h>

typedef struct hl_claim {
    size_t taken;   /* What it has had so far. */
    size_t wanted;  /* What more it could take. */
    size_t granted; /* The result. */
} hl_claim;

/* Grants `total`, or all that is wanted if that is less, so that `taken + granted` is as even as it can be. What cannot
 * be divided goes to the claims from index `first` on, round the end. */
void hl_share_fairly(hl_claim *claims, size_t count, size_t total, size_t first);

#endif
