#include "read/prefetch.h"

#include <pthread.h>

struct hl_prefetch {
    hl_scan *scan;
    /* Threads of its own: a pool's would be held for as long as the consumer dawdles. */
    HL_VEC(pthread_t) threads;
    hl_scan_cursor *only_cursor; /* Instead of threads. */

    pthread_mutex_t lock; /* Over the rest. */
    pthread_cond_t rows_arrived;
    pthread_cond_t room_freed;
    hl_batch *queue; /* A ring. */
    size_t capacity;
    size_t first;
    size_t count;
    size_t ended_threads;
    bool is_closing;
    hl_error failure;
};

/* Takes `batch`, unless nobody wants it any more. */
static bool deliver(hl_prefetch *self, hl_batch *batch)
{
    pthread_mutex_lock(&self->lock);
    while (self->count == self->capacity && !self->is_closing)
        pthread_cond_wait(&self->room_freed, &self->lock);
    bool is_wanted = !self->is_closing;
    if (is_wanted) {
        self->queue[(self->first + self->count++) % self->capacity] = *batch;
        *batch = (hl_batch){0};
        pthread_cond_signal(&self->rows_arrived);
    }
    pthread_mutex_unlock(&self->lock);
    return is_wanted;
}

static void *read_ahead(void *argument)
{
    hl_prefetch *self = argument;
    hl_scan_cursor *cursor = hl_scan_cursor_new(self->scan);
    hl_batch batch = {0};
    hl_error err;
    hl_status status;
    do
        status = hl_scan_cursor_next(cursor, &batch, &err);
    while (status == HL_OK && batch.length && deliver(self, &batch));
    hl_column_free(&batch);
    hl_scan_cursor_free(cursor);

    pthread_mutex_lock(&self->lock);
    if (status != HL_OK && self->failure.status == HL_OK)
        self->failure = err;
    self->ended_threads++;
    pthread_cond_signal(&self->rows_arrived);
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

hl_prefetch *hl_prefetch_new(hl_scan *scan, size_t threads)
{
    hl_prefetch *self = hl_new(hl_prefetch);
    self->scan = scan;
    self->capacity = HL_MAX(HL_MIN(threads, hl_scan_parts(scan)), 1);
    self->queue = hl_alloc(self->capacity, sizeof *self->queue);
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->rows_arrived, NULL);
    pthread_cond_init(&self->room_freed, NULL);
    pthread_t thread;
    while (threads > 1 && self->threads.count < self->capacity && pthread_create(&thread, NULL, read_ahead, self) == 0)
        hl_vec_push(&self->threads, thread);
    if (self->threads.count == 0)
        self->only_cursor = hl_scan_cursor_new(scan);
    return self;
}

hl_status hl_prefetch_next(hl_prefetch *prefetch, hl_batch *out, hl_error *err)
{
    if (prefetch->only_cursor)
        return hl_scan_cursor_next(prefetch->only_cursor, out, err);
    pthread_mutex_lock(&prefetch->lock);
    while (prefetch->count == 0 && prefetch->failure.status == HL_OK &&
           prefetch->ended_threads < prefetch->threads.count)
        pthread_cond_wait(&prefetch->rows_arrived, &prefetch->lock);
    hl_status status = prefetch->failure.status;
    if (status != HL_OK) {
        *err = prefetch->failure;
    } else if (prefetch->count) {
        *out = prefetch->queue[prefetch->first];
        prefetch->first = (prefetch->first + 1) % prefetch->capacity;
        prefetch->count--;
        pthread_cond_signal(&prefetch->room_freed);
    }
    pthread_mutex_unlock(&prefetch->lock);
    return status;
}

void hl_prefetch_free(hl_prefetch *prefetch)
{
    if (!prefetch)
        return;
    pthread_mutex_lock(&prefetch->lock);
    prefetch->is_closing = true;
    pthread_cond_broadcast(&prefetch->room_freed);
    pthread_mutex_unlock(&prefetch->lock);
    for (size_t i = 0; i < prefetch->threads.count; i++)
        pthread_join(prefetch->threads.items[i], NULL);

    for (size_t i = 0; i < prefetch->count; i++)
        hl_column_free(&prefetch->queue[(prefetch->first + i) % prefetch->capacity]);
    free(prefetch->queue);
    hl_vec_free(&prefetch->threads);
    hl_scan_cursor_free(prefetch->only_cursor);
    pthread_cond_destroy(&prefetch->room_freed);
    pthread_cond_destroy(&prefetch->rows_arrived);
    pthread_mutex_destroy(&prefetch->lock);
    free(prefetch);
}
