#include "decode/json_shape.h"

#include "decode/json_columns.h"
#include "decode/json_scan.h"
#include "decode/records.h"

enum {
    MAX_MESSAGE_BYTES = 64 * 1024,
    /* A shape that served fewer messages in a row than this cost more than it saved. */
    WORTHWHILE_RUN = 4,
    MAX_PAUSE = 1023,
    GROUP_BYTES = 96 * 1024,
    CACHE_LINE = 64,
};

/* A value, and the text before it. The last step has only text. */
typedef struct step {
    hl_view lead;
    __m128i head; /* Its first bytes, and a bit for each of those. */
    unsigned head_mask;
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

/* Copies them, each with its zero byte, between margins. Sets where each starts and ends. */
static void pad(const hl_view *messages, size_t count, size_t bytes, hl_buf *out, const char **starts,
                const char **ends)
{
    char *at = hl_buf_reserve(out, bytes + count + 2 * HL_JSON_MARGIN) + HL_JSON_MARGIN;
    for (size_t i = 0; i < count; i++) {
        starts[i] = at;
        ends[i] = at = mempcpy(at, messages[i].data, messages[i].size);
        *at++ = '\0';
    }
}

/* In Kafka's batches, a zero byte follows every value that has no headers. Such messages need no copy. */
static bool find_in_place(const hl_view *messages, size_t count, const char **starts, const char **ends)
{
    _Static_assert((int)HL_MESSAGE_MARGIN >= HL_JSON_MARGIN, "the scanners read so far");
    bool have_zeroes = true;
    for (size_t i = 0; i < count; i++) {
        starts[i] = messages[i].data;
        ends[i] = starts[i] + messages[i].size;
        have_zeroes &= *ends[i] == '\0';
    }
    return have_zeroes;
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

static inline bool has_lead(const step *next, const char *at)
{
    __m128i bytes = _mm_loadu_si128((const __m128i *)(const void *)at);
    if (next->head_mask & ~(unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, next->head)))
        return false;
    return next->lead.size <= sizeof bytes || strncmp(at, next->lead.data, next->lead.size) == 0;
}

static inline bool is_null_next(const step *next, const char *at)
{
    return has_lead(next, at) && at[next->lead.size] == 'n';
}

static bool read_other_value(hl_json_shape *shape, const step *next, const char **place, hl_batch *rows)
{
    hl_token token;
    *place = has_lead(next, *place) ? scan_token(*place + next->lead.size, &token) : NULL;
    return *place && hl_row_builder_append_member(shape->builder, next->child, &token, rows);
}

/* Some messages, and those that follow them. */
typedef struct group {
    const hl_view *messages;
    size_t count;
    size_t bytes;
    size_t following;
    bool have_margins;
} group;

/* Another core has received them, so each step through a group calls some of the next group into this one's nearest
 * cache. A hint for a farther one leaves half the time to misses. */
static void prefetch_part(const group *self, size_t part, size_t parts)
{
    const hl_view *next = self->messages + self->count;
    for (size_t i = self->following * part / parts; i < self->following * (part + 1) / parts; i++)
        for (size_t at = 0; at < HL_MIN(next[i].size, GROUP_BYTES / HL_JSON_GROUP); at += CACHE_LINE)
            __builtin_prefetch(next[i].data + at);
}

/* Returns how many of the first messages fit. Columns may be left with values of later ones. */
static size_t read_group(hl_json_shape *shape, const group *self, hl_batch *rows)
{
    size_t count = self->count;
    const char *places[HL_JSON_GROUP];
    const char *ends[HL_JSON_GROUP];
    if (!self->have_margins || !find_in_place(self->messages, count, places, ends))
        pad(self->messages, count, self->bytes, &shape->padded, places, ends);
    const step *last = &shape->steps.items[shape->steps.count - 1];
    for (const step *next = shape->steps.items; count && next != last; next++) {
        prefetch_part(self, (size_t)(next - shape->steps.items), shape->steps.count - 1);
        for (size_t i = 0; i < count; i++) {
            /* Nulls come in runs, in a sparse field. */
            if (next->child >= 0 && !is_null_next(next, places[i]))
                i += hl_json_read_column(next->lead, places + i, count - i, &rows->children[next->child]);
            if (i < count && !read_other_value(shape, next, &places[i], rows))
                count = i;
        }
    }
    size_t whole = 0;
    while (whole < count && has_lead(last, places[whole]) && places[whole] + last->lead.size == ends[whole])
        whole++;
    for (size_t i = 0; i < shape->absent_children.count; i++)
        hl_column_append_nulls(&rows->children[shape->absent_children.items[i]], whole);
    hl_column_end_rows(rows, whole);
    return whole;
}

static void drop_shape(hl_json_shape *shape)
{
    shape->steps.count = 0;
    shape->pause = HL_MIN(2 * shape->pause + 1, MAX_PAUSE);
    shape->passed = 0;
}

size_t hl_json_shape_read(hl_json_shape *shape, const hl_view *messages, size_t count, bool have_margins,
                          hl_batch *rows)
{
    size_t done = 0;
    while (shape->steps.count && done < count) {
        /* The work on those after a misfit is lost, so a group is no longer than the run before it. */
        size_t most = HL_MIN(HL_MIN(count - done, HL_JSON_GROUP), shape->run + 1);
        size_t taken = 0;
        size_t bytes = 0;
        while (taken < most && bytes < GROUP_BYTES && messages[done + taken].size - 1 < MAX_MESSAGE_BYTES)
            bytes += messages[done + taken++].size;
        const group next = {messages + done, taken, bytes, HL_MIN(taken, count - done - taken), have_margins};
        size_t whole = read_group(shape, &next, rows);
        done += whole;
        shape->run += whole;
        if (whole && whole == taken)
            continue;
        hl_column_truncate(rows, rows->length);
        if (shape->run < WORTHWHILE_RUN)
            drop_shape(shape);
        else
            shape->pause = 0;
        shape->run = 0;
        break;
    }
    return done;
}

static void add_step(hl_json_shape *shape, const char *start, const char *end, ptrdiff_t child)
{
    size_t size = (size_t)(end - start);
    hl_vec_push(&shape->steps, (step){hl_view_at(start, size), _mm_loadu_si128((const __m128i *)(const void *)start),
                                      (1U << HL_MIN(size, sizeof(__m128i))) - 1, child});
}

/* The message is valid JSON, so between the values there is nothing to check. */
static bool find_steps(hl_json_shape *shape, hl_view message, bool *is_filled)
{
    const char *at;
    const char *end;
    pad(&message, 1, message.size, &shape->model, &at, &end);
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
