#include "storage/remote_input.h"

#include <pthread.h>

#include "base/text.h"

/* Cheaper to read through than to ask for what follows separately. */
#define CHEAP_BYTES (256 * HL_KIB)
/* Longer reads are split, since one connection is slower than the network. */
#define PIECE_BYTES (2 * HL_MIB)

/* A part of the file that is read from front to back, through a window. */
typedef struct stretch {
    hl_range range;
    size_t window_limit;
    uint64_t position; /* Where the last read of it ended. */
    uint64_t window_offset;
    hl_buf window;
} stretch;

typedef struct remote_input {
    hl_input input;
    hl_remote *remote;
    char *path;
    hl_buf end;
    uint64_t end_offset;

    pthread_mutex_t lock; /* Over the rest. */
    HL_VEC(stretch) expected;
    stretch rest; /* For all other reads. */
} remote_input;

typedef struct piece {
    hl_range range;
    char *out;
} piece;

typedef struct fetch {
    const remote_input *file;
    HL_VEC(piece) pieces;
} fetch;

static uint64_t end_of(hl_range range)
{
    return range.offset + range.size;
}

static uint64_t window_end(const stretch *part)
{
    return part->window_offset + part->window.size;
}

static hl_status fetch_piece(void *context, size_t index, hl_error *err)
{
    const fetch *plan = context;
    hl_remote *remote = plan->file->remote;
    const piece *wanted = &plan->pieces.items[index];
    return remote->ops->read(remote, plan->file->path, wanted->range, wanted->out, err);
}

/* Moves the window's start to `from`, and plans the reads that fill it. */
static void plan_window(stretch *part, uint64_t from, fetch *plan)
{
    size_t kept = from >= part->window_offset && from < window_end(part) ? window_end(part) - from : 0;
    if (kept)
        memmove(part->window.data, part->window.data + part->window.size - kept, kept);
    size_t size = HL_MIN(part->window_limit, end_of(part->range) - from);
    part->window_offset = from;
    part->window.size = kept;
    hl_buf_extend(&part->window, size - kept);
    for (size_t at = kept; at < size; at += PIECE_BYTES)
        hl_vec_push(&plan->pieces, (piece){{from + at, HL_MIN(size - at, PIECE_BYTES)}, part->window.data + at});
}

static bool is_running_low(const stretch *part)
{
    return window_end(part) < end_of(part->range) && window_end(part) < part->position + part->window_limit / 2 + 1;
}

static void forget_expected(remote_input *self)
{
    for (size_t i = 0; i < self->expected.count; i++)
        hl_buf_free(&self->expected.items[i].window);
    self->expected.count = 0;
}

/* The columns of a row group advance together, so when one needs more, the others soon will. */
static hl_status refill(remote_input *self, stretch *missed, uint64_t offset, size_t size, hl_error *err)
{
    fetch plan = {self};
    if (missed == &self->rest) {
        bool reads_on = offset >= window_end(missed) && offset - window_end(missed) <= CHEAP_BYTES;
        size_t grown = reads_on ? 4 * missed->window_limit : 0;
        missed->window_limit = HL_MIN(HL_MAX(HL_MAX(grown, size), CHEAP_BYTES), self->remote->read_ahead_bytes);
    }
    plan_window(missed, missed->window_limit >= missed->range.size ? missed->range.offset : offset, &plan);
    for (size_t i = 0; missed != &self->rest && i < self->expected.count; i++)
        if (&self->expected.items[i] != missed && is_running_low(&self->expected.items[i]))
            plan_window(&self->expected.items[i], self->expected.items[i].position, &plan);
    hl_status status = hl_pool_run(self->remote->waiters, plan.pieces.count, fetch_piece, &plan, err);
    hl_vec_free(&plan.pieces);
    if (status != HL_OK) {
        forget_expected(self);
        self->rest.window.size = 0;
    }
    return status;
}

static stretch *stretch_at(remote_input *self, uint64_t offset)
{
    for (size_t i = 0; i < self->expected.count; i++)
        if (offset >= self->expected.items[i].range.offset && offset < end_of(self->expected.items[i].range))
            return &self->expected.items[i];
    return &self->rest;
}

static hl_status read_input(hl_input *input, uint64_t offset, void *out, size_t size, hl_error *err)
{
    remote_input *self = (remote_input *)input;
    char *to = out;
    hl_status status = HL_OK;
    pthread_mutex_lock(&self->lock);
    while (size && offset < self->end_offset) {
        stretch *part = stretch_at(self, offset);
        if (offset < part->window_offset || offset >= window_end(part))
            status = refill(self, part, offset, size, err);
        if (status != HL_OK)
            break;
        size_t taken = HL_MIN(size, window_end(part) - offset);
        memcpy(to, part->window.data + (offset - part->window_offset), taken);
        to += taken;
        size -= taken;
        part->position = offset += taken;
    }
    pthread_mutex_unlock(&self->lock);
    if (status == HL_OK && size)
        memcpy(to, self->end.data + (offset - self->end_offset), size);
    return status;
}

static int by_offset(const void *a, const void *b)
{
    uint64_t first = ((const stretch *)a)->range.offset;
    uint64_t second = ((const stretch *)b)->range.offset;
    return (first > second) - (first < second);
}

/* Joins neighbours for as long as the gaps fit in `spare_bytes`. */
static void coalesce(remote_input *self, uint64_t spare_bytes)
{
    size_t count = 0;
    for (size_t i = 0; i < self->expected.count; i++) {
        stretch next = self->expected.items[i];
        stretch *last = count ? &self->expected.items[count - 1] : NULL;
        bool are_whole = last && last->window_limit >= last->range.size && next.window_limit >= next.range.size;
        uint64_t gap = are_whole ? next.range.offset - HL_MIN(end_of(last->range), next.range.offset) : 0;
        if (are_whole && gap <= HL_MIN(CHEAP_BYTES, spare_bytes)) {
            spare_bytes -= gap;
            last->range.size = HL_MAX(end_of(next.range), end_of(last->range)) - last->range.offset;
            last->window_limit = last->range.size;
        } else {
            self->expected.items[count++] = next;
        }
    }
    self->expected.count = count;
}

static void expect(hl_input *input, const hl_range *ranges, size_t count)
{
    remote_input *self = (remote_input *)input;
    size_t budget = self->remote->read_ahead_bytes;
    uint64_t total = 0;
    pthread_mutex_lock(&self->lock);
    forget_expected(self);
    hl_buf_free(&self->rest.window);
    for (size_t i = 0; i < count; i++) {
        if (ranges[i].offset >= self->end_offset || ranges[i].size == 0)
            continue;
        hl_range range = {ranges[i].offset, HL_MIN(ranges[i].size, self->end_offset - ranges[i].offset)};
        hl_vec_push(&self->expected, (stretch){.range = range, .position = range.offset});
        total += range.size;
    }
    /* Windows are in proportion to their stretches, so that they run out together. */
    for (size_t i = 0; i < self->expected.count; i++) {
        stretch *part = &self->expected.items[i];
        size_t share = (size_t)((double)part->range.size / (double)total * (double)budget);
        part->window_limit = total <= budget ? part->range.size : HL_MAX(share, budget / 4 / count + 1);
    }
    hl_vec_sort(&self->expected, by_offset);
    coalesce(self, budget - HL_MIN(total, budget));
    pthread_mutex_unlock(&self->lock);
}

static void close_input(hl_input *input)
{
    remote_input *self = (remote_input *)input;
    forget_expected(self);
    hl_vec_free(&self->expected);
    hl_buf_free(&self->rest.window);
    hl_buf_free(&self->end);
    pthread_mutex_destroy(&self->lock);
    free(self->path);
    free(input->location);
    free(self);
}

hl_input *hl_remote_input_new(hl_remote *remote, const char *path, uint64_t size, hl_buf *end)
{
    remote_input *self = hl_new(remote_input);
    *self = (remote_input){
        .input = {size, hl_path_join(remote->storage.location, path), read_input, close_input, expect},
        .remote = remote,
        .path = hl_text_copy(path),
        .end = *end,
        .end_offset = size - end->size,
        .rest.range.size = size - end->size,
    };
    *end = (hl_buf){0};
    pthread_mutex_init(&self->lock, NULL);
    return &self->input;
}

hl_status hl_remote_open(hl_storage *storage, const char *path, hl_input **out, hl_error *err)
{
    hl_remote *remote = storage->remote;
    hl_buf end = {0};
    uint64_t size = 0;
    hl_status status = remote->ops->read_end(remote, path, HL_FILE_END_BYTES, &end, &size, err);
    *out = status == HL_OK ? hl_remote_input_new(remote, path, size, &end) : NULL;
    hl_buf_free(&end);
    return status;
}
