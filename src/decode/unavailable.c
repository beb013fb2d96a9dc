#include "decode/unavailable.h"

#define AS_TEXT "__debezium_unavailable_value"
#define AS_BASE64 "X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=="
#define AS_UUID "b68a35a7-17ad-35b3-af2a-ae46edb4545a"
#define AS_JSON_MAP "{\"" AS_TEXT "\":\"" AS_TEXT "\"}"

static bool has_text(const hl_token *value, const char *text)
{
    return (value->kind == HL_TOKEN_STRING || value->kind == HL_TOKEN_BYTES) &&
           hl_view_equal(value->text, hl_view_of(text));
}

static bool is_whole(const hl_token *value)
{
    return has_text(value, AS_TEXT) || has_text(value, AS_BASE64);
}

/* An array of integers gets the text's bytes. */
static bool is_spelt_in_numbers(const hl_token *array)
{
    bool is_spelt = array->kind == HL_TOKEN_ARRAY && array->span == sizeof AS_TEXT;
    for (size_t i = 1; is_spelt && i < array->span; i++)
        is_spelt = hl_token_is_integer(&array[i]) && array[i].integer == AS_TEXT[i - 1];
    return is_spelt;
}

hl_placeholder hl_find_placeholder(const hl_token *value)
{
    if (is_whole(value))
        return HL_PLACEHOLDER_WHOLE;
    bool is_inside = value->span == 2 && (is_whole(value + 1) || has_text(value + 1, AS_UUID));
    return is_inside || is_spelt_in_numbers(value) || has_text(value, AS_JSON_MAP) ? HL_PLACEHOLDER_INSIDE
                                                                                   : HL_PLACEHOLDER_NONE;
}
