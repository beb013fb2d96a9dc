#include "base/variables.h"

#include "base/text.h"

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define DIGITS "0123456789"

/* The variable that `text` begins by referring to; empty if it does not. */
static hl_view referred_name(const char *text)
{
    if (!hl_text_starts_with(text, "${"))
        return (hl_view){0};
    bool is_marked = hl_text_starts_with(text, "${env:") || hl_text_starts_with(text, "${env.");
    const char *name = text + strlen(is_marked ? "${env:" : "${");
    size_t size = strspn(name, is_marked ? CAPITALS DIGITS "abcdefghijklmnopqrstuvwxyz" : CAPITALS DIGITS);
    return hl_view_at(name, name[size] == '}' && !strspn(name, DIGITS) ? size : 0);
}

static hl_status append_variable(hl_view name, hl_buf *out, hl_error *err)
{
    char *variable = hl_text_of_view(name);
    const char *value = getenv(variable);
    free(variable);
    if (!value)
        return hl_fail(err, HL_BAD_OPTION, "the environment variable %.*s is not set", HL_VIEW_ARGS(name));
    hl_buf_append_text(out, value);
    return HL_OK;
}

hl_status hl_variables_expand(const char *text, hl_buf *out, bool *has_variables, hl_error *err)
{
    *has_variables = false;
    hl_status status = HL_OK;
    while (status == HL_OK && *text) {
        hl_view name = referred_name(text);
        if (name.size) {
            *has_variables = true;
            status = append_variable(name, out, err);
            text = name.data + name.size + 1;
        } else {
            hl_buf_append_byte(out, *text);
            text += *text == '$' && referred_name(text + 1).size ? 2 : 1;
        }
    }
    return status;
}
