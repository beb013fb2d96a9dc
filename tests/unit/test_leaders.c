#include "base/random.h"
#include "read/leaders.h"
#include "support/check.h"

static hl_leader *add(hl_leaders *leaders, hl_key_hash hash)
{
    size_t place = hl_leaders_find(leaders, hash);
    assert_int_equal(leaders->tags[place], 0);
    hl_leaders_add(leaders, place, hash);
    return &leaders->items[place];
}

static bool may_hold(const hl_leaders *leaders, hl_key_hash hash)
{
    const hl_leader *likely;
    bool answer = hl_leaders_may_hold(leaders, hash, &likely);
    assert_uint_in_range(likely - leaders->items, 0, leaders->capacity - 1);
    return answer;
}

/* Fills a table with `count` keys, and returns how many of as many others it could not turn away by their tags. */
static size_t check_keys(size_t count, hl_key_hash (*hash_of)(size_t serial))
{
    hl_leaders leaders = hl_leaders_make(count);
    size_t doubts = 0;
    for (size_t i = 0; i < count; i++)
        add(&leaders, hash_of(i))->position = (uint32_t)i;
    for (size_t i = 0; i < count; i++) {
        size_t place = hl_leaders_find(&leaders, hash_of(i));
        assert_int_not_equal(leaders.tags[place], 0);
        assert_int_equal(leaders.items[place].position, i);
        assert_true(may_hold(&leaders, hash_of(i)));
        assert_int_equal(leaders.tags[hl_leaders_find(&leaders, hash_of(count + i))], 0);
        doubts += may_hold(&leaders, hash_of(count + i));
    }
    hl_leaders_clear(&leaders);
    for (size_t i = 0; i < count; i++)
        assert_false(may_hold(&leaders, hash_of(i)));
    hl_leaders_free(&leaders);
    return doubts;
}

static hl_key_hash scattered(size_t serial)
{
    return hl_key_hash_of(hl_view_at((const char *)&serial, sizeof serial));
}

static hl_key_hash in_the_last_group(size_t serial)
{
    return (hl_key_hash){UINT64_MAX - serial, 0};
}

/* Their tag would be that of a free place. */
static hl_key_hash alike_in_the_low_half(size_t serial)
{
    return (hl_key_hash){0, serial};
}

static void most_absent_keys_are_turned_away_and_no_present_one(void **state)
{
    (void)state;
    assert_uint_in_range(check_keys(20000, scattered), 0, 20000 / 5);
    assert_int_equal(check_keys(1, scattered), 0);
}

static void keys_that_overflow_their_group_are_found(void **state)
{
    (void)state;
    assert_int_equal(check_keys(300, in_the_last_group), 300);
    assert_int_equal(check_keys(300, alike_in_the_low_half), 300);
}

static int sign_of(int number)
{
    return (number > 0) - (number < 0);
}

static void ordering_values_of_any_length_replace_each_other(void **state)
{
    (void)state;
    static const char *const rising[] = {"",           "2026", "2026-01-", "2026-01-01", "2026-01-01 00:00:00",
                                         "2026-01-02", "3"};
    hl_leaders leaders = hl_leaders_make(3);
    hl_leader *held[3];
    size_t ranks[HL_COUNT(held)] = {0};
    for (size_t i = 0; i < HL_COUNT(held); i++)
        held[i] = add(&leaders, scattered(i));
    hl_random random = {1};
    for (size_t turn = 0; turn < 500; turn++) {
        size_t changed = hl_random_below(&random, HL_COUNT(held));
        ranks[changed] = hl_random_below(&random, HL_COUNT(rising));
        hl_leaders_set_ordering(&leaders, held[changed], hl_view_of(rising[ranks[changed]]));
        for (size_t i = 0; i < HL_COUNT(held); i++)
            for (size_t rank = 0; rank < HL_COUNT(rising); rank++)
                assert_int_equal(sign_of(hl_leaders_compare(&leaders, hl_view_of(rising[rank]), held[i])),
                                 sign_of((int)rank - (int)ranks[i]));
    }
    hl_leaders_free(&leaders);
}

static void a_cleared_table_has_forgotten_long_ordering_values(void **state)
{
    (void)state;
    hl_leaders leaders = hl_leaders_make(1);
    hl_leaders_set_ordering(&leaders, add(&leaders, scattered(0)), hl_view_of("2026-01-01"));
    hl_leaders_clear(&leaders);
    assert_int_equal(hl_leaders_tail(&leaders, add(&leaders, scattered(0))).size, 0);
    hl_leaders_free(&leaders);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(most_absent_keys_are_turned_away_and_no_present_one),
        cmocka_unit_test(keys_that_overflow_their_group_are_found),
        cmocka_unit_test(ordering_values_of_any_length_replace_each_other),
        cmocka_unit_test(a_cleared_table_has_forgotten_long_ordering_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
