#include "base/base64.h"
#include "support/check.h"

static void every_length_of_padding_goes_both_ways(void **state)
{
    (void)state;
    static const char *const pairs[][2] = {{"", ""}, {"f", "Zg=="}, {"fo", "Zm8="}, {"\xfb\xff\xfe", "+//+"}};
    hl_buf out = {0};
    for (size_t i = 0; i < HL_COUNT(pairs); i++) {
        hl_base64_encode(hl_view_of(pairs[i][0]), &out);
        assert_text(&out, pairs[i][1]);
        assert_true(hl_base64_decode(hl_view_of(pairs[i][1]), &out));
        assert_int_equal(out.size, strlen(pairs[i][0]));
        assert_text(&out, pairs[i][0]);
    }
}

static void other_text_is_refused(void **state)
{
    (void)state;
    static const char *const texts[] = {"Zg", "Z===", "Zg==Zg==", "Zm-v", "Zm9v----", "Zm 9", "    Zm9v", "Zm9\xff"};
    hl_buf out = {0};
    for (size_t i = 0; i < HL_COUNT(texts); i++)
        if (hl_base64_decode(hl_view_of(texts[i]), &out))
            fail_msg("accepted '%s'", texts[i]);
    assert_text(&out, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_length_of_padding_goes_both_ways),
        cmocka_unit_test(other_text_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
