#include "base/seats.h"

#include <pthread.h>

#include "base/clock.h"
#include "base/memory.h"

/* Lives on the stack of hl_seats_take. Only the first in line is ever woken. */
typedef struct waiter {
    pthread_cond_t is_called;
    struct waiter *next;
} waiter;

struct hl_seats {
    size_t count;
    int64_t period_us;
    pthread_mutex_t lock;    /* Over the rest. */
    int64_t *taken_until_us; /* By seat. */
    waiter *first;
    waiter **end;
};

hl_seats *hl_seats_new(size_t count, int64_t period_us)
{
    hl_seats *seats = hl_new(hl_seats);
    *seats =
        (hl_seats){count, period_us, PTHREAD_MUTEX_INITIALIZER, hl_alloc(count, sizeof(int64_t)), NULL, &seats->first};
    return seats;
}

static size_t soonest_free(const hl_seats *seats)
{
    size_t soonest = 0;
    for (size_t i = 1; i < seats->count; i++)
        soonest = seats->taken_until_us[i] < seats->taken_until_us[soonest] ? i : soonest;
    return soonest;
}

static void call_first(const hl_seats *seats)
{
    if (seats->first)
        pthread_cond_signal(&seats->first->is_called);
}

hl_seat hl_seats_take(hl_seats *seats)
{
    waiter self = {PTHREAD_COND_INITIALIZER};
    pthread_mutex_lock(&seats->lock);
    *seats->end = &self;
    seats->end = &self.next;
    while (seats->first != &self)
        pthread_cond_wait(&self.is_called, &seats->lock);
    for (int64_t free_us; (free_us = seats->taken_until_us[soonest_free(seats)]) > hl_monotonic_us();) {
        const struct timespec due = {free_us / 1000000, free_us % 1000000 * 1000};
        pthread_cond_clockwait(&self.is_called, &seats->lock, CLOCK_MONOTONIC, &due);
    }
    hl_seat seat = {soonest_free(seats), hl_monotonic_us() + seats->period_us};
    seats->taken_until_us[seat.number] = seat.until_us;
    seats->first = self.next;
    if (!self.next)
        seats->end = &seats->first;
    call_first(seats);
    pthread_mutex_unlock(&seats->lock);
    pthread_cond_destroy(&self.is_called);
    return seat;
}

void hl_seats_leave(hl_seats *seats, hl_seat seat)
{
    pthread_mutex_lock(&seats->lock);
    /* Otherwise it has run out, and is another's. */
    if (seats->taken_until_us[seat.number] == seat.until_us) {
        seats->taken_until_us[seat.number] = 0;
        call_first(seats);
    }
    pthread_mutex_unlock(&seats->lock);
}

void hl_seats_free(hl_seats *seats)
{
    if (!seats)
        return;
    pthread_mutex_destroy(&seats->lock);
    free(seats->taken_until_us);
    free(seats);
}
