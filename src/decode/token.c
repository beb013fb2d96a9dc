#include "decode/token.h"

#include "decode/numeral.h"
#include "decode/typed_value.h"

const hl_token *hl_token_member(const hl_token *object, const char *name)
{
    const hl_token *found = NULL;
    if (!object || object->kind != HL_TOKEN_OBJECT)
        return NULL;
    hl_view wanted = hl_view_of(name);
    HL_FOR_EACH_INSIDE (item, object)
        found = hl_view_equal(item->name, wanted) ? item : found;
    return found;
}

bool hl_token_spells_number(hl_view text)
{
    hl_numeral numeral;
    return (hl_numeral_parse(text, &numeral) && numeral.is_json) || hl_view_equal(text, hl_view_of("NaN")) ||
           hl_view_equal(text, hl_view_of("Infinity")) || hl_view_equal(text, hl_view_of("-Infinity"));
}

static void print_string(hl_view text, hl_buf *out)
{
    static const char short_escapes[] = {['"'] = '"',  ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f',
                                         ['\n'] = 'n', ['\r'] = 'r',  ['\t'] = 't'};
    hl_buf_append_byte(out, '"');
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        if (byte < sizeof short_escapes && short_escapes[byte]) {
            hl_buf_append_byte(out, '\\');
            hl_buf_append_byte(out, short_escapes[byte]);
        } else if (byte < ' ') {
            hl_buf_printf(out, "\\u%04X", byte);
        } else {
            hl_buf_append_byte(out, byte);
        }
    }
    hl_buf_append_byte(out, '"');
}

static void print_plain(const hl_token *token, hl_buf *out)
{
    if (token->kind == HL_TOKEN_STRING || token->kind == HL_TOKEN_CELL)
        print_string(token->text, out);
    else
        hl_buf_append_view(out, token->kind == HL_TOKEN_NULL ? hl_view_of("null") : token->text);
}

void hl_token_print(const hl_token *token, hl_buf *out)
{
    bool is_object = token->kind == HL_TOKEN_OBJECT;
    if (hl_token_is_typed(token)) {
        hl_buf text = {0};
        hl_token spelt = hl_typed_value_spell(token, &text);
        print_plain(&spelt, out);
        hl_buf_free(&text);
    } else if (!is_object && token->kind != HL_TOKEN_ARRAY) {
        print_plain(token, out);
    } else {
        hl_buf_append_byte(out, is_object ? '{' : '[');
        HL_FOR_EACH_INSIDE (item, token) {
            if (item > token + 1)
                hl_buf_append_byte(out, ',');
            if (is_object) {
                print_string(item->name, out);
                hl_buf_append_byte(out, ':');
            }
            hl_token_print(item, out);
        }
        hl_buf_append_byte(out, is_object ? '}' : ']');
    }
}
