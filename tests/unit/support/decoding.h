#ifndef HL_TESTS_DECODING_H
#define HL_TESTS_DECODING_H

/* Messages and options written down as text, with ' for ". */

#include "decode/decode.h"

/* From `name=value` lines. The caller frees the result. */
hl_options *options_of(const char *lines);

/* One message a line, each in an allocation of exactly its size, so that reading past one is caught. */
typedef HL_VEC(hl_view) test_messages;

test_messages messages_of(const char *lines);
void messages_free(test_messages *messages);

/* Appends a line for each message: its row as JSON, or `!` and the reason why it has none. */
void decode_as_text(const char *option_lines, const char *ddl, const test_messages *messages, hl_buf *out);

void decode_keys_as_text(const char *option_lines, const char *ddl, const test_messages *keys, hl_buf *out);

void assert_decoded(const char *option_lines, const char *ddl, const char *lines, const char *wanted);

#endif
