/* Following a plan over the bytes of a message. */

#include <emmintrin.h>

#include "base/hot.h"
#include "decode/avro_step.h"
#include "decode/utf8.h"
#include "format/avro_wire.h"

typedef struct reading {
    hl_tokens *tokens;
    const char *problem; /* If the cursor alone does not tell. */
    hl_view field;       /* The innermost in which it failed. */
} reading;

static inline void refuse(reading *self, hl_cursor *in, const char *problem)
{
    self->problem = in->failed ? self->problem : problem;
    hl_cursor_fail(in);
}

/* Most text is short and ASCII, and the padding lets it be read a vector at a time. */
static inline bool is_utf8(hl_view text)
{
    unsigned high_bits = 0;
    for (size_t at = 0; at < text.size; at += sizeof(__m128i)) {
        unsigned bits = (unsigned)_mm_movemask_epi8(_mm_loadu_si128((const __m128i *)(const void *)(text.data + at)));
        high_bits |= bits & ((1U << HL_MIN(text.size - at, sizeof(__m128i))) - 1);
    }
    return !high_bits || hl_is_utf8(text);
}

static inline hl_view read_string(reading *self, hl_cursor *in)
{
    hl_view text = hl_avro_read_bytes(in);
    if (!is_utf8(text))
        refuse(self, in, "is not valid UTF-8");
    return text;
}

static void read_container(reading *self, const hl_avro_step *how, const hl_avro_step *branch, hl_cursor *in);

static void read_symbol(const hl_avro_step *how, hl_cursor *in, hl_token *token)
{
    const json_t *symbols = how->type->symbols;
    const json_t *symbol = json_array_get(symbols, hl_avro_read_index(in, json_array_size(symbols)));
    token->kind = HL_TOKEN_CELL; /* A string would need padding. */
    token->text = hl_view_at(json_string_value(symbol), json_string_length(symbol));
}

__attribute__((always_inline)) static inline void read_value(reading *self, const hl_avro_step *how, hl_view name,
                                                             hl_cursor *in)
{
    if (__builtin_expect(self->tokens->count >= HL_MAX_RECORD_VALUES, 0)) {
        refuse(self, in, "makes more than 1,000,000 values");
        return;
    }
    hl_vec_reserve(self->tokens, self->tokens->count + 1);
    hl_token *token = &self->tokens->items[self->tokens->count++];
    *token = (hl_token){.name = name, .span = 1};
    if (how->kind == HL_AVRO_UNION) {
        const hl_avro_step *branch = &how->inner.items[hl_avro_read_index(in, how->inner.count)];
        if (how->type->is_wide && branch->kind != HL_AVRO_NULL) {
            read_container(self, how, branch, in);
            return;
        }
        how = branch;
    }
    token->kind = how->token_kind;
    token->scale = how->scale;
    switch (how->kind) {
    case HL_AVRO_NULL:
        token->kind = HL_TOKEN_NULL;
        break;
    case HL_AVRO_BOOLEAN:
        token->kind = HL_TOKEN_BOOLEAN;
        token->text = hl_avro_read_boolean(in) ? hl_view_of("true") : hl_view_of("false");
        break;
    case HL_AVRO_INT:
        token->integer = hl_avro_read_int(in);
        break;
    case HL_AVRO_LONG:
        token->integer = hl_avro_read_long(in);
        break;
    case HL_AVRO_FLOAT:
        token->kind = HL_TOKEN_FLOAT;
        token->real = hl_avro_read_float(in);
        break;
    case HL_AVRO_DOUBLE:
        token->kind = HL_TOKEN_DOUBLE;
        token->real = hl_avro_read_double(in);
        break;
    case HL_AVRO_BYTES:
        token->text = hl_avro_read_bytes(in);
        break;
    case HL_AVRO_FIXED:
        token->text = hl_cursor_bytes(in, how->type->size);
        break;
    case HL_AVRO_STRING:
        token->kind = HL_TOKEN_STRING;
        token->text = read_string(self, in);
        break;
    case HL_AVRO_ENUM:
        read_symbol(how, in, token);
        break;
    default:
        read_container(self, how, NULL, in);
    }
}

static void read_one(reading *self, const hl_avro_step *how, hl_view name, hl_cursor *in)
{
    read_value(self, how, name, in);
}

static void read_fields(reading *self, const hl_avro_step *record, hl_cursor *in)
{
    for (size_t i = 0; i < record->inner.count && !in->failed; i++) {
        const hl_avro_step *field = &record->inner.items[i];
        if (field->is_default) {
            hl_cursor constant = hl_cursor_over(hl_buf_view(&field->bytes));
            read_one(self, field, field->name, &constant);
            in->failed = constant.failed;
        } else {
            read_value(self, field, field->name, in);
        }
        if (in->failed && !self->field.data)
            self->field = field->name;
    }
}

static void read_items(reading *self, const hl_avro_step *how, hl_cursor *in)
{
    for (uint64_t count; (count = hl_avro_read_item_count(in));)
        for (; count && !in->failed; count--)
            read_one(self, how->inner.items, how->kind == HL_AVRO_MAP ? read_string(self, in) : (hl_view){0}, in);
}

/* Fills the last token, and appends those inside it. `branch` is set for a union that is read as a struct. */
static void read_container(reading *self, const hl_avro_step *how, const hl_avro_step *branch, hl_cursor *in)
{
    size_t index = self->tokens->count - 1;
    hl_avro_kind kind = how->kind;
    if (branch)
        read_one(self, branch, branch->name, in);
    else if (kind == HL_AVRO_RECORD)
        read_fields(self, how, in);
    else
        read_items(self, how, in);
    hl_token *token = &self->tokens->items[index];
    token->kind = kind == HL_AVRO_ARRAY ? HL_TOKEN_ARRAY : HL_TOKEN_OBJECT;
    token->span = (uint32_t)(self->tokens->count - index);
}

static inline hl_cursor pad(hl_view bytes, hl_buf *room)
{
    char *copy = hl_buf_reserve(room, bytes.size + HL_TOKEN_PADDING);
    return hl_cursor_over(hl_view_at(memcpy(copy, bytes.data, bytes.size), bytes.size));
}

const char *hl_avro_plan_read(const hl_avro_plan *plan, hl_view bytes, hl_avro_tokens *out)
{
    out->list.count = out->reason.size = 0;
    hl_cursor in = pad(bytes, &out->padded);
    reading self = {.tokens = &out->list};
    read_one(&self, &plan->root, (hl_view){0}, &in);
    if (!in.failed && !in.left)
        return NULL;
    if (in.failed)
        hl_buf_printf(&out->reason, "%s%.*s %s", self.field.data ? "field " : "it", HL_VIEW_ARGS(self.field),
                      self.problem ? self.problem : "is cut short or is not of its type");
    else
        hl_buf_printf(&out->reason, "%zu byte%s left after the last field", in.left, in.left == 1 ? " is" : "s are");
    return hl_buf_text(&out->reason);
}

/* The commonest values go straight into their column. Returns where the value ends, or NULL with nothing done. */
static inline const char *read_usual(const hl_avro_step *field, const char *at, const char *end, hl_column *column)
{
    bool has_tag = field->usual_tag >= 0;
    if (column->type != field->usual_type || (has_tag && *at != field->usual_tag) || at + has_tag >= end)
        return NULL;
    at += has_tag;
    hl_cursor in = {at, (size_t)(end - at)};
    if (column->type == HL_TYPE_STRING) {
        hl_view text = hl_avro_read_bytes(&in);
        if (in.failed || !is_utf8(text))
            return NULL;
        hl_append_padded_string(text, column);
    } else if (column->type == HL_TYPE_DOUBLE && in.left >= sizeof(double)) {
        hl_column_append_double(column, hl_avro_read_double(&in));
    } else if (column->type == HL_TYPE_LONG || column->type == HL_TYPE_INT) {
        int64_t value = hl_avro_read_long(&in);
        if (in.failed || (column->type == HL_TYPE_INT && value != (int32_t)value))
            return NULL;
        if (column->type == HL_TYPE_INT)
            hl_column_append_int32(column, (int32_t)value);
        else
            hl_column_append_int64(column, value);
    } else {
        return NULL;
    }
    return in.at;
}

__attribute__((noinline)) static const char *read_other(hl_tokens *tokens, const hl_avro_step *field, const char *at,
                                                        const char *end, ptrdiff_t child, hl_row_builder *builder,
                                                        hl_batch *rows)
{
    hl_cursor in = {at, (size_t)(end - at)};
    hl_cursor constant = hl_cursor_over(hl_buf_view(&field->bytes));
    tokens->count = 0;
    read_one(&(reading){tokens}, field, field->name, field->is_default ? &constant : &in);
    bool is_read = !in.failed && !constant.failed;
    return is_read && hl_row_builder_append_member(builder, child, tokens->items, rows) ? in.at : NULL;
}

void hl_avro_plan_map_columns(const hl_avro_plan *plan, const hl_row_builder *builder, hl_column_map *out)
{
    hl_column_map_free(out);
    out->is_unusable = plan->root.kind != HL_AVRO_RECORD;
    for (size_t i = 0; !out->is_unusable && i < plan->root.inner.count; i++)
        hl_column_map_add(out, builder, plan->root.inner.items[i].name);
}

HL_HOT bool hl_avro_plan_read_row(const hl_avro_plan *plan, hl_view bytes, const hl_column_map *columns,
                                  hl_avro_tokens *scratch, hl_row_builder *builder, hl_batch *rows)
{
    const char *at = pad(bytes, &scratch->padded).at;
    const char *end = at + bytes.size;
    const hl_avro_step *fields = plan->root.inner.items;
    const ptrdiff_t *children = columns->children.items;
    hl_column *targets = rows->children;
    for (size_t i = 0, count = plan->root.inner.count; at && i < count; i++) {
        const char *next = children[i] < 0 ? NULL : read_usual(&fields[i], at, end, &targets[children[i]]);
        at = next ? next : read_other(&scratch->list, &fields[i], at, end, children[i], builder, rows);
    }
    return hl_column_map_end_row(columns, at == end, builder, rows);
}

void hl_avro_tokens_free(hl_avro_tokens *tokens)
{
    hl_vec_free(&tokens->list);
    hl_buf_free(&tokens->padded);
    hl_buf_free(&tokens->reason);
}
