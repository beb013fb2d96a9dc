#include "base/random.h"
#include "stream/kafka/fair_share.h"
#include "stream/kafka/fetch_gauge.h"
#include "stream/trigger.h"
#include "support/check.h"

#define SECOND INT64_C(1000000)

static void shares_add_up_and_none_could_be_made_more_even(void **state)
{
    (void)state;
    hl_random random = {1};
    for (int trial = 0; trial < 5000; trial++) {
        hl_claim claims[8];
        size_t count = 1 + hl_random_below(&random, HL_COUNT(claims));
        size_t total = hl_random_below(&random, 80);
        size_t wanted = 0;
        for (size_t i = 0; i < count; i++) {
            claims[i] = (hl_claim){hl_random_below(&random, 10), hl_random_below(&random, 20)};
            wanted += claims[i].wanted;
        }
        hl_share_fairly(claims, count, total, hl_random_below(&random, 100));

        size_t granted = 0;
        for (size_t i = 0; i < count; i++) {
            granted += claims[i].granted;
            assert_true(claims[i].granted <= claims[i].wanted);
            for (size_t j = 0; j < count; j++)
                if (claims[i].granted && claims[j].granted < claims[j].wanted)
                    assert_true(claims[i].taken + claims[i].granted <= claims[j].taken + claims[j].granted + 1);
        }
        assert_int_equal(granted, HL_MIN(total, wanted));
    }
}

static void a_limit_below_the_number_of_partitions_goes_round(void **state)
{
    (void)state;
    hl_claim claims[] = {{0, 9}, {0, 9}, {0, 9}};
    for (size_t first = 0; first < 6; first++) {
        hl_share_fairly(claims, HL_COUNT(claims), 1, first);
        assert_int_equal(claims[first % 3].granted, 1);
    }
}

/* The size after many replies, each `fullness` of a fetch and `growth` times as large in memory. */
static size_t settle(hl_fetch_gauge *gauge, double fullness, uint64_t growth)
{
    hl_fetch_totals totals = gauge->seen;
    for (int reply = 0; reply < 1000; reply++) {
        size_t size = gauge->fetch_bytes;
        uint64_t wire_bytes = (uint64_t)((double)size * fullness);
        totals = (hl_fetch_totals){totals.replies + 1, totals.wire_bytes + wire_bytes,
                                   totals.memory_bytes + wire_bytes * growth};
        hl_fetch_gauge_update(gauge, totals);
        if (gauge->fetch_bytes != size)
            totals = (hl_fetch_totals){0};
    }
    return gauge->fetch_bytes;
}

static void fetches_follow_how_far_replies_expand(void **state)
{
    (void)state;
    hl_fetch_gauge gauge = hl_fetch_gauge_make(6 * HL_MIB);
    assert_int_equal(settle(&gauge, 0.01, 1), 64 * HL_KIB);
    assert_int_equal(settle(&gauge, 1, 2), HL_MIB);
    assert_int_equal(settle(&gauge, 1, 300), 16 * HL_KIB);
    assert_int_equal(settle(&gauge, 1, 2), HL_MIB);
}

static void a_batch_holds_what_was_there_at_its_tick(void **state)
{
    (void)state;
    hl_trigger trigger = hl_trigger_make(10000, 0, 0);
    assert_false(hl_trigger_is_due(&trigger, 100, 0));
    hl_trigger_count(&trigger, 100, 1);
    assert_true(hl_trigger_is_due(&trigger, 50, 1));

    hl_trigger_advance(&trigger, 1, SECOND);
    hl_trigger_count(&trigger, 50, SECOND);
    assert_false(hl_trigger_is_due(&trigger, 0, 10 * SECOND - 1));
    assert_true(hl_trigger_is_due(&trigger, 0, 10 * SECOND));
}

static void a_full_batch_waits_for_the_next_tick_unless_it_overran(void **state)
{
    (void)state;
    hl_trigger trigger = hl_trigger_make(10000, 5, 0);
    hl_trigger_count(&trigger, 5, 1);
    hl_trigger_advance(&trigger, 1, 3 * SECOND);
    assert_int_equal(trigger.start_us, 10 * SECOND);

    hl_trigger_count(&trigger, 5, 11 * SECOND);
    hl_trigger_advance(&trigger, 11 * SECOND, 25 * SECOND);
    assert_int_equal(trigger.start_us, 25 * SECOND);
}

static void a_batch_does_not_wait_for_ever_for_messages_that_do_not_come(void **state)
{
    (void)state;
    for (uint64_t limit = 0; limit <= 1000; limit += 1000) {
        hl_trigger trigger = hl_trigger_make(200, limit, 0);
        hl_trigger_count(&trigger, 1, 0);
        assert_false(hl_trigger_is_due(&trigger, 100, SECOND / 2));
        assert_true(hl_trigger_is_due(&trigger, 100, SECOND));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shares_add_up_and_none_could_be_made_more_even),
        cmocka_unit_test(a_limit_below_the_number_of_partitions_goes_round),
        cmocka_unit_test(fetches_follow_how_far_replies_expand),
        cmocka_unit_test(a_batch_holds_what_was_there_at_its_tick),
        cmocka_unit_test(a_full_batch_waits_for_the_next_tick_unless_it_overran),
        cmocka_unit_test(a_batch_does_not_wait_for_ever_for_messages_that_do_not_come),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
