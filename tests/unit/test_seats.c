#include <pthread.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "base/seats.h"
#include "support/check.h"

#define HOUR_US INT64_C(3600000000)

typedef struct room {
    hl_seats *seats;
    atomic_int inside;
    atomic_int crowded;
} room;

static void *visit_often(void *context)
{
    room *self = context;
    for (int i = 0; i < 20; i++) {
        hl_seat seat = hl_seats_take(self->seats);
        self->crowded += ++self->inside > 2;
        hl_sleep_ms(1);
        self->inside--;
        hl_seats_leave(self->seats, seat);
    }
    return NULL;
}

static void no_more_threads_work_than_there_are_seats(void **state)
{
    (void)state;
    room self = {hl_seats_new(2, HOUR_US)};
    pthread_t threads[8];
    for (size_t i = 0; i < 8; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, visit_often, &self), 0);
    for (size_t i = 0; i < 8; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(self.crowded, 0);
    hl_seats_free(self.seats);
}

static void a_seat_that_ran_out_goes_to_the_next_and_is_not_freed_by_its_last_holder(void **state)
{
    (void)state;
    hl_seats *seats = hl_seats_new(1, 20000);
    hl_seat stuck = hl_seats_take(seats);
    hl_seat second = hl_seats_take(seats);
    hl_seats_leave(seats, stuck);
    assert_true(hl_seats_take(seats).until_us >= second.until_us + 20000);
    hl_seats_free(seats);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_more_threads_work_than_there_are_seats),
        cmocka_unit_test(a_seat_that_ran_out_goes_to_the_next_and_is_not_freed_by_its_last_holder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
