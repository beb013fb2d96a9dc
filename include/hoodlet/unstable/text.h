#ifndef HOODLET_UNSTABLE_TEXT_H
#define HOODLET_UNSTABLE_TEXT_H

/* What the command line needs to make sense of what people type, and to show them text. */

#include <stdbool.h>

/* Whether `typed` is likely a slip for `real`. */
bool hl_option_is_near(const char *typed, const char *real);

/* `text` made safe for a terminal: control characters and bytes that are not UTF-8 become escapes such as \n and \x1b.
 * The caller releases the result with free(). */
char *hl_text_printable(const char *text);

/* Finds the first statement of a script. Returns where it starts, past blanks and comments, or NULL if there is none.
 * *end is then just past its semicolon, or NULL if the text stops before one. */
const char *hl_sql_find_statement(const char *script, const char **end);

#endif
