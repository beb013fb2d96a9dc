#include "storage/foresight.h"

#include <pthread.h>

#include "base/text.h"
#include "storage/remote_input.h"

#define SMALL_FILE_BYTES HL_MIB
/* Counted for each entry, which also keeps the list short enough to search. */
#define MIN_ENTRY_BYTES (32 * HL_KIB)

typedef struct entry {
    hl_remote *remote;
    char *path;
    uint64_t size;
    uint64_t era;
    hl_buf end; /* The errand's, until it has ended. */
    hl_errand_group errand;
    atomic_bool is_fetched;
    atomic_bool has_failed;
    size_t openers; /* This and the next are under the lock. */
    bool was_opened;
} entry;

struct hl_foresight {
    hl_remote *remote;
    size_t memory_bytes;

    pthread_mutex_t lock;    /* Over the rest. */
    HL_VEC(entry *) entries; /* Oldest first. */
    size_t held_bytes;
    uint64_t era; /* Entries of an earlier one have expired. */
};

hl_foresight *hl_foresight_new(hl_remote *remote, size_t memory_bytes)
{
    hl_foresight *self = hl_new(hl_foresight);
    *self = (hl_foresight){remote, memory_bytes};
    pthread_mutex_init(&self->lock, NULL);
    return self;
}

static size_t end_size(uint64_t file_size)
{
    return file_size <= SMALL_FILE_BYTES ? file_size : HL_FILE_END_BYTES;
}

static size_t cost_of(uint64_t file_size)
{
    return HL_MAX(end_size(file_size), MIN_ENTRY_BYTES);
}

static hl_status fetch_end(hl_remote *remote, const char *path, uint64_t file_size, hl_buf *out, hl_error *err)
{
    size_t size = end_size(file_size);
    return size ? remote->ops->read(remote, path, (hl_range){file_size - size, size}, hl_buf_extend(out, size), err)
                : HL_OK;
}

static hl_status fetch_entry(void *context, hl_error *err)
{
    entry *file = context;
    hl_status status = fetch_end(file->remote, file->path, file->size, &file->end, err);
    file->has_failed = status != HL_OK;
    file->is_fetched = true;
    return status;
}

static void free_entry(entry *file)
{
    hl_errands_abandon(file->remote->errands, &file->errand);
    hl_buf_free(&file->end);
    free(file->path);
    free(file);
}

static bool make_room(hl_foresight *self, size_t bytes)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->entries.count; i++) {
        entry *file = self->entries.items[i];
        bool is_spent = file->was_opened || file->has_failed || file->era != self->era;
        if (self->held_bytes + bytes > self->memory_bytes && is_spent && file->is_fetched && !file->openers) {
            self->held_bytes -= cost_of(file->size);
            free_entry(file);
        } else {
            self->entries.items[kept++] = file;
        }
    }
    self->entries.count = kept;
    return self->held_bytes + bytes <= self->memory_bytes;
}

/* Under the lock. NULL if there is no room. */
static entry *find_or_add(hl_foresight *self, const char *path, uint64_t size)
{
    for (size_t i = 0; i < self->entries.count; i++) {
        entry *file = self->entries.items[i];
        if (file->era == self->era && file->size == size && strcmp(file->path, path) == 0 &&
            !(file->has_failed && file->was_opened))
            return file;
    }
    if (!make_room(self, cost_of(size)))
        return NULL;
    entry *file = hl_new(entry);
    file->remote = self->remote;
    file->path = hl_text_copy(path);
    file->size = size;
    file->era = self->era;
    hl_vec_push(&self->entries, file);
    self->held_bytes += cost_of(size);
    hl_errands_add(self->remote->errands, &file->errand, 0, fetch_entry, file);
    return file;
}

void hl_foresight_add(hl_foresight *foresight, const char *path, uint64_t size)
{
    pthread_mutex_lock(&foresight->lock);
    find_or_add(foresight, path, size);
    pthread_mutex_unlock(&foresight->lock);
}

void hl_foresight_expire(hl_foresight *foresight)
{
    pthread_mutex_lock(&foresight->lock);
    foresight->era++;
    pthread_mutex_unlock(&foresight->lock);
}

static hl_status copy_end(hl_foresight *self, entry *file, hl_buf *out, hl_error *err)
{
    hl_status status = hl_errands_wait(self->remote->errands, &file->errand, err);
    if (status == HL_OK)
        hl_buf_append_view(out, hl_buf_view(&file->end));
    pthread_mutex_lock(&self->lock);
    file->openers--;
    file->was_opened = true;
    pthread_mutex_unlock(&self->lock);
    return status;
}

hl_status hl_foresight_open(hl_foresight *foresight, const char *path, uint64_t size, hl_input **out, hl_error *err)
{
    pthread_mutex_lock(&foresight->lock);
    entry *file = find_or_add(foresight, path, size);
    if (file)
        file->openers++;
    pthread_mutex_unlock(&foresight->lock);

    hl_buf end = {0};
    hl_status status =
        file ? copy_end(foresight, file, &end, err) : fetch_end(foresight->remote, path, size, &end, err);
    *out = status == HL_OK ? hl_remote_input_new(foresight->remote, path, size, &end) : NULL;
    hl_buf_free(&end);
    return status;
}

void hl_foresight_free(hl_foresight *foresight)
{
    for (size_t i = 0; i < foresight->entries.count; i++)
        free_entry(foresight->entries.items[i]);
    hl_vec_free(&foresight->entries);
    pthread_mutex_destroy(&foresight->lock);
    free(foresight);
}
