/* Files with a message on each line: as it is, or inside a dead letter. */

#include <inttypes.h>

#include "decode/utf8.h"
#include "stream/dead_letter.h"
#include "stream/load/source.h"
#include "stream/load/text.h"

/* With its columns, a chunk stays in the second-level cache. */
#define CHUNK_BYTES (512 * HL_KIB)
/* Room for the largest message and as large a key, in base64. */
#define MAX_LINE_BYTES (3 * HL_MAX_MESSAGE_BYTES)

typedef struct line_source {
    hl_file_source source;
    const hl_load_file *file;
    size_t most_records;
    bool keeps_blank_lines;
    char line_end;
    hl_text_file *text;
    hl_buf window;
    size_t used; /* Of `window`. */
    bool has_ended;
    uint64_t line; /* The last one read. */
    hl_dead_letter_parser parser;
    char *format; /* Of the first letter. */
} line_source;

static hl_status read_more(line_source *self, hl_error *err)
{
    hl_buf *window = &self->window;
    memmove(window->data, window->data + self->used, window->size -= self->used);
    self->used = 0;
    size_t kept = window->size;
    if (kept > MAX_LINE_BYTES)
        return hl_fail(err, HL_BAD_INPUT, "line %" PRIu64 ": the record is larger than the limit of 16 MiB",
                       self->line + 1);
    /* At least as much again, so that a long line is not searched over and over. */
    hl_status status;
    do {
        size_t size = window->size;
        status = hl_text_file_read(self->text, window, err);
        self->has_ended = window->size == size;
    } while (status == HL_OK && !self->has_ended && window->size < HL_MIN(2 * kept, MAX_LINE_BYTES));
    return status;
}

/* *out has NULL data at the end. */
static hl_status next_line(line_source *self, hl_view *out, hl_error *err)
{
    const hl_buf *window = &self->window;
    do {
        const char *end;
        while (!(end = memchr(window->data + self->used, self->line_end, window->size - self->used)) &&
               !self->has_ended) {
            hl_status status = read_more(self, err);
            if (status != HL_OK)
                return status;
        }
        const char *start = window->data + self->used;
        size_t size = end ? (size_t)(end - start) : window->size - self->used;
        self->used += size + (end != NULL);
        *out = hl_view_at(end || size ? start : NULL, size - (size && start[size - 1] == '\r'));
        if (self->line++ == 0)
            *out = hl_without_byte_order_mark(*out);
    } while (out->data && !out->size && !self->keeps_blank_lines);
    return HL_OK;
}

/* The chunk's text may still move, so only the size and the nullness of the result count until point_into_text. */
static hl_view keep(hl_view bytes, hl_file_chunk *chunk)
{
    hl_buf_append_view(&chunk->text, bytes);
    return bytes;
}

static hl_status add_letter(line_source *self, hl_view line, hl_file_chunk *chunk, hl_error *err)
{
    hl_dead_letter letter;
    hl_status status = hl_dead_letter_parse(&self->parser, line, &letter, err);
    if (status != HL_OK) {
        hl_error_add_context(err, "line %" PRIu64, self->line);
        return status;
    }
    if (!self->format)
        self->format = hl_text_copy(letter.format);
    hl_vec_push(&chunk->messages, keep(letter.value, chunk));
    keep(letter.origin.key, chunk);
    keep(hl_view_at(letter.origin.topic, strlen(letter.origin.topic) + 1), chunk);
    hl_vec_push(&chunk->origins, letter.origin);
    return HL_OK;
}

static void point_into_text(hl_file_chunk *chunk)
{
    const char *at = hl_buf_text(&chunk->text);
    for (size_t i = 0; i < chunk->messages.count; i++) {
        hl_view *value = &chunk->messages.items[i];
        value->data = value->data ? at : NULL;
        at += value->size;
        if (!chunk->origins.count)
            continue;
        hl_origin *origin = &chunk->origins.items[i];
        origin->key.data = origin->key.data ? at : NULL;
        origin->topic = at + origin->key.size;
        at = origin->topic + strlen(origin->topic) + 1;
    }
}

static hl_status next(hl_file_source *source, hl_file_chunk *chunk, hl_error *err)
{
    line_source *self = (line_source *)source;
    hl_status status = HL_OK;
    while (chunk->messages.count < self->most_records && chunk->text.size < CHUNK_BYTES) {
        hl_view line;
        status = next_line(self, &line, err);
        if (status != HL_OK || !line.data)
            break;
        if (self->file->format == HL_FILE_DEAD_LETTERS)
            status = add_letter(self, line, chunk, err);
        else
            hl_vec_push(&chunk->messages, keep(line, chunk));
        if (status != HL_OK)
            break;
        hl_vec_push(&chunk->places, self->line);
        /* With `--sql`, the deletes of a chunk follow all its rows. */
        if (!chunk->messages.items[chunk->messages.count - 1].data)
            break;
    }
    point_into_text(chunk);
    chunk->records = (hl_records){.count = chunk->messages.count, .messages = chunk->messages.items};
    source->fraction_read = (double)hl_text_file_offset(self->text) / (double)HL_MAX(self->file->size, 1);
    return status;
}

static void free_source(hl_file_source *source)
{
    line_source *self = (line_source *)source;
    hl_text_file_free(self->text);
    hl_buf_free(&self->window);
    hl_dead_letter_parser_free(&self->parser);
    free(self->format);
    free(self);
}

hl_status hl_line_source_open(hl_load_file *file, hl_source_settings *settings, hl_file_source **out, hl_error *err)
{
    line_source *self = hl_new(line_source);
    *self = (line_source){.source = {next, free_source},
                          .file = file,
                          .most_records = settings->most_records,
                          .keeps_blank_lines = file->format == HL_FILE_TEXT};
    *out = &self->source;
    hl_buf_reserve(&self->window, 0);
    const char *encoding = file->format == HL_FILE_DEAD_LETTERS ? NULL : hl_options_get(settings->options, "encoding");
    hl_status status = hl_text_file_open(file, encoding, &self->text, err);
    if (status == HL_OK)
        status = read_more(self, err);
    hl_view head = hl_buf_view(&self->window);
    self->line_end = memchr(head.data, '\r', head.size) && !memchr(head.data, '\n', head.size) ? '\r' : '\n';
    return status;
}

hl_status hl_dead_letters_format(hl_load_file *file, char **out, hl_error *err)
{
    hl_file_source *source = NULL;
    hl_file_chunk chunk = {0};
    *out = NULL;
    hl_status status = hl_load_file_keep(file, err);
    if (status != HL_OK)
        return status;
    status = hl_line_source_open(file, &(hl_source_settings){.most_records = 1}, &source, err);
    if (status == HL_OK)
        status = source->next(source, &chunk, err);
    if (status == HL_OK)
        *out = hl_text_copy(((line_source *)source)->format);
    source->free(source);
    hl_file_chunk_free(&chunk);
    return status;
}
