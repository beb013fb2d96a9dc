/* Fields between delimiters, by position. Nothing is quoted or escaped. Raw text is the case of no delimiter. */

#include "decode/float_parse.h"
#include "decode/message_parser.h"
#include "decode/utf8.h"

/* So many digits always fit a long. */
#define SAFE_DIGITS 18

typedef struct delimited_parser {
    hl_message_parser parser;
    const hl_input_rules *rules;
    hl_field layout; /* Zeroed until the first message, if nothing names the fields. */
    bool is_declared;
    hl_token *tokens;
    hl_buf padded;
    hl_buf reason;
} delimited_parser;

static void name_tokens(delimited_parser *self)
{
    size_t count = self->layout.child_count;
    self->tokens = hl_alloc(count + 1, sizeof *self->tokens);
    self->tokens[0] = (hl_token){.kind = HL_TOKEN_OBJECT, .span = (uint32_t)count + 1};
    for (size_t i = 0; i < count; i++)
        self->tokens[i + 1] = (hl_token){.name = hl_view_of(self->layout.children[i].name), .span = 1};
}

/* Where the field that starts at `at` ends. */
static inline const char *find_end(hl_view delimiter, const char *at, const char *end)
{
    const char *found = NULL;
    if (delimiter.size == 1)
        found = memchr(at, *delimiter.data, (size_t)(end - at));
    else if (delimiter.size)
        found = memmem(at, (size_t)(end - at), delimiter.data, delimiter.size);
    return found ? found : end;
}

static size_t count_fields(hl_view delimiter, hl_view message)
{
    const char *end = message.data + message.size;
    size_t count = 1;
    for (const char *at = message.data; (at = find_end(delimiter, at, end)) < end; at += delimiter.size)
        count++;
    return count;
}

/* As Spark names the columns of a file without a header. */
static void lay_out_as_text(delimited_parser *self, size_t count)
{
    self->layout = hl_schema_make();
    for (size_t i = 0; i < HL_MIN(count, HL_MAX_FIELDS); i++) {
        char *name = hl_format("_c%zu", i);
        hl_field_add(&self->layout, hl_field_make(name, HL_TYPE_STRING));
        free(name);
    }
    name_tokens(self);
}

/* Leaves leading zeroes, spaces and the like to the rules for cells. */
static inline bool read_plain_integer(hl_view text, int64_t *out)
{
    size_t start = text.size > 1 && *text.data == '-';
    if (!text.size || text.size > SAFE_DIGITS || (text.data[start] == '0' && text.size > 1))
        return false;
    int64_t value = 0;
    for (size_t i = start; i < text.size; i++) {
        unsigned digit = (unsigned)text.data[i] - '0';
        if (digit > 9)
            return false;
        value = value * 10 + digit;
    }
    *out = start ? -value : value;
    return true;
}

/* Does here the work of the commonest cells, whose column is known. */
static inline hl_token_kind classify(const delimited_parser *self, hl_type type, hl_token *token)
{
    if (type == HL_TYPE_STRING)
        return HL_TOKEN_STRING;
    if ((type == HL_TYPE_LONG || type == HL_TYPE_INT) && read_plain_integer(token->text, &token->integer))
        return HL_TOKEN_INTEGER;
    if (type == HL_TYPE_DOUBLE && !self->rules->has_decimal_comma &&
        hl_double_parse(token->text.data, token->text.size, &token->real) == HL_NUMBER_FITS)
        return HL_TOKEN_REAL;
    return HL_TOKEN_CELL;
}

/* False if there are more or fewer fields than the layout has. */
static bool split(delimited_parser *self, hl_view message)
{
    hl_view delimiter = hl_buf_view(&self->rules->delimiter);
    const char *at = memcpy(hl_buf_reserve(&self->padded, message.size + HL_TOKEN_PADDING), message.data, message.size);
    const char *end = at + message.size;
    for (size_t i = 0; i < self->layout.child_count; i++) {
        hl_token *token = &self->tokens[i + 1];
        const char *field_end = find_end(delimiter, at, end);
        token->text = hl_view_at(at, (size_t)(field_end - at));
        token->kind = classify(self, self->layout.children[i].type, token);
        if (field_end == end)
            return i + 1 == self->layout.child_count;
        at = field_end + delimiter.size;
    }
    return false;
}

static const char *find_problem(delimited_parser *self, hl_view message)
{
    hl_view delimiter = hl_buf_view(&self->rules->delimiter);
    if (!message.size && delimiter.size)
        return "it is empty";
    if (!hl_is_utf8(message))
        return "it is not valid UTF-8";
    if (!self->layout.name)
        lay_out_as_text(self, count_fields(delimiter, message));
    if (split(self, message))
        return NULL;
    size_t expected = self->layout.child_count;
    size_t found = count_fields(delimiter, message);
    self->reason.size = 0;
    hl_buf_printf(&self->reason, "%zu field%s expected, %zu found%s", expected, expected == 1 ? "" : "s", found,
                  found == 1 ? "; is --delimiter right?" : "");
    return hl_buf_text(&self->reason);
}

static hl_status parse(hl_message_parser *parser, hl_view message, hl_parsed *out, hl_error *err)
{
    (void)err;
    delimited_parser *self = (delimited_parser *)parser;
    out->problem = find_problem(self, hl_without_byte_order_mark(message.data ? message : hl_view_of("")));
    out->record = self->tokens;
    if (!out->problem && self->is_declared) {
        out->declared = &self->layout;
        out->is_newly_declared = true;
    }
    return HL_OK;
}

static void free_parser(hl_message_parser *parser)
{
    delimited_parser *self = (delimited_parser *)parser;
    hl_field_free(&self->layout);
    hl_buf_free(&self->padded);
    hl_buf_free(&self->reason);
    free(self->tokens);
    free(self);
}

hl_message_parser *hl_delimited_parser_new(const hl_input_rules *rules, const hl_field *schema)
{
    delimited_parser *self = hl_new(delimited_parser);
    const hl_field *layout = rules->layout.name ? &rules->layout : schema;
    *self = (delimited_parser){.parser = {.parse = parse, .free = free_parser}, .rules = rules, .is_declared = !layout};
    if (layout) {
        self->layout = hl_field_copy(layout);
        name_tokens(self);
    }
    return &self->parser;
}
