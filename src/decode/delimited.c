/* Fields between delimiters, by position. Nothing is quoted or escaped. Raw text is the case of no delimiter. */

#include "base/hot.h"
#include "decode/decode.h"
#include "decode/json_scan.h"
#include "decode/row_builder.h"

typedef struct delimited_parser {
    hl_message_parser parser;
    const hl_input_rules *rules;
    hl_field layout; /* Zeroed until the first message, if nothing names the fields. */
    bool is_declared;
    hl_token *tokens;
    hl_column_map columns;
    bool has_split; /* A message has given all its names to the builder. */
    hl_buf padded;
    hl_buf reason;
} delimited_parser;

static void name_tokens(delimited_parser *self)
{
    size_t count = self->layout.child_count;
    self->tokens = hl_alloc(count + 1, sizeof *self->tokens);
    self->tokens[0] = (hl_token){.kind = HL_TOKEN_OBJECT, .span = (uint32_t)count + 1};
    for (size_t i = 0; i < count; i++)
        self->tokens[i + 1] =
            (hl_token){.name = hl_view_of(self->layout.children[i].name), .span = 1, .kind = HL_TOKEN_CELL};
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
    self->has_split |= !out->problem;
    if (!out->problem && self->is_declared) {
        out->declared = &self->layout;
        out->is_newly_declared = true;
    }
    return HL_OK;
}

/* The text ends with one more delimiter, and has padding. NULL if the field is not UTF-8. */
static inline const char *scan_field(const char *start, char delimiter)
{
    unsigned high_bits = 0;
    for (const char *at = start;; at += sizeof(__m128i)) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(const void *)at);
        unsigned stops = (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(delimiter)));
        high_bits |= (unsigned)_mm_movemask_epi8(bytes) & (stops ^ (stops - 1));
        if (stops) {
            at += __builtin_ctz(stops);
            return !high_bits || hl_is_utf8(hl_view_at(start, (size_t)(at - start))) ? at : NULL;
        }
    }
}

/* Returns the delimiter that ends the field, or NULL if the message is not plain. */
static inline const char *read_field(const char *at, char delimiter, ptrdiff_t child, hl_row_builder *builder,
                                     hl_batch *rows)
{
    hl_type type = child < 0 ? HL_TYPE_BINARY : rows->children[child].type;
    if (type == HL_TYPE_DOUBLE || type == HL_TYPE_LONG || type == HL_TYPE_INT) {
        hl_scanned_number number;
        const char *end = hl_scan_number(at, &number);
        if (end && *end == delimiter && hl_scanned_append(number, &rows->children[child]))
            return end;
    }
    const char *end = scan_field(at, delimiter);
    if (!end)
        return NULL;
    hl_view text = hl_view_at(at, (size_t)(end - at));
    if (type == HL_TYPE_STRING)
        hl_append_padded_string(text, &rows->children[child]);
    else if (!hl_row_builder_append_member(builder, child, &(hl_token){.text = text, .span = 1, .kind = HL_TOKEN_CELL},
                                           rows))
        return NULL;
    return end;
}

static inline bool read_fields(delimited_parser *self, hl_view message, hl_row_builder *builder, hl_batch *rows)
{
    if (!message.size || message.size > HL_MAX_MESSAGE_BYTES ||
        hl_without_byte_order_mark(message).size != message.size)
        return false;
    char delimiter = *self->rules->delimiter.data;
    char *text = memcpy(hl_buf_reserve(&self->padded, message.size + 1 + HL_TOKEN_PADDING), message.data, message.size);
    text[message.size] = delimiter;
    const char *at = text;
    const char *end = text + message.size;
    const ptrdiff_t *children = self->columns.children.items;
    for (size_t i = 0, count = self->columns.children.count; i < count; i++, at++) {
        at = at > end ? NULL : read_field(at, delimiter, children[i], builder, rows);
        if (!at)
            return false;
    }
    return at > end;
}

HL_HOT static size_t read_rows(hl_message_parser *parser, const hl_view *messages, size_t count,
                               hl_row_builder *builder, hl_batch *rows)
{
    delimited_parser *self = (delimited_parser *)parser;
    if (!self->has_split)
        return 0;
    if (!self->columns.children.count || self->columns.is_unusable) {
        hl_column_map_free(&self->columns);
        for (size_t i = 0; i < self->layout.child_count; i++)
            hl_column_map_add(&self->columns, builder, self->tokens[i + 1].name);
    }
    size_t done = 0;
    for (; done < count && !self->columns.is_unusable; done++) {
        hl_prefetch_ahead(messages, done, count);
        if (!hl_column_map_end_row(&self->columns, read_fields(self, messages[done], builder, rows), builder, rows))
            break;
    }
    return done;
}

/* A delimiter must stop the scanner of numbers, and be no part of a longer character. */
static bool has_short_way(const hl_input_rules *rules)
{
    return rules->delimiter.size == 1 && (uint8_t)*rules->delimiter.data < 0x80 &&
           !strchr("0123456789.-", *rules->delimiter.data) && !rules->has_decimal_comma;
}

static void free_parser(hl_message_parser *parser)
{
    delimited_parser *self = (delimited_parser *)parser;
    hl_field_free(&self->layout);
    hl_buf_free(&self->padded);
    hl_buf_free(&self->reason);
    hl_column_map_free(&self->columns);
    free(self->tokens);
    free(self);
}

hl_message_parser *hl_delimited_parser_new(const hl_input_rules *rules, const hl_field *schema)
{
    delimited_parser *self = hl_new(delimited_parser);
    const hl_field *layout = rules->layout.name ? &rules->layout : schema;
    *self = (delimited_parser){
        .parser = {.parse = parse, .read_rows = has_short_way(rules) ? read_rows : NULL, .free = free_parser},
        .rules = rules,
        .is_declared = !layout};
    if (layout) {
        self->layout = hl_field_copy(layout);
        name_tokens(self);
    }
    return &self->parser;
}
