#include "write/pulse.h"

#include <pthread.h>

#include "base/log.h"
#include "base/waits.h"

#define HEARTBEAT_DIR ".hoodie/.heartbeat"

/* Java's heartbeats are empty, and it reads neither kind of file. */
#define MARK "hoodlet\n"

enum {
    BEAT_EVERY_US = 20000000,
    HEARTBEAT_LIFE_MS = 120000, /* Java's default: a beat a minute, and two may be missed. */
    LOCK_POLL_MS = 20,
};

struct hl_pulse {
    hl_storage *storage;
    char *path;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t stopped;
    bool is_stopped;
};

static void *keep_beating(void *argument)
{
    hl_pulse *self = argument;
    pthread_mutex_lock(&self->mutex);
    while (!self->is_stopped) {
        int64_t due_us = hl_monotonic_us() + BEAT_EVERY_US;
        const struct timespec due = {due_us / 1000000, due_us % 1000000 * 1000};
        hl_error err;
        if (pthread_cond_clockwait(&self->stopped, &self->mutex, CLOCK_MONOTONIC, &due) != 0 &&
            self->storage->ops->replace(self->storage, self->path, hl_view_of(MARK), &err) != HL_OK)
            hl_log(HL_LOG_WARNING, "%s", err.message);
    }
    pthread_mutex_unlock(&self->mutex);
    return NULL;
}

static void free_pulse(hl_pulse *self)
{
    pthread_cond_destroy(&self->stopped);
    pthread_mutex_destroy(&self->mutex);
    free(self->path);
    free(self);
}

static hl_status start(hl_storage *storage, const char *path, hl_pulse **out, hl_error *err)
{
    hl_pulse *self = hl_new(hl_pulse);
    self->storage = storage;
    self->path = hl_text_copy(path);
    pthread_mutex_init(&self->mutex, NULL);
    pthread_cond_init(&self->stopped, NULL);
    if (pthread_create(&self->thread, NULL, keep_beating, self) != 0) {
        free_pulse(self);
        return hl_fail(err, HL_IO, "cannot start a thread");
    }
    *out = self;
    return HL_OK;
}

void hl_pulse_stop(hl_pulse **pulse, bool removes_file)
{
    hl_pulse *self = *pulse;
    if (!self)
        return;
    pthread_mutex_lock(&self->mutex);
    self->is_stopped = true;
    pthread_cond_signal(&self->stopped);
    pthread_mutex_unlock(&self->mutex);
    pthread_join(self->thread, NULL);
    /* On a disk, only removing a tree goes without a sync. */
    const hl_storage_ops *ops = self->storage->ops;
    hl_error err;
    if (removes_file &&
        (self->storage->remote ? ops->remove : ops->remove_tree)(self->storage, self->path, &err) != HL_OK)
        hl_log(HL_LOG_WARNING, "%s", err.message);
    free_pulse(self);
    *pulse = NULL;
}

/* It is made whole: one that a crash left empty would pass for that of a live Java writer. */
hl_status hl_heartbeat_start(hl_storage *storage, const hl_time *time, hl_pulse **out, hl_error *err)
{
    char *path = hl_path_join(HEARTBEAT_DIR, time->text);
    hl_status status = storage->ops->create(storage, path, hl_view_of(MARK), err);
    /* Where times run ahead of the clock, a writer that died before its requested file drew this one too. */
    hl_error ignored;
    if (status != HL_OK && status != HL_UNREACHABLE &&
        storage->ops->replace(storage, path, hl_view_of(MARK), &ignored) == HL_OK)
        status = HL_OK;
    if (status == HL_OK)
        status = start(storage, path, out, err);
    free(path);
    return status;
}

/* HL_EXISTS while Java has it. */
static hl_status try_java_lock(hl_storage *storage, const char *path, hl_error *err)
{
    hl_status status = storage->ops->create(storage, path, hl_view_of(MARK), err);
    if (status != HL_EXISTS)
        return status;
    hl_buf content = {0};
    hl_error ignored; /* It may have been released since. */
    bool is_abandoned =
        hl_storage_read(storage, path, &content, &ignored) == HL_OK && strcmp(hl_buf_text(&content), MARK) == 0;
    hl_buf_free(&content);
    if (!is_abandoned)
        return HL_EXISTS;
    status = storage->ops->remove(storage, path, err);
    return status == HL_OK ? storage->ops->create(storage, path, hl_view_of(MARK), err) : status;
}

hl_status hl_java_lock_take(hl_storage *storage, const char *path, int64_t patience_ms, hl_pulse **out, hl_error *err)
{
    int64_t start_us = hl_monotonic_us();
    hl_status status = try_java_lock(storage, path, err);
    while (status == HL_EXISTS && hl_monotonic_us() - start_us < patience_ms * 1000) {
        hl_error_set(err, HL_CONFLICT, "another engine holds the lock %s/%s", storage->location, path);
        status = hl_wait_for_lock(start_us, LOCK_POLL_MS, err);
        if (status == HL_OK)
            status = try_java_lock(storage, path, err);
    }
    if (status == HL_EXISTS)
        return hl_fail(err, HL_CONFLICT,
                       "another engine has held the lock %s/%s for longer than hoodie.write.lock.wait_time_ms; if "
                       "that engine has died, remove the file",
                       storage->location, path);
    return status == HL_OK ? start(storage, path, out, err) : status;
}

hl_status hl_heartbeats_list(hl_storage *storage, hl_entries *out, hl_error *err)
{
    hl_entries_free(out);
    return storage->ops->list(storage, HEARTBEAT_DIR, out, err);
}

static hl_beat judge(const hl_entry *beat, int64_t now_ms)
{
    return beat->size == 0 && now_ms - beat->modified_ms < HEARTBEAT_LIFE_MS ? HL_BEAT_LIVE : HL_BEAT_DEAD;
}

hl_beat hl_heartbeats_judge(const hl_entries *beats, const hl_time *time, int64_t now_ms)
{
    for (size_t i = 0; i < beats->count; i++)
        if (strcmp(beats->items[i].name, time->text) == 0)
            return judge(&beats->items[i], now_ms);
    return HL_BEAT_NONE;
}

hl_status hl_heartbeats_sweep(hl_storage *storage, const hl_entries *beats, const hl_timeline *timeline, int64_t now_ms,
                              hl_error *err)
{
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < beats->count; i++) {
        hl_time time;
        if (!hl_time_parse(hl_view_of(beats->items[i].name), &time) || judge(&beats->items[i], now_ms) == HL_BEAT_LIVE)
            continue;
        const hl_instant *instant = hl_timeline_find(timeline, &time);
        char *path = hl_path_join(HEARTBEAT_DIR, time.text);
        if (!instant || instant->state == HL_STATE_COMPLETED)
            status = storage->ops->remove(storage, path, err);
        free(path);
    }
    return status;
}
