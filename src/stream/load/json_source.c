/* Finds where the records of a JSON file begin and end: one a line, the elements of an array, or indented objects. */

#include <ctype.h>
#include <inttypes.h>

#include "decode/utf8.h"
#include "stream/load/source.h"
#include "stream/load/text.h"

/* With its columns, a chunk stays in the second-level cache. */
#define CHUNK_BYTES (512 * HL_KIB)

typedef enum expectation {
    EXPECT_RECORD, /* Outside any array. */
    EXPECT_FIRST_ELEMENT,
    EXPECT_ELEMENT,
    EXPECT_COMMA,
} expectation;

typedef struct json_source {
    hl_file_source source;
    const hl_load_file *file;
    size_t most_records;
    hl_text_file *text;
    hl_buf window;
    size_t used; /* Of `window`. */
    bool has_ended;
    uint64_t line; /* At `used`. */
    char line_end;
    bool is_one_a_line;
    expectation expected;
} json_source;

static hl_view unused(const json_source *self)
{
    return hl_view_at(self->window.data + self->used, self->window.size - self->used);
}

static hl_status fail_here(const json_source *self, const char *problem, hl_error *err)
{
    return hl_fail(err, HL_BAD_INPUT, "line %" PRIu64 ": %s", self->line, problem);
}

static hl_status read_more(json_source *self, hl_error *err)
{
    size_t kept = self->window.size - self->used;
    if (kept > HL_MAX_MESSAGE_BYTES + 1)
        return fail_here(self, "the record is larger than the limit of 16 MiB", err);
    if (self->used)
        memmove(self->window.data, self->window.data + self->used, kept);
    self->window.size = kept;
    self->used = 0;
    /* At least as much again, so that a long record is not searched over and over. */
    hl_status status;
    do {
        size_t size = self->window.size;
        status = hl_text_file_read(self->text, &self->window, err);
        self->has_ended = self->window.size == size;
    } while (status == HL_OK && !self->has_ended && self->window.size < HL_MIN(2 * kept, HL_MAX_MESSAGE_BYTES));
    return status;
}

/* Moves to the next byte that is not white space, if there is one. */
static hl_status skip_space(json_source *self, hl_error *err)
{
    for (;; self->used++) {
        if (self->used == self->window.size && !self->has_ended) {
            hl_status status = read_more(self, err);
            if (status != HL_OK)
                return status;
        }
        if (self->used == self->window.size || !isspace((unsigned char)self->window.data[self->used]))
            return HL_OK;
        self->line += self->window.data[self->used] == self->line_end;
    }
}

/* Moves past an array's punctuation, to the next record or the end. */
static hl_status find_element(json_source *self, hl_error *err)
{
    for (;; self->used++) {
        hl_status status = skip_space(self, err);
        if (status != HL_OK || self->is_one_a_line)
            return status;
        if (!unused(self).size)
            return self->expected == EXPECT_RECORD ? HL_OK : fail_here(self, "the JSON array is cut short", err);
        char next = *unused(self).data;
        if (next == '{' && self->expected != EXPECT_COMMA) {
            self->expected = self->expected == EXPECT_RECORD ? EXPECT_RECORD : EXPECT_COMMA;
            return HL_OK;
        }
        if (next == '[' && self->expected == EXPECT_RECORD)
            self->expected = EXPECT_FIRST_ELEMENT;
        else if (next == ']' && (self->expected == EXPECT_FIRST_ELEMENT || self->expected == EXPECT_COMMA))
            self->expected = EXPECT_RECORD;
        else if (next == ',' && self->expected == EXPECT_COMMA)
            self->expected = EXPECT_ELEMENT;
        else
            return fail_here(self,
                             self->expected == EXPECT_COMMA ? "expected , or ] after a record"
                                                            : "expected a JSON object, beginning with {",
                             err);
    }
}

/* The size of the record at the start of the window; 0 if its end is not there. The decoder checks what it holds. */
static size_t measure(const json_source *self, uint64_t *lines)
{
    hl_view text = unused(self);
    *lines = 0;
    if (self->is_one_a_line) {
        const char *end = memchr(text.data, self->line_end, text.size);
        return end ? (size_t)(end - text.data) : 0;
    }
    size_t depth = 0;
    for (size_t at = 0; at < text.size; at++) {
        char byte = text.data[at];
        if (byte == '"') {
            for (at++; at < text.size && text.data[at] != '"'; at++)
                at += text.data[at] == '\\';
        } else if (byte == '}' && --depth == 0) {
            return at + 1;
        }
        depth += byte == '{';
        *lines += byte == self->line_end;
    }
    return 0;
}

static hl_status take_record(json_source *self, hl_file_chunk *chunk, hl_error *err)
{
    uint64_t lines;
    size_t size;
    while (!(size = measure(self, &lines)) && !self->has_ended) {
        hl_status status = read_more(self, err);
        if (status != HL_OK)
            return status;
    }
    size = size ? size : unused(self).size;
    hl_buf_append(&chunk->text, unused(self).data, size);
    hl_vec_push(&chunk->messages, hl_view_at(NULL, size));
    hl_vec_push(&chunk->places, self->line);
    self->used += size;
    self->line += lines;
    return HL_OK;
}

static hl_status next(hl_file_source *source, hl_file_chunk *chunk, hl_error *err)
{
    json_source *self = (json_source *)source;
    hl_status status = HL_OK;
    while (status == HL_OK && chunk->messages.count < self->most_records && chunk->text.size < CHUNK_BYTES) {
        status = find_element(self, err);
        if (status != HL_OK || !unused(self).size)
            break;
        status = take_record(self, chunk, err);
    }
    const char *at = chunk->text.data;
    for (size_t i = 0; i < chunk->messages.count; at += chunk->messages.items[i++].size)
        chunk->messages.items[i].data = at;
    chunk->records = (hl_records){.count = chunk->messages.count, .messages = chunk->messages.items};
    source->fraction_read = (double)hl_text_file_offset(self->text) / (double)HL_MAX(self->file->size, 1);
    return status;
}

static void free_source(hl_file_source *source)
{
    json_source *self = (json_source *)source;
    hl_text_file_free(self->text);
    hl_buf_free(&self->window);
    free(self);
}

static hl_status choose_layout(json_source *self, hl_error *err)
{
    hl_view head = hl_without_byte_order_mark(unused(self));
    self->used = self->window.size - head.size;
    self->line_end = memchr(head.data, '\r', head.size) && !memchr(head.data, '\n', head.size) ? '\r' : '\n';
    hl_status status = skip_space(self, err);
    head = unused(self);
    const char *end = memchr(head.data, self->line_end, head.size);
    hl_view first_line = hl_view_trim(hl_view_at(head.data, end ? (size_t)(end - head.data) : head.size));
    self->is_one_a_line = !head.size || (*head.data != '[' && !hl_view_equal(first_line, hl_view_of("{")));
    return status;
}

hl_status hl_json_source_open(hl_load_file *file, hl_source_settings *settings, hl_file_source **out, hl_error *err)
{
    json_source *self = hl_new(json_source);
    *self =
        (json_source){.source = {next, free_source}, .file = file, .most_records = settings->most_records, .line = 1};
    *out = &self->source;
    hl_buf_reserve(&self->window, 0);
    hl_status status = hl_text_file_open(file, hl_options_get(settings->options, "encoding"), &self->text, err);
    if (status == HL_OK)
        status = read_more(self, err);
    return status == HL_OK ? choose_layout(self, err) : status;
}
