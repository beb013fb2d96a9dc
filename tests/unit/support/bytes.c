#include "support/bytes.h"

#include "support/check.h"

void append_spelt(hl_buf *out, const char *spelling)
{
    bool is_text = false;
    for (const char *at = spelling; *at; at++) {
        if (*at == '\'') {
            is_text = !is_text;
        } else if (is_text) {
            hl_buf_append_byte(out, *at);
        } else if (*at != ' ') {
            char digits[] = {at[0], at[1], '\0'};
            hl_buf_append_byte(out, (int)strtol(digits, NULL, 16));
            at++;
        }
    }
}

void assert_spelt(hl_buf *got, const char *spelling)
{
    hl_buf wanted = {0};
    append_spelt(&wanted, spelling);
    assert_int_equal(got->size, wanted.size);
    assert_memory_equal(got->data, wanted.data, wanted.size);
    hl_buf_free(&wanted);
    hl_buf_free(got);
}

hl_view requoted(const char *text)
{
    static hl_buf json;
    json.size = 0;
    for (const char *at = text; *at; at++)
        hl_buf_append_byte(&json, *at == '\'' ? '"' : *at);
    return hl_view_of(hl_buf_text(&json));
}

hl_buf damaged_copy(hl_view valid, hl_random *random)
{
    static const uint8_t extremes[] = {0x00, 0x01, 0x7f, 0x80, 0xfe, 0xff};
    size_t size = hl_random_below(random, 8) ? valid.size : 1 + hl_random_below(random, valid.size);
    hl_buf copy = {hl_alloc(size, 1), size, size};
    memcpy(copy.data, valid.data, size);
    for (size_t changes = 1 + hl_random_below(random, 3); changes; changes--) {
        size_t at = hl_random_below(random, size);
        uint64_t draw = hl_random_next(random);
        /* A run of one extreme byte makes the huge lengths that single changes seldom do. */
        size_t run = draw % 4 == 0 ? 1 + hl_random_below(random, 9) : 1;
        int byte = draw % 2 == 0 ? extremes[hl_random_below(random, HL_COUNT(extremes))] : (uint8_t)(draw >> 8);
        memset(copy.data + at, byte, HL_MIN(run, size - at));
    }
    return copy;
}
