#include "base/random.h"
#include "format/bloom.h"
#include "format/bloom_hash.h"
#include "support/check.h"

static void hashes_and_positions_are_those_of_java(void **state)
{
    (void)state;
    static const struct {
        const char *key;
        uint32_t hashes[3];
        uint32_t positions[3];
    } known[] = {
        {"1", {0x49342faf, 0x07419b9b, 0xbbbf9e1b}, {1460963, 105785, 1189081}},
        {"ab", {0x5aee6595, 0xa8b81579, 0xbea29384}, {1261039, 2130097, 1932042}},
        {"abcd", {0x26873021, 0xe0ba3fa1, 0x2f8376a4}, {1990355, 1895795, 51212}},
        {"TXN-001", {0xaf96792d, 0x7ed52b5b, 0xbfb7975b}, {762789, 591431, 1893349}},
        {"é", {0xe91c0273, 0x6e360118, 0x0ed7ea52}, {1021365, 1225260, 586514}},
    };
    for (size_t i = 0; i < HL_COUNT(known); i++) {
        hl_bloom_bits bits = {hl_alloc(2587966 / 8 + 1, 1), 2587966, 3};
        hl_column keys = hl_column_of(HL_TYPE_STRING);
        hl_column_append_view(&keys, hl_view_of(known[i].key));
        hl_bloom_set_bits(HL_BLOOM_SCALAR, &bits, &keys);
        uint32_t hash = 0;
        for (size_t round = 0; round < 3; round++) {
            hash = hl_bloom_hash(hl_view_of(known[i].key), hash);
            assert_int_equal(hash, known[i].hashes[round]);
            assert_true(hl_bit_get(bits.bytes, known[i].positions[round]));
        }
        hl_column_free(&keys);
        free(bits.bytes);
    }
}

static void assert_kernels_agree(const hl_column *keys, uint32_t bit_count, uint32_t hash_count)
{
    size_t size = (bit_count + 7) / 8;
    uint8_t *wanted = hl_alloc(size, 1);
    for (size_t row = 0; row < keys->length; row++) {
        uint32_t hash = 0;
        for (uint32_t round = 0; round < hash_count; round++) {
            hash = hl_bloom_hash(hl_column_view(keys, row), hash);
            hl_bit_put(wanted, (size_t)abs((int32_t)hash % (int32_t)bit_count), true);
        }
    }
    for (hl_bloom_kernel kernel = HL_BLOOM_SCALAR; kernel <= hl_bloom_best_kernel(); kernel++) {
        hl_bloom_bits bits = {hl_alloc(size, 1), bit_count, hash_count};
        hl_bloom_set_bits(kernel, &bits, keys);
        assert_int_equal(memcmp(bits.bytes, wanted, size), 0);
        free(bits.bytes);
    }
    free(wanted);
}

static void every_kernel_sets_the_bits_that_division_gives(void **state)
{
    (void)state;
    static const uint32_t bit_counts[] = {2, 29, 4096, 100003, 2587966, (1 << 26) - 1};
    hl_random random = {1};
    for (size_t turn = 0; turn < 36; turn++) {
        hl_column keys = hl_column_of(HL_TYPE_STRING);
        for (uint64_t count = hl_random_below(&random, 300); count > 0; count--) {
            for (uint64_t size = hl_random_below(&random, turn % 5 * 40 + 4); size > 0; size--)
                hl_buf_append_byte(&keys.values, (int)hl_random_below(&random, 256));
            hl_column_end_bytes(&keys);
        }
        assert_kernels_agree(&keys, bit_counts[turn % HL_COUNT(bit_counts)], 1 + (uint32_t)turn);
        hl_column_free(&keys);
    }
}

/* Each key is a batch of its own. */
static hl_properties footer_of(const hl_view *keys, size_t count)
{
    hl_bloom *bloom = hl_bloom_new(count, 0.001);
    for (size_t i = 0; i < count; i++) {
        hl_column column = hl_column_of(HL_TYPE_STRING);
        hl_column_append_view(&column, keys[i]);
        hl_bloom_add(bloom, &column);
        hl_column_free(&column);
    }
    hl_properties footer = {0};
    hl_bloom_to_footer(bloom, &footer);
    hl_bloom_free(bloom);
    return footer;
}

static void the_footer_holds_the_filter_in_the_layout_of_java(void **state)
{
    (void)state;
    hl_properties footer = footer_of((hl_view[]){hl_view_of("TXN-001"), hl_view_of("1")}, 2);
    assert_string_equal(hl_properties_get(&footer, "org.apache.hudi.bloomfilter"), "/////wAAAAsBAAAAHexewxY=");
    assert_string_equal(hl_properties_get(&footer, "hoodie_bloom_filter_type_code"), "SIMPLE");
    assert_string_equal(hl_properties_get(&footer, "hoodie_min_record_key"), "1");
    assert_string_equal(hl_properties_get(&footer, "hoodie_max_record_key"), "TXN-001");
    hl_properties_free(&footer);
}

static void the_key_range_is_in_utf16_order(void **state)
{
    (void)state;
    hl_view keys[] = {hl_view_of("customer-\U0001F600"), hl_view_of("customer-\uFF21"), hl_view_of("customer-\uD7FB"),
                      hl_view_of("customer-\U0010FFFD")};
    hl_properties footer = footer_of(keys, HL_COUNT(keys));
    assert_string_equal(hl_properties_get(&footer, "hoodie_min_record_key"), "customer-\uD7FB");
    assert_string_equal(hl_properties_get(&footer, "hoodie_max_record_key"), "customer-\uFF21");
    hl_properties_free(&footer);
}

static void there_is_no_range_unless_it_covers_every_key(void **state)
{
    (void)state;
    for (size_t count = 0; count <= 1; count++) {
        hl_properties footer = footer_of(&(hl_view){"a\0b", 3}, count);
        assert_non_null(hl_properties_get(&footer, "org.apache.hudi.bloomfilter"));
        assert_null(hl_properties_get(&footer, "hoodie_min_record_key"));
        assert_null(hl_properties_get(&footer, "hoodie_max_record_key"));
        hl_properties_free(&footer);
    }
}

static void a_stored_filter_has_its_keys_and_few_others(void **state)
{
    (void)state;
    hl_column keys = hl_column_of(HL_TYPE_STRING);
    for (int i = 0; i < 2000; i++) {
        hl_buf_printf(&keys.values, "é%d", i);
        hl_column_end_bytes(&keys);
    }
    hl_column stored = hl_column_of(HL_TYPE_STRING);
    hl_column_append_range(&stored, &keys, 0, 1000);
    hl_bloom *bloom = hl_bloom_new(1000, 1e-3);
    hl_bloom_add(bloom, &stored);
    hl_properties footer = {0};
    hl_bloom_to_footer(bloom, &footer);
    hl_view filter = hl_view_of(hl_properties_get(&footer, HL_BLOOM_FILTER_KEY));

    size_t false_positives = 0;
    for (size_t row = 0; row < 1000; row++) {
        hl_view absent = hl_column_view(&keys, 1000 + row);
        assert_true(hl_bloom_may_hold(filter, hl_view_of("SIMPLE"), hl_column_view(&keys, row)));
        false_positives += hl_bloom_may_hold(filter, hl_view_at(NULL, 0), absent);
        assert_true(hl_bloom_may_hold(hl_view_at(filter.data, row % 20), hl_view_of("SIMPLE"), absent));
        assert_true(hl_bloom_may_hold(filter, hl_view_of("DYNAMIC_V1"), absent));
    }
    assert_uint_in_range(false_positives, 0, 10);
    hl_properties_free(&footer);
    hl_bloom_free(bloom);
    hl_column_free(&stored);
    hl_column_free(&keys);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hashes_and_positions_are_those_of_java),
        cmocka_unit_test(every_kernel_sets_the_bits_that_division_gives),
        cmocka_unit_test(the_footer_holds_the_filter_in_the_layout_of_java),
        cmocka_unit_test(a_stored_filter_has_its_keys_and_few_others),
        cmocka_unit_test(the_key_range_is_in_utf16_order),
        cmocka_unit_test(there_is_no_range_unless_it_covers_every_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
