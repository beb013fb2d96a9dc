#include "monitor/health.h"
#include "support/check.h"

#define SECOND_US INT64_C(1000000)

static hl_readings running(void)
{
    return (hl_readings){.phase = HL_PHASE_RUNNING, .patience_us = 30 * SECOND_US, .heard_us = 100 * SECOND_US};
}

static const char *state_at(const hl_readings *readings, int64_t second)
{
    return hl_health_judge(readings, second * SECOND_US).state;
}

static void lag_is_a_stall_only_once_patience_has_run_out(void **state)
{
    (void)state;
    hl_readings readings = running();
    assert_string_equal(state_at(&readings, 100), "healthy");
    readings.behind_since_us = 70 * SECOND_US;
    assert_string_equal(state_at(&readings, 100), "healthy");
    assert_string_equal(state_at(&readings, 101), "stalled");
}

static void a_silent_coordinator_is_stalled_unless_it_waits_for_its_last_services(void **state)
{
    (void)state;
    hl_readings readings = running();
    assert_string_equal(state_at(&readings, 131), "stalled");
    readings.phase = HL_PHASE_FINISHING;
    assert_true(hl_health_judge(&readings, 131 * SECOND_US).is_ready);
}

static void silent_brokers_first_degrade_and_then_stall(void **state)
{
    (void)state;
    hl_readings readings = running();
    readings.cut_off_since_us = 90 * SECOND_US;
    assert_string_equal(state_at(&readings, 100), "degraded");
    assert_string_equal(state_at(&readings, 121), "stalled");
}

static void freshness_is_at_least_the_wait_whatever_the_producers_clock(void **state)
{
    (void)state;
    hl_readings readings = running();
    readings.behind_since_us = 98 * SECOND_US;
    readings.oldest_ms = 5000;
    assert_int_equal(hl_health_freshness_ms(&readings, 100 * SECOND_US, 12000), 7000);
    assert_int_equal(hl_health_freshness_ms(&readings, 100 * SECOND_US, 1000), 2000);
}

static void a_long_history_covers_an_hour_and_keeps_a_brief_peak(void **state)
{
    (void)state;
    hl_readings readings = {0};
    for (uint64_t second = 1; second <= 20000; second++) {
        hl_readings_offer_sample(&readings, (hl_sample){(int64_t)second * 1000, second, second, second % 3000 == 7});
        uint64_t peaks = 0;
        for (size_t i = 0; second % 3000 == 2000 && i < readings.sample_count; i++)
            peaks += readings.samples[i].peak_lag;
        assert_int_equal(peaks, second % 3000 == 2000);
    }
    assert_int_equal(readings.sample_count, HL_MAX_SAMPLES);
    assert_int_equal(readings.samples[HL_MAX_SAMPLES - 1].time_ms - readings.samples[0].time_ms, 239 * 16000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lag_is_a_stall_only_once_patience_has_run_out),
        cmocka_unit_test(a_silent_coordinator_is_stalled_unless_it_waits_for_its_last_services),
        cmocka_unit_test(silent_brokers_first_degrade_and_then_stall),
        cmocka_unit_test(freshness_is_at_least_the_wait_whatever_the_producers_clock),
        cmocka_unit_test(a_long_history_covers_an_hour_and_keeps_a_brief_peak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
