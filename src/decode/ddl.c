#include <ctype.h>
#include <strings.h>

#include "base/text.h"
#include "decode/schema_text.h"

typedef struct parser {
    hl_view text;
    size_t at; /* Never at a space or a comment. */
    size_t field_count;
    hl_error *err;
} parser;

/* Hudi stores Spark's bytes and shorts as ints. */
static const struct {
    const char *name;
    hl_type type;
} type_names[] = {
    {"boolean", HL_TYPE_BOOLEAN},
    {"bool", HL_TYPE_BOOLEAN},
    {"tinyint", HL_TYPE_INT},
    {"byte", HL_TYPE_INT},
    {"smallint", HL_TYPE_INT},
    {"short", HL_TYPE_INT},
    {"int", HL_TYPE_INT},
    {"integer", HL_TYPE_INT},
    {"bigint", HL_TYPE_LONG},
    {"long", HL_TYPE_LONG},
    {"float", HL_TYPE_FLOAT},
    {"real", HL_TYPE_FLOAT},
    {"double", HL_TYPE_DOUBLE},
    {"decimal", HL_TYPE_DECIMAL},
    {"dec", HL_TYPE_DECIMAL},
    {"numeric", HL_TYPE_DECIMAL},
    {"date", HL_TYPE_DATE},
    {"timestamp", HL_TYPE_TIMESTAMP},
    {"timestamp_ltz", HL_TYPE_TIMESTAMP},
    {"timestamp_ntz", HL_TYPE_TIMESTAMP_NTZ},
    {"string", HL_TYPE_STRING},
    {"varchar", HL_TYPE_STRING},
    {"char", HL_TYPE_STRING},
    {"character", HL_TYPE_STRING},
    {"binary", HL_TYPE_BINARY},
    {"struct", HL_TYPE_STRUCT},
    {"array", HL_TYPE_ARRAY},
    {"map", HL_TYPE_MAP},
};

static char peek(const parser *self, size_t ahead)
{
    return (char)(self->at + ahead < self->text.size ? self->text.data[self->at + ahead] : 0);
}

static void advance(parser *self, size_t size)
{
    self->at += size;
    for (bool in_comment = false; self->at < self->text.size; self->at++) {
        in_comment = (in_comment && peek(self, 0) != '\n') || (peek(self, 0) == '-' && peek(self, 1) == '-');
        if (!in_comment && !isspace((unsigned char)peek(self, 0)))
            break;
    }
}

static bool fail(const parser *self, const char *problem)
{
    size_t left = self->text.size - self->at;
    if (left)
        hl_error_set(self->err, HL_BAD_OPTION, "%s at character %zu, '%.*s'", problem, self->at + 1,
                     (int)HL_MIN(left, 30), self->text.data + self->at);
    else
        hl_error_set(self->err, HL_BAD_OPTION, "%s at the end, after '%.*s'", problem, (int)HL_MIN(self->at, 30),
                     self->text.data + self->at - HL_MIN(self->at, 30));
    return false;
}

static hl_view next_word(const parser *self)
{
    size_t size = 0;
    while (isalnum((unsigned char)peek(self, size)) || peek(self, size) == '_' || peek(self, size) & 0x80)
        size++;
    return hl_view_at(self->text.data + self->at, size);
}

static bool take_word(parser *self, const char *wanted)
{
    hl_view word = next_word(self);
    bool found = word.size == strlen(wanted) && strncasecmp(word.data, wanted, word.size) == 0;
    if (found)
        advance(self, word.size);
    return found;
}

static bool take(parser *self, char wanted)
{
    bool found = peek(self, 0) == wanted;
    if (found)
        advance(self, 1);
    return found;
}

static bool expect(parser *self, char wanted)
{
    char problem[] = "expected ' '";
    problem[sizeof problem - 3] = wanted;
    return take(self, wanted) || fail(self, problem);
}

/* A quote that is doubled, or in a comment follows a backslash, is part of the text. */
static bool take_quoted(parser *self, hl_buf *out)
{
    char quote = peek(self, 0);
    size_t size = 1;
    for (; peek(self, size) != quote || peek(self, size + 1) == quote; size++) {
        size += peek(self, size) == quote || (peek(self, size) == '\\' && quote != '`');
        if (!peek(self, size))
            return fail(self, "a quote is not closed");
        hl_buf_append_byte(out, peek(self, size));
    }
    advance(self, size + 1);
    return true;
}

static bool take_number(parser *self, int64_t min, int64_t max, const char *problem, int *out)
{
    hl_view word = next_word(self);
    int64_t number;
    if (!hl_parse_int64(word, &number) || number < min || number > max)
        return fail(self, problem);
    advance(self, word.size);
    *out = (int)number;
    return true;
}

static bool take_sizes(parser *self, hl_field *field)
{
    int length;
    field->precision = field->type == HL_TYPE_DECIMAL ? 10 : 0;
    if ((field->type != HL_TYPE_DECIMAL && field->type != HL_TYPE_STRING) || !take(self, '('))
        return true;
    if (field->type == HL_TYPE_STRING)
        return take_number(self, 0, INT32_MAX, "expected a length", &length) && expect(self, ')');
    return take_number(self, 1, HL_MAX_DECIMAL_PRECISION, "expected a precision from 1 to 38", &field->precision) &&
           (!take(self, ',') ||
            take_number(self, 0, field->precision, "expected a scale from 0 to the precision", &field->scale)) &&
           expect(self, ')');
}

static bool take_fields(parser *self, int depth, hl_field *parent);

/* *out is to be freed on failure too. */
static bool take_type(parser *self, int depth, hl_field *out)
{
    size_t found = 0;
    *out = (hl_field){0};
    _Static_assert(HL_MAX_NESTING == 64, "as the message says");
    if (depth >= HL_MAX_NESTING)
        return fail(self, "types are nested more than 64 deep");
    if (++self->field_count > HL_MAX_FIELDS)
        return fail(self, "there are more than 10000 fields");
    while (found < HL_COUNT(type_names) && !take_word(self, type_names[found].name))
        found++;
    if (found == HL_COUNT(type_names))
        return fail(self, "expected a type such as string, long, double, decimal(10,2), timestamp or array<int>");

    hl_type type = type_names[found].type;
    if (!hl_type_is_repeated(type)) {
        *out = hl_field_make("", type);
        return type == HL_TYPE_STRUCT ? expect(self, '<') && take_fields(self, depth + 1, out) && expect(self, '>')
                                      : take_sizes(self, out);
    }
    hl_field first = {0};
    hl_field second = {0};
    bool is_map = type == HL_TYPE_MAP;
    bool is_read = expect(self, '<') && take_type(self, depth + 1 + is_map, &first) &&
                   (!is_map || (expect(self, ',') && take_type(self, depth + 2, &second))) && expect(self, '>');
    *out = is_map ? hl_field_make_map("", first, second) : hl_field_make_array("", first);
    return is_read;
}

static bool take_name(parser *self, const hl_field *parent, hl_buf *name)
{
    size_t start = self->at;
    hl_view word = next_word(self);
    if (word.size) {
        hl_buf_append_view(name, word);
        advance(self, word.size);
    } else if (peek(self, 0) != '`') {
        return fail(self, "expected a field's name");
    } else if (!take_quoted(self, name)) {
        return false;
    }
    if (!hl_field_child(parent, hl_buf_text(name)))
        return true;
    self->at = start;
    return fail(self, "a name is used twice");
}

static bool take_attributes(parser *self, hl_field *field)
{
    hl_buf comment = {0};
    bool is_read = true;
    while (is_read) {
        if (take_word(self, "not")) {
            field->nullable = false;
            is_read = take_word(self, "null") || fail(self, "expected NULL");
        } else if (take_word(self, "comment")) {
            is_read = peek(self, 0) == '\'' || peek(self, 0) == '"' ? take_quoted(self, &comment)
                                                                    : fail(self, "expected a comment in quotes");
        } else {
            break;
        }
    }
    hl_buf_free(&comment);
    return is_read;
}

static bool take_fields(parser *self, int depth, hl_field *parent)
{
    bool is_read;
    do {
        hl_buf name = {0};
        hl_field field = {0};
        is_read = take_name(self, parent, &name);
        if (is_read) {
            take(self, ':');
            is_read = take_type(self, depth, &field) && take_attributes(self, &field);
        }
        hl_field_rename(&field, hl_buf_text(&name));
        hl_field_add(parent, field);
        hl_buf_free(&name);
    } while (is_read && take(self, ','));
    return is_read;
}

static hl_status finish(const parser *self, bool is_read, hl_field *out)
{
    if (is_read && (self->at == self->text.size || fail(self, "expected ',' or the end")))
        return HL_OK;
    hl_field_free(out);
    return HL_BAD_OPTION;
}

hl_status hl_ddl_parse_schema(hl_view text, hl_field *out, hl_error *err)
{
    parser self = {.text = text, .err = err};
    advance(&self, 0);
    parser trial = self;
    bool is_wrapped = take_word(&trial, "struct") && take(&trial, '<');
    if (is_wrapped)
        self = trial;
    *out = hl_schema_make();
    return finish(&self, take_fields(&self, 1, out) && (!is_wrapped || expect(&self, '>')), out);
}

hl_status hl_ddl_parse_type(hl_view text, hl_field *out, hl_error *err)
{
    parser self = {.text = text, .err = err};
    advance(&self, 0);
    return finish(&self, take_type(&self, 1, out), out);
}
