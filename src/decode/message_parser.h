#ifndef HL_DECODE_MESSAGE_PARSER_H
#define HL_DECODE_MESSAGE_PARSER_H

/* One format's messages into tokens. A parser is used by one thread at a time. */

#include "columns/column.h"
#include "decode/rules.h"
#include "decode/token.h"

/* What it points to is the parser's, until its next call. */
typedef struct hl_parsed {
    const char *problem; /* Why it is a bad message, or NULL. */
    const hl_token *record;
    const hl_field *declared; /* The record's schema, in a format that has one. */
    bool is_newly_declared;   /* This parser has not given that schema before. */
    bool is_delete;           /* Then any field may be missing. */
} hl_parsed;

struct hl_row_builder;

typedef struct hl_message_parser {
    /* `out` is zeroed. It fails only for a cause that is not the message's. */
    hl_status (*parse)(struct hl_message_parser *self, hl_view message, hl_parsed *out, hl_error *err);
    /* Shows it the messages that are about to be parsed. May be NULL. */
    hl_status (*look_ahead)(struct hl_message_parser *self, const hl_view *messages, size_t count, hl_error *err);
    /* The short way, past tokens: appends a row for each leading message that is plain, and returns how many were. It
     * leaves every other to `parse`, and may be NULL. */
    size_t (*read_rows)(struct hl_message_parser *self, const hl_view *messages, size_t count,
                        struct hl_row_builder *builder, hl_batch *rows);
    void (*free)(struct hl_message_parser *self);
} hl_message_parser;

/* A schema registry's clients put a zero byte and a schema's id in front of a message. */
#define HL_FRAME_BYTES 5

static inline bool hl_is_framed(hl_view message)
{
    return message.size >= HL_FRAME_BYTES && *message.data == '\0';
}

/* Another thread wrote the messages, so they are seldom in this core's cache. */
static inline void hl_prefetch_ahead(const hl_view *messages, size_t index, size_t count)
{
    hl_view ahead = messages[HL_MIN(index + 3, count - 1)];
    for (size_t at = 0; at < HL_MIN(ahead.size, 512); at += 64)
        __builtin_prefetch(ahead.data + at);
}

/* These borrow their arguments. `schema` is the one that rows will have, or NULL while it is being inferred. */
hl_message_parser *hl_json_message_parser_new(void);
hl_message_parser *hl_delimited_parser_new(const hl_input_rules *rules, const hl_field *schema);
hl_message_parser *hl_debezium_parser_new(const hl_input_rules *rules, const hl_field *schema);
hl_message_parser *hl_key_parser_new(const hl_input_rules *rules, const hl_field *schema);

/* What an Avro schema declares. A failure makes every message under it a bad one. */
typedef hl_status (*hl_avro_declarer)(const hl_avro_type *type, hl_field *out, hl_error *err);

HL_MUST_USE hl_status hl_avro_declare_record(const hl_avro_type *type, hl_field *out, hl_error *err);
hl_message_parser *hl_avro_parser_new(const hl_input_rules *rules, const hl_field *schema, hl_avro_declarer declare);

/* Gives values as they were sent, which need not be objects, and declares them as connect_types.h does. */
hl_message_parser *hl_connect_parser_new(const hl_input_rules *rules);

#endif
