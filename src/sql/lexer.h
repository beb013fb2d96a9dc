#ifndef HL_SQL_LEXER_H
#define HL_SQL_LEXER_H

/* Just enough of SQL's lexical rules to tell code from strings, names and comments. Parsing is left to DuckDB. */

#include "base/buf.h"

typedef enum hl_lexeme_kind {
    HL_LEXEME_END,
    HL_LEXEME_WORD, /* A keyword, a bare name or digits. */
    HL_LEXEME_NAME, /* In double quotes or backticks. */
    HL_LEXEME_STRING,
    HL_LEXEME_SYMBOL,   /* One character. */
    HL_LEXEME_UNCLOSED, /* A quote or comment that runs to the end. */
} hl_lexeme_kind;

typedef struct hl_lexeme {
    hl_lexeme_kind kind;
    hl_view text; /* As written. */
} hl_lexeme;

/* The first lexeme at or after `at`, past blanks and comments. */
hl_lexeme hl_lexeme_at(const char *at);

static inline hl_lexeme hl_lexeme_after(hl_lexeme lexeme)
{
    return hl_lexeme_at(lexeme.text.data + lexeme.text.size);
}

/* The same, but a bracket is passed together with all that it encloses. */
hl_lexeme hl_lexeme_skip(hl_lexeme lexeme);

/* Whether it is this keyword, in any case, or this symbol. */
bool hl_lexeme_is(hl_lexeme lexeme, const char *text);

/* Whether it is one of the space-separated keywords or symbols. */
bool hl_lexeme_is_any(hl_lexeme lexeme, const char *choices);

/* The name that a word or quoted name stands for, which the caller owns; NULL for any other lexeme. */
char *hl_lexeme_name(hl_lexeme lexeme);

/* As hl_sql_find_statement. */
const char *hl_statement_find(const char *script, const char **end);

/* The statement without its semicolon, and with Spark's `names` as "names". The caller owns the result. */
char *hl_statement_normalize(const char *statement);

#endif
