#include "decode/json_shape.h"

#include "base/hot.h"
#include "decode/json_scan.h"

enum {
    MAX_MESSAGE_BYTES = 64 * 1024,
    /* A shape that served fewer messages in a row than this cost more than it saved. */
    WORTHWHILE_RUN = 4,
    MAX_PAUSE = 1023,
};

/* A value, and the text before it. The last step has only text. */
typedef struct step {
    __m128i head; /* The text's first bytes, and a bit for each of those. */
    unsigned head_mask;
    uint32_t text_start;
    uint32_t text_size;
    ptrdiff_t child; /* -1 for a field that is dropped. */
} step;

struct hl_json_shape {
    const hl_field *schema;
    hl_row_builder *builder;
    hl_buf model;
    HL_VEC(step) steps; /* Empty while there is no shape. */
    HL_VEC(size_t) absent_children;
    hl_buf padded;
    size_t run;   /* Messages that fitted since the last that did not. */
    size_t pause; /* Messages to let pass before learning again; it doubles while shapes do not last. */
    size_t passed;
};

hl_json_shape *hl_json_shape_new(const hl_field *schema, hl_row_builder *builder)
{
    hl_json_shape *shape = hl_new(hl_json_shape);
    *shape = (hl_json_shape){.schema = schema, .builder = builder};
    return shape;
}

void hl_json_shape_free(hl_json_shape *shape)
{
    if (!shape)
        return;
    hl_buf_free(&shape->model);
    hl_vec_free(&shape->steps);
    hl_vec_free(&shape->absent_children);
    hl_buf_free(&shape->padded);
    free(shape);
}

static inline const char *pad(hl_view message, hl_buf *out)
{
    char *text = hl_buf_reserve(out, message.size + 1 + HL_TOKEN_PADDING);
    memcpy(text, message.data, message.size);
    text[message.size] = '\0';
    return text;
}

static inline const char *scan_word(const char *at, const char *word, hl_token_kind kind, hl_token *out)
{
    *out = (hl_token){.text = {at, strlen(word)}, .span = 1, .kind = kind};
    return memcmp(at, word, out->text.size) == 0 ? at + out->text.size : NULL;
}

static const char *scan_token(const char *at, hl_token *out)
{
    hl_scanned_number number;
    const char *end;
    switch (*at) {
    case '"':
        end = hl_scan_string(at + 1);
        *out = (hl_token){.text = {at + 1, end ? (size_t)(end - at - 1) : 0}, .span = 1, .kind = HL_TOKEN_STRING};
        return end ? end + 1 : NULL;
    case 'n':
        return scan_word(at, "null", HL_TOKEN_NULL, out);
    case 't':
        return scan_word(at, "true", HL_TOKEN_BOOLEAN, out);
    case 'f':
        return scan_word(at, "false", HL_TOKEN_BOOLEAN, out);
    default:
        end = hl_scan_number(at, &number);
        *out = (hl_token){.text = {at, end ? (size_t)(end - at) : 0}, .span = 1, .kind = HL_TOKEN_NUMBER};
        return end;
    }
}

/* Only the commonest values; NULL leaves the column as it was. */
static inline const char *read_common_value(const char *at, hl_column *column)
{
    if (column->type == HL_TYPE_STRING) {
        const char *end = *at == '"' ? hl_scan_string(++at) : NULL;
        if (end)
            hl_append_padded_string(hl_view_at(at, (size_t)(end - at)), column);
        return end ? end + 1 : NULL;
    }
    if (column->type != HL_TYPE_DOUBLE && column->type != HL_TYPE_LONG && column->type != HL_TYPE_INT)
        return NULL;
    hl_scanned_number number;
    const char *end = hl_scan_number(at, &number);
    return end && hl_scanned_append(number, column) ? end : NULL;
}

static const char *read_other_value(hl_json_shape *shape, const char *at, ptrdiff_t child, hl_batch *rows)
{
    hl_token token;
    const char *end = scan_token(at, &token);
    return end && hl_row_builder_append_member(shape->builder, child, &token, rows) ? end : NULL;
}

static inline bool has_text(const hl_json_shape *shape, const step *wanted, const char *at, const char *end)
{
    __m128i bytes = _mm_loadu_si128((const __m128i *)(const void *)at);
    if (wanted->head_mask & ~(unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, wanted->head)))
        return false;
    return wanted->text_size <= sizeof bytes ||
           (wanted->text_size <= (size_t)(end - at) &&
            memcmp(at, shape->model.data + wanted->text_start, wanted->text_size) == 0);
}

static inline bool read_message(hl_json_shape *shape, hl_view message, hl_batch *rows)
{
    if (!message.size || message.size > MAX_MESSAGE_BYTES)
        return false;
    const char *at = pad(message, &shape->padded);
    const char *end = at + message.size;
    const step *last = &shape->steps.items[shape->steps.count - 1];
    hl_column *columns = rows->children;
    for (const step *next = shape->steps.items; next != last; next++) {
        if (!has_text(shape, next, at, end))
            return false;
        const char *value = at + next->text_size;
        at = next->child < 0 ? NULL : read_common_value(value, &columns[next->child]);
        at = at ? at : read_other_value(shape, value, next->child, rows);
        if (!at)
            return false;
    }
    if (!has_text(shape, last, at, end) || at + last->text_size != end)
        return false;
    for (size_t i = 0; i < shape->absent_children.count; i++)
        hl_column_append_null(&columns[shape->absent_children.items[i]]);
    hl_column_end_row(rows);
    return true;
}

static void drop_shape(hl_json_shape *shape)
{
    shape->steps.count = 0;
    shape->pause = HL_MIN(2 * shape->pause + 1, MAX_PAUSE);
    shape->passed = 0;
}

HL_HOT size_t hl_json_shape_read(hl_json_shape *shape, const hl_view *messages, size_t count, hl_batch *rows)
{
    if (!shape->steps.count)
        return 0;
    for (size_t i = 0; i < count; i++) {
        hl_prefetch_ahead(messages, i, count);
        if (read_message(shape, messages[i], rows))
            continue;
        hl_column_truncate(rows, rows->length);
        if (shape->run + i < WORTHWHILE_RUN)
            drop_shape(shape);
        else
            shape->pause = 0;
        shape->run = 0;
        return i;
    }
    shape->run += count;
    return count;
}

static void add_step(hl_json_shape *shape, const char *start, const char *end, ptrdiff_t child)
{
    size_t size = (size_t)(end - start);
    hl_vec_push(&shape->steps, (step){.head = _mm_loadu_si128((const __m128i *)(const void *)start),
                                      .head_mask = (1U << HL_MIN(size, sizeof(__m128i))) - 1,
                                      .text_start = (uint32_t)(start - shape->model.data),
                                      .text_size = (uint32_t)size,
                                      .child = child});
}

/* The message is valid JSON, so between the values there is nothing to check. */
static bool find_steps(hl_json_shape *shape, hl_view message, bool *is_filled)
{
    const char *at = pad(message, &shape->model);
    const char *end = at + message.size;
    for (const char *name; (name = strchr(at, '"'));) {
        const char *name_end = hl_scan_string(++name);
        ptrdiff_t child;
        if (!name_end ||
            !hl_row_builder_find_member(shape->builder, hl_view_at(name, (size_t)(name_end - name)), &child))
            return false;
        if (child >= 0 && is_filled[child])
            return false;
        if (child >= 0)
            is_filled[child] = true;
        const char *value = name_end + 1 + strspn(name_end + 1, " \t\r\n:");
        add_step(shape, at, value, child);
        hl_token token;
        at = scan_token(value, &token);
        if (!at || *at == 'e' || *at == 'E')
            return false;
    }
    add_step(shape, at, end, -1);
    return true;
}

void hl_json_shape_learn(hl_json_shape *shape, hl_view message)
{
    if (shape->steps.count || shape->passed++ < shape->pause || message.size > MAX_MESSAGE_BYTES)
        return;
    bool *is_filled = hl_alloc(shape->schema->child_count, sizeof *is_filled);
    if (!find_steps(shape, message, is_filled))
        drop_shape(shape);
    shape->absent_children.count = 0;
    for (size_t i = 0; i < shape->schema->child_count; i++)
        if (!is_filled[i])
            hl_vec_push(&shape->absent_children, i);
    free(is_filled);
}
