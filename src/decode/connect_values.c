#include "decode/connect_values.h"

#include "base/base64.h"
#include "decode/numeral.h"

typedef struct reading {
    hl_connect_values *values;
    bool is_declared; /* The guides are what was sent, and not just the columns. */
} reading;

/* Fields mostly come in the schema's order, so the one at `position` is tried first. */
static const hl_field *find_guide(const reading *self, const hl_field *parent, hl_view name, size_t position)
{
    if (!parent || !hl_type_is_nested(parent->type))
        return NULL;
    if (parent->type != HL_TYPE_STRUCT)
        return parent->type == HL_TYPE_MAP ? &parent->children[0].children[1] : &parent->children[0];
    for (size_t i = 0; i < parent->child_count; i++) {
        const hl_field *child = &parent->children[(position + i) % parent->child_count];
        if (hl_view_equal(hl_view_of(child->name), name))
            return child;
    }
    hl_buf *respelt = &self->values->name;
    respelt->size = 0;
    hl_respell_name(name, respelt);
    return self->is_declared ? NULL : hl_field_child(parent, hl_buf_text(respelt));
}

static bool read_base64(hl_connect_values *values, int64_t scale, hl_token *token)
{
    size_t start = values->bytes.size;
    if (scale != (int16_t)scale || !hl_base64_decode(token->text, &values->bytes))
        return false;
    token->kind = HL_TOKEN_DECIMAL;
    token->scale = (int16_t)scale;
    token->text = hl_view_at(values->bytes.data + start, values->bytes.size - start);
    return true;
}

/* {"scale":1,"value":"B88="} */
static void read_variable_scale(hl_connect_values *values, const hl_token *object, hl_token *token)
{
    const hl_token *scale = hl_token_member(object, "scale");
    const hl_token *value = hl_token_member(object, "value");
    if (object->span != 3 || !value || !hl_token_is_integer(scale) || scale->integer != (int16_t)scale->integer)
        return;
    hl_token decimal = {.name = object->name, .text = value->text, .span = 1, .kind = HL_TOKEN_DECIMAL};
    decimal.scale = (int16_t)scale->integer;
    if (value->kind == HL_TOKEN_BYTES ||
        (value->kind == HL_TOKEN_STRING && read_base64(values, scale->integer, &decimal)))
        *token = decimal;
}

/* Without a schema, the text alone must tell base64 from digits, and a few texts such as 1234 are both. */
static const char *read_decimal_text(const reading *self, const hl_field *guide, hl_token *token)
{
    hl_connect_values *values = self->values;
    hl_decimal_handling handling = self->is_declared ? HL_DECIMALS_PRECISE : values->rules->decimal_handling;
    hl_token text = *token;
    hl_numeral numeral;
    if (handling == HL_DECIMALS_STRING || !read_base64(values, guide->scale, token) ||
        handling == HL_DECIMALS_PRECISE || !hl_numeral_parse(text.text, &numeral) || !numeral.is_plain_integer ||
        numeral.has_padding)
        return NULL;
    values->reason.size = 0;
    hl_buf_printf(&values->reason,
                  "field %s: \"%.*s\" could be digits or base64; give the connector's mode as --decimal-handling",
                  guide->name, HL_VIEW_ARGS(text.text));
    return hl_buf_text(&values->reason);
}

static const char *give_meaning(const reading *self, const hl_token *sent, const hl_field *guide, hl_token *token)
{
    bool is_count = hl_token_is_integer(sent) || sent->kind == HL_TOKEN_INSTANT;
    if (guide->type == HL_TYPE_DECIMAL && sent->kind == HL_TOKEN_STRING)
        return read_decimal_text(self, guide, token);
    if (guide->type == HL_TYPE_DECIMAL && sent->kind == HL_TOKEN_OBJECT) {
        read_variable_scale(self->values, sent, token);
    } else if (guide->type == HL_TYPE_DATE && hl_token_is_integer(sent)) {
        token->kind = HL_TOKEN_DAYS;
    } else if (guide->type == HL_TYPE_DATE && sent->kind == HL_TOKEN_STRING && sent->text.size) {
        token->text.size -= sent->text.data[sent->text.size - 1] == 'Z'; /* As in 2024-03-01Z. */
    } else if (guide->type == HL_TYPE_TIMESTAMP_NTZ && guide->scale && is_count) {
        token->kind = HL_TOKEN_LOCAL_TIME;
        token->scale = (int16_t)guide->scale;
    }
    return NULL;
}

static const char *copy_value(const reading *self, const hl_token *sent, const hl_field *guide)
{
    hl_tokens *tokens = &self->values->tokens;
    size_t index = tokens->count++;
    hl_token *token = &tokens->items[index];
    *token = *sent;
    const char *problem = guide ? give_meaning(self, sent, guide, token) : NULL;
    if (problem || token->span == 1)
        return problem;
    size_t position = 0;
    HL_FOR_EACH_INSIDE (item, sent) {
        problem = copy_value(self, item, find_guide(self, guide, item->name, position++));
        if (problem)
            return problem;
    }
    token->span = (uint32_t)(tokens->count - index);
    return NULL;
}

const char *hl_connect_values_read(hl_connect_values *values, const hl_token *value, size_t message_size,
                                   const hl_field *declared, const hl_field *wanted)
{
    /* Neither may move while it is filled. */
    values->tokens.count = values->bytes.size = 0;
    hl_vec_reserve(&values->tokens, value->span);
    hl_buf_reserve(&values->bytes, message_size);
    return copy_value(&(reading){values, declared != NULL}, value, declared ? declared : wanted);
}

void hl_connect_values_free(hl_connect_values *values)
{
    hl_vec_free(&values->tokens);
    hl_buf_free(&values->bytes);
    hl_buf_free(&values->name);
    hl_buf_free(&values->reason);
}
