#include "output/lines.h"

#include <pthread.h>

#include "output/printable.h"

/* More would only wait for the one that writes, each holding a batch and its text. */
enum {
    MAX_FORMATTERS = 8
};

typedef struct printer {
    const hl_line_format *format;
    const hl_destination *to;

    pthread_mutex_t input_lock;
    hl_stream_reader *rows; /* Under input_lock, but for its schema. */
    size_t taken;           /* Under input_lock. */
    bool input_ended;       /* Under input_lock. */

    pthread_mutex_t output_lock;
    pthread_cond_t turn_passed;
    size_t written;     /* Under output_lock. */
    bool output_failed; /* Under output_lock. */
} printer;

static hl_status write_text(const hl_destination *to, hl_view text, hl_error *err)
{
    if (!to->terminal_width)
        return to->output->write(to->output, text, err);
    hl_buf safe = {0};
    while (text.size) {
        const char *end = memchr(text.data, '\n', text.size);
        HL_ASSERT(end);
        size_t size = (size_t)(end - text.data);
        hl_printable_append(hl_view_at(text.data, size), SIZE_MAX, &safe);
        hl_buf_append_byte(&safe, '\n');
        text = hl_view_at(end + 1, text.size - size - 1);
    }
    hl_status status = to->output->write(to->output, hl_buf_view(&safe), err);
    hl_buf_free(&safe);
    return status;
}

static hl_status take_batch(printer *self, hl_batch *out, size_t *turn, hl_error *err)
{
    hl_column_free(out);
    pthread_mutex_lock(&self->input_lock);
    hl_status status = self->input_ended ? HL_OK : hl_stream_reader_next(self->rows, out, err);
    self->input_ended = status != HL_OK || out->length == 0;
    *turn = self->taken++;
    pthread_mutex_unlock(&self->input_lock);
    return status;
}

/* Returns whether there is any point in going on. A failure of this very write is left in *status. */
static bool write_in_turn(printer *self, size_t turn, hl_view text, hl_status *status, hl_error *err)
{
    pthread_mutex_lock(&self->output_lock);
    while (self->written != turn && !self->output_failed)
        pthread_cond_wait(&self->turn_passed, &self->output_lock);
    if (!self->output_failed) {
        *status = write_text(self->to, text, err);
        self->output_failed = *status != HL_OK;
        self->written++;
        pthread_cond_broadcast(&self->turn_passed);
    }
    bool may_go_on = !self->output_failed;
    pthread_mutex_unlock(&self->output_lock);
    return may_go_on;
}

static hl_status print_batches(void *context, size_t index, hl_error *err)
{
    (void)index;
    printer *self = context;
    hl_batch batch = {0};
    hl_buf text = {0};
    hl_status status;
    size_t turn;
    while ((status = take_batch(self, &batch, &turn, err)) == HL_OK && batch.length) {
        text.size = 0;
        self->format->append_rows(&self->rows->schema, &batch, &text);
        if (!write_in_turn(self, turn, hl_buf_view(&text), &status, err))
            break;
    }
    hl_buf_free(&text);
    hl_column_free(&batch);
    return status;
}

hl_status hl_lines_print(hl_stream_reader *rows, const hl_line_format *format, const hl_runtime *runtime,
                         const hl_destination *to, hl_error *err)
{
    if (format->append_header) {
        hl_buf header = {0};
        format->append_header(&rows->schema, &header);
        hl_status status = write_text(to, hl_buf_view(&header), err);
        hl_buf_free(&header);
        if (status != HL_OK)
            return status;
    }
    printer self = {
        .format = format,
        .to = to,
        .input_lock = PTHREAD_MUTEX_INITIALIZER,
        .rows = rows,
        .output_lock = PTHREAD_MUTEX_INITIALIZER,
        .turn_passed = PTHREAD_COND_INITIALIZER,
    };
    hl_status status = hl_pool_run(runtime->pool, HL_MIN(runtime->threads, MAX_FORMATTERS), print_batches, &self, err);
    pthread_cond_destroy(&self.turn_passed);
    pthread_mutex_destroy(&self.output_lock);
    pthread_mutex_destroy(&self.input_lock);
    return status;
}
