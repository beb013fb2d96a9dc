#include "sql/lexer.h"

#include <strings.h>

#include "base/text.h"
#include "sql/engine.h"

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_word_byte(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || (c & 0x80);
}

/* These three return where the thing that starts at `at` ends, or NULL if it does not. */

static const char *end_of_comment(const char *at)
{
    for (size_t depth = 0; *at;) {
        bool opens = at[0] == '/' && at[1] == '*';
        bool closes = at[0] == '*' && at[1] == '/';
        at += opens || closes ? 2 : 1;
        depth += opens;
        if (closes && --depth == 0)
            return at;
    }
    return NULL;
}

static const char *end_of_quotes(const char *at, bool has_escapes)
{
    for (char mark = *at++; *at; at++) {
        if ((has_escapes && at[0] == '\\' && at[1]) || (at[0] == mark && at[1] == mark))
            at++;
        else if (*at == mark)
            return at + 1;
    }
    return NULL;
}

static const char *end_of_dollar_quotes(const char *at, size_t tag_size)
{
    for (const char *mark = strchr(at + tag_size, '$'); mark; mark = strchr(mark + 1, '$'))
        if (strncmp(mark, at, tag_size) == 0)
            return mark + tag_size;
    return NULL;
}

/* Of $$ or $tag$; 0 if there is none. */
static size_t dollar_tag_size(const char *at)
{
    if (at[0] != '$' || is_digit(at[1]))
        return 0;
    size_t size = 1;
    while (is_word_byte(at[size]))
        size++;
    return at[size] == '$' ? size + 1 : 0;
}

static hl_lexeme make_lexeme(hl_lexeme_kind kind, const char *start, const char *end)
{
    return end ? (hl_lexeme){kind, {start, (size_t)(end - start)}} : (hl_lexeme){HL_LEXEME_UNCLOSED, hl_view_of(start)};
}

/* Editors leave byte-order marks, and web pages no-break spaces. */
static size_t blank_size(const char *at)
{
    if (at[0] == '-' && at[1] == '-')
        return strcspn(at, "\r\n");
    if (hl_text_starts_with(at, "\xef\xbb\xbf"))
        return 3;
    return hl_text_starts_with(at, "\xc2\xa0") ? 2 : strspn(at, " \t\r\n\f\v");
}

hl_lexeme hl_lexeme_at(const char *at)
{
    const char *before;
    do {
        before = at;
        bool is_comment = at[0] == '/' && at[1] == '*';
        at = is_comment ? end_of_comment(at) : at + blank_size(at);
        if (is_comment && !at)
            return make_lexeme(HL_LEXEME_UNCLOSED, before, NULL);
    } while (at != before);
    if (!*at)
        return make_lexeme(HL_LEXEME_END, at, at);
    if (*at == '"' || *at == '`')
        return make_lexeme(HL_LEXEME_NAME, at, end_of_quotes(at, false));
    if (*at == '\'')
        return make_lexeme(HL_LEXEME_STRING, at, end_of_quotes(at, false));
    if ((*at == 'e' || *at == 'E') && at[1] == '\'')
        return make_lexeme(HL_LEXEME_STRING, at, end_of_quotes(at + 1, true));
    if (dollar_tag_size(at))
        return make_lexeme(HL_LEXEME_STRING, at, end_of_dollar_quotes(at, dollar_tag_size(at)));
    if (!is_word_byte(*at))
        return make_lexeme(HL_LEXEME_SYMBOL, at, at + 1);
    const char *end = at;
    while ((is_word_byte(*end) || *end == '$') && !blank_size(end))
        end++;
    return make_lexeme(HL_LEXEME_WORD, at, end);
}

hl_lexeme hl_lexeme_skip(hl_lexeme lexeme)
{
    ptrdiff_t depth = 0;
    do {
        depth += hl_lexeme_is_any(lexeme, "( [ {") - hl_lexeme_is_any(lexeme, ") ] }");
        lexeme = hl_lexeme_after(lexeme);
    } while (depth > 0 && lexeme.kind != HL_LEXEME_END);
    return lexeme;
}

static bool is_spelt(hl_lexeme lexeme, const char *text, size_t size)
{
    return lexeme.text.size == size && strncasecmp(lexeme.text.data, text, size) == 0;
}

bool hl_lexeme_is(hl_lexeme lexeme, const char *text)
{
    return is_spelt(lexeme, text, strlen(text));
}

bool hl_lexeme_is_any(hl_lexeme lexeme, const char *choices)
{
    while (*choices) {
        size_t size = strcspn(choices, " ");
        if (is_spelt(lexeme, choices, size))
            return true;
        choices += size + (choices[size] == ' ');
    }
    return false;
}

char *hl_lexeme_name(hl_lexeme lexeme)
{
    if (lexeme.kind != HL_LEXEME_NAME)
        return lexeme.kind == HL_LEXEME_WORD ? hl_text_of_view(lexeme.text) : NULL;
    hl_buf name = {0};
    for (size_t i = 1; i + 1 < lexeme.text.size; i++) {
        hl_buf_append_byte(&name, lexeme.text.data[i]);
        i += lexeme.text.data[i] == lexeme.text.data[0];
    }
    return hl_buf_take_text(&name);
}

const char *hl_statement_find(const char *script, const char **end)
{
    hl_lexeme lexeme = hl_lexeme_at(script);
    while (hl_lexeme_is(lexeme, ";"))
        lexeme = hl_lexeme_after(lexeme);
    const char *start = lexeme.kind == HL_LEXEME_END ? NULL : lexeme.text.data;
    while (lexeme.kind != HL_LEXEME_END && !hl_lexeme_is(lexeme, ";"))
        lexeme = hl_lexeme_after(lexeme);
    *end = lexeme.kind == HL_LEXEME_END ? NULL : lexeme.text.data + 1;
    return start;
}

char *hl_statement_normalize(const char *statement)
{
    hl_buf out = {0};
    const char *copied = statement;
    for (hl_lexeme lexeme = hl_lexeme_at(statement); lexeme.kind != HL_LEXEME_END && !hl_lexeme_is(lexeme, ";");
         lexeme = hl_lexeme_after(lexeme)) {
        hl_buf_append(&out, copied, (size_t)(lexeme.text.data - copied));
        copied = lexeme.text.data + lexeme.text.size;
        if (lexeme.kind == HL_LEXEME_NAME) {
            char *name = hl_lexeme_name(lexeme);
            hl_sql_quote_name(name, &out);
            free(name);
        } else {
            hl_buf_append_view(&out, lexeme.text);
        }
    }
    return hl_buf_take_text(&out);
}
