#include "stream/load/csv_text.h"

#include "stream/load/text.h"

/* Where the last piece of text left off. */
typedef struct scan {
    char previous;
    bool is_quoted;
    bool has_just_closed;
} scan;

static hl_status has_mixed_endings(hl_text_file *text, bool *out, hl_error *err)
{
    hl_buf piece = {0};
    bool has_ending[2] = {false, false};
    char previous = '\0';
    hl_status status;
    while ((status = hl_text_file_read(text, &piece, err)) == HL_OK && piece.size) {
        const char *end = piece.data + piece.size;
        for (const char *at = piece.data; (at = memchr(at, '\n', (size_t)(end - at))); at++)
            has_ending[(at > piece.data ? at[-1] : previous) == '\r'] = true;
        previous = end[-1];
        piece.size = 0;
    }
    hl_buf_free(&piece);
    *out = has_ending[0] && has_ending[1];
    return status;
}

/* Ends every row with a line feed alone. Line breaks within quoted cells stay as they are. */
static void unify_endings(scan *state, hl_buf *piece)
{
    size_t size = 0;
    for (size_t i = 0; i < piece->size; i++) {
        char byte = piece->data[i];
        bool was_quoted = state->is_quoted;
        /* A quote in the middle of a cell, as in 5" disk, is an ordinary character. */
        if (byte == '"')
            state->is_quoted = !was_quoted && (state->has_just_closed || strchr(",;|\t\r\n\xbf", state->previous));
        state->has_just_closed = was_quoted && !state->is_quoted;
        if (state->is_quoted || byte != '\n' || state->previous != '\r')
            piece->data[size++] = (char)(byte == '\r' && !state->is_quoted ? '\n' : byte);
        if (byte != ' ' || state->previous == '\r')
            state->previous = byte;
    }
    piece->size = size;
}

static hl_status copy_text(hl_text_file *text, hl_spill *copy, hl_error *err)
{
    scan state = {.previous = '\n'};
    hl_buf piece = {0};
    hl_status status = hl_spill_append(copy, hl_view_of(""), err);
    while (status == HL_OK && (status = hl_text_file_read(text, &piece, err)) == HL_OK && piece.size) {
        unify_endings(&state, &piece);
        status = hl_spill_append(copy, hl_buf_view(&piece), err);
        piece.size = 0;
    }
    hl_buf_free(&piece);
    return status;
}

hl_status hl_csv_make_plain(hl_load_file *file, const char *encoding, hl_error *err)
{
    if (file->is_decoded)
        return HL_OK;
    hl_text_file *text;
    bool needs_copy = true;
    hl_status status = hl_text_file_open(file, encoding, &text, err);
    if (status == HL_OK && hl_text_file_is_plain(text) && !file->is_pipe) {
        status = has_mixed_endings(text, &needs_copy, err);
        hl_text_file_free(text);
        text = NULL;
        if (status == HL_OK && needs_copy)
            status = hl_text_file_open(file, encoding, &text, err);
    }
    if (status == HL_OK && needs_copy) {
        hl_spill copy = {0};
        status = copy_text(text, &copy, err);
        hl_spill_free(&file->copy);
        file->copy = copy;
        file->size = copy.size;
        file->is_pipe = false;
    }
    hl_text_file_free(text);
    file->is_decoded = true;
    return status;
}
