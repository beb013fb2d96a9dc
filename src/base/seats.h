#ifndef HL_BASE_SEATS_H
#define HL_BASE_SEATS_H

/* Lets only so many threads work at once, in the order of their coming. A seat is good for a time, after which its
 * thread works on without it: one that is stuck holds nobody up for long. Any thread. */

#include <stddef.h>
#include <stdint.h>

typedef struct hl_seats hl_seats;

typedef struct hl_seat {
    size_t number;
    int64_t until_us;
} hl_seat;

/* The caller owns the result. */
hl_seats *hl_seats_new(size_t count, int64_t period_us);

hl_seat hl_seats_take(hl_seats *seats);
void hl_seats_leave(hl_seats *seats, hl_seat seat);

/* Accepts NULL. */
void hl_seats_free(hl_seats *seats);

#endif
