/* A Kafka key as the key fields of a row. Producers choose the form of keys apart from that of values, so each key
 * shows its own: framed Avro, a JSON object or string, or plain text. */

#include "decode/connect_values.h"
#include "decode/message_parser.h"
#include "decode/utf8.h"

typedef struct key_parser {
    hl_message_parser parser;
    const hl_input_rules *rules;
    const hl_field *wanted;
    hl_names *paths; /* Of each key field, split at the dots. */
    hl_message_parser *connect;
    hl_connect_values values;
    hl_tokens tokens;
    hl_buf text;
} key_parser;

static size_t field_count(const key_parser *self)
{
    return self->rules->key_paths.count;
}

/* Appends `value` inside an object for each dot in the field's name. */
static void add_field(key_parser *self, size_t field, hl_token value)
{
    const hl_names *path = &self->paths[field];
    for (size_t i = 0; i < path->count; i++) {
        hl_token token = i + 1 < path->count ? (hl_token){.kind = HL_TOKEN_OBJECT} : value;
        token.name = hl_view_of(path->items[i]);
        token.span = (uint32_t)(path->count - i);
        hl_vec_push(&self->tokens, token);
    }
    self->tokens.items[0].span = (uint32_t)self->tokens.count;
}

static const char *refuse_fields(key_parser *self, const char *problem)
{
    char *names = hl_names_join(&self->rules->key_paths, ",");
    self->text.size = 0;
    hl_buf_printf(&self->text, "%s the table's key, which is %s", problem, names);
    free(names);
    return hl_buf_text(&self->text);
}

static const char *read_plain(key_parser *self, hl_view key, hl_parsed *out)
{
    if (!hl_is_utf8(key) || memchr(key.data, '\0', key.size))
        return hl_is_framed(key) && !self->rules->registry ? "it is not text; a key in Avro needs --registry"
                                                           : "it is not text";
    hl_view delimiter = hl_buf_view(&self->rules->delimiter);
    for (size_t i = 0; i < field_count(self); i++) {
        bool is_last = i + 1 == field_count(self);
        const char *end =
            field_count(self) > 1 && delimiter.size ? memmem(key.data, key.size, delimiter.data, delimiter.size) : NULL;
        if (is_last == (end != NULL))
            return refuse_fields(self, "it has not one value for each field of");
        size_t size = end ? (size_t)(end - key.data) : key.size;
        add_field(self, i, (hl_token){.kind = HL_TOKEN_CELL, .text = hl_view_at(key.data, size)});
        if (end)
            key = hl_view_at(end + delimiter.size, key.size - size - delimiter.size);
    }
    out->record = self->tokens.items;
    return NULL;
}

/* A key that lacks a field would delete some other row, or none. */
static bool has_field(key_parser *self, const hl_token *object, const hl_names *path)
{
    for (size_t i = 0; object && i < path->count; i++) {
        const hl_token *found = NULL;
        HL_FOR_EACH_INSIDE (item, object) {
            self->text.size = 0;
            hl_respell_name(item->name, &self->text);
            found = strcmp(hl_buf_text(&self->text), path->items[i]) == 0 ? item : found;
        }
        object = found;
    }
    return object;
}

static const char *read_structured(key_parser *self, const hl_parsed *sent, size_t size, hl_parsed *out)
{
    const hl_field *guide = self->rules->format == HL_FORMAT_DEBEZIUM ? self->wanted : NULL;
    bool is_object = sent->record->kind == HL_TOKEN_OBJECT;
    const char *problem =
        hl_connect_values_read(&self->values, sent->record, size, sent->declared, is_object ? guide : NULL);
    const hl_token *value = self->values.tokens.items;
    if (problem)
        return problem;
    if (!is_object && (field_count(self) > 1 || value->span > 1))
        return refuse_fields(self, "it has not one value for each field of");
    for (size_t i = 0; is_object && i < field_count(self); i++)
        if (!has_field(self, value, &self->paths[i]))
            return refuse_fields(self, "it lacks a field of");
    if (!is_object)
        add_field(self, 0, *value);
    out->record = is_object ? value : self->tokens.items;
    return NULL;
}

static hl_status parse(hl_message_parser *parser, hl_view key, hl_parsed *out, hl_error *err)
{
    key_parser *self = (key_parser *)parser;
    out->is_delete = true;
    if (!key.size) {
        out->problem = key.data ? "it is empty" : "there is none";
        return HL_OK;
    }
    self->tokens.count = 0;
    hl_vec_push(&self->tokens, (hl_token){.kind = HL_TOKEN_OBJECT, .span = 1});
    bool is_avro = self->rules->registry && hl_is_framed(key);
    hl_view structured = key;
    if (*key.data == '"') { /* The parser takes only objects. */
        self->text.size = 0;
        hl_buf_append_text(&self->text, "{\"payload\":");
        hl_buf_append_view(&self->text, key);
        hl_buf_append_byte(&self->text, '}');
        structured = hl_buf_view(&self->text);
    }
    hl_parsed sent = {0};
    hl_status status =
        is_avro || *structured.data == '{' ? self->connect->parse(self->connect, structured, &sent, err) : HL_OK;
    /* Text such as {6F9619FF-8B86} is no broken JSON. */
    bool was_meant = is_avro || (*key.data == '{' && memchr(key.data, '"', key.size));
    if (status == HL_OK && sent.problem && was_meant)
        out->problem = sent.problem;
    else if (status == HL_OK)
        out->problem =
            sent.record && !sent.problem ? read_structured(self, &sent, key.size, out) : read_plain(self, key, out);
    return status;
}

static void free_parser(hl_message_parser *parser)
{
    key_parser *self = (key_parser *)parser;
    for (size_t i = 0; i < field_count(self); i++)
        hl_names_free(&self->paths[i]);
    free(self->paths);
    self->connect->free(self->connect);
    hl_connect_values_free(&self->values);
    hl_vec_free(&self->tokens);
    hl_buf_free(&self->text);
    free(self);
}

hl_message_parser *hl_key_parser_new(const hl_input_rules *rules, const hl_field *schema)
{
    key_parser *self = hl_new(key_parser);
    *self = (key_parser){.parser = {.parse = parse, .free = free_parser},
                         .rules = rules,
                         .wanted = schema,
                         .paths = hl_alloc(rules->key_paths.count, sizeof(hl_names)),
                         .connect = hl_connect_parser_new(rules),
                         .values.rules = rules};
    for (size_t i = 0; i < field_count(self); i++)
        hl_names_split(rules->key_paths.items[i], '.', &self->paths[i]);
    return &self->parser;
}
