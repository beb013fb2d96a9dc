#include "storage/local_lock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"

#define HOLDER_PREFIX "process "

enum {
    WATCH_US = 1000000,
    WATCH_EVERY_MS = 10,
};

/* A lock's file. One that is shorter never runs out, and one that is longer has been taken away. */
typedef struct record {
    char holder[488];
    char valid_until_ms[24];
} record;

typedef struct local_lock {
    hl_lock lock;
    hl_local_locks *locks;
    int fd;
} local_lock;

struct hl_local_locks {
    const char *root;
    int64_t lease_ms;
    pthread_t renewer;
    pthread_mutex_t mutex; /* Over the rest. */
    pthread_cond_t ended;
    bool is_renewing;
    HL_VEC(local_lock *) held;
};

static int64_t now_ms(void)
{
    return hl_system_clock()->now_ms(hl_system_clock());
}

static void describe_self(record *out)
{
    char host[256] = {0};
    (void)gethostname(host, sizeof host - 1);
    (void)snprintf(out->holder, sizeof out->holder, HOLDER_PREFIX "%ld on %s", (long)getpid(), host);
}

/* It may fail: on a full disk the lock must still be had, to roll back and free some space. */
static void renew(const local_lock *self)
{
    record own = {0};
    describe_self(&own);
    (void)snprintf(own.valid_until_ms, sizeof own.valid_until_ms, "%" PRId64, now_ms() + self->locks->lease_ms);
    (void)!pwrite(self->fd, &own, sizeof own, 0);
}

static void *keep_renewing(void *argument)
{
    hl_local_locks *locks = argument;
    pthread_mutex_lock(&locks->mutex);
    while (locks->is_renewing) {
        for (size_t i = 0; i < locks->held.count; i++)
            renew(locks->held.items[i]);
        int64_t due_us = hl_monotonic_us() + HL_MAX(locks->lease_ms / 4, 1) * 1000;
        const struct timespec due = {due_us / 1000000, due_us % 1000000 * 1000};
        pthread_cond_clockwait(&locks->ended, &locks->mutex, CLOCK_MONOTONIC, &due);
    }
    pthread_mutex_unlock(&locks->mutex);
    return NULL;
}

static bool is_taken_away(const struct stat *info)
{
    return info->st_size > (off_t)sizeof(record);
}

static hl_status check(hl_lock *lock, hl_error *err)
{
    const local_lock *self = (const local_lock *)lock;
    struct stat info;
    if (fstat(self->fd, &info) != 0)
        return hl_fail_errno(err, "cannot check the lock of %s", self->locks->root);
    if (!is_taken_away(&info))
        return HL_OK;
    record successor = {0};
    (void)!pread(self->fd, successor.holder, sizeof successor.holder - 1, sizeof(record));
    return hl_fail(err, HL_CONFLICT,
                   "this run stalled for longer than its lease, and lost the table %s to %s; it commits nothing more",
                   self->locks->root, successor.holder);
}

static void release(hl_lock *lock)
{
    local_lock *self = (local_lock *)lock;
    hl_local_locks *locks = self->locks;
    pthread_mutex_lock(&locks->mutex);
    for (size_t i = 0; i < locks->held.count; i++)
        if (locks->held.items[i] == self)
            locks->held.items[i] = locks->held.items[--locks->held.count];
    pthread_mutex_unlock(&locks->mutex);
    close(self->fd);
    free(self);
}

static hl_status hold(hl_local_locks *locks, const char *path, int fd, hl_lock **out, hl_error *err)
{
    struct stat info;
    if (fstat(fd, &info) != 0 || (info.st_nlink && is_taken_away(&info) && ftruncate(fd, 0) != 0))
        return hl_fail(err, HL_IO, "cannot lock %s: %s", path, strerror(errno));
    if (!info.st_nlink)
        return HL_NOT_FOUND;
    /* For those who only look: a flock cannot be seen without being taken. */
    (void)fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK});
    local_lock *self = hl_new(local_lock);
    *self = (local_lock){{check, release}, locks, fd};
    renew(self);
    pthread_mutex_lock(&locks->mutex);
    bool is_renewing = locks->is_renewing || pthread_create(&locks->renewer, NULL, keep_renewing, locks) == 0;
    locks->is_renewing = is_renewing;
    if (is_renewing)
        hl_vec_push(&locks->held, self);
    pthread_mutex_unlock(&locks->mutex);
    if (!is_renewing) {
        free(self);
        return hl_fail(err, HL_IO, "cannot start a thread to keep the lock %s", path);
    }
    *out = &self->lock;
    return HL_OK;
}

static bool has_run_out(int fd, record *out)
{
    *out = (record){0};
    bool is_whole = pread(fd, out, sizeof *out, 0) == (ssize_t)sizeof *out;
    out->holder[sizeof out->holder - 1] = out->valid_until_ms[sizeof out->valid_until_ms - 1] = '\0';
    return is_whole && strtoll(out->valid_until_ms, NULL, 10) < now_ms();
}

/* One that has only just got the lock has yet to write its own time. */
static bool stays_run_out(int fd, record *out)
{
    for (int64_t start_us = hl_monotonic_us(); has_run_out(fd, out); hl_sleep_ms(WATCH_EVERY_MS))
        if (hl_monotonic_us() - start_us > WATCH_US)
            return true;
    return false;
}

static bool remove_drafts(const char *root, const record *frozen)
{
    char *path = hl_path_join(root, HL_DRAFTS_DIR);
    DIR *dir = opendir(path);
    bool is_done = dir || errno == ENOENT;
    char *prefix = hl_format("%ld.", strtol(frozen->holder + strlen(HOLDER_PREFIX), NULL, 10));
    int fd = dir ? dirfd(dir) : -1;
    for (const struct dirent *draft = fd >= 0 ? readdir(dir) : NULL; draft && is_done; draft = readdir(dir))
        is_done = !hl_text_starts_with(draft->d_name, prefix) || unlinkat(fd, draft->d_name, 0) == 0 || errno == ENOENT;
    if (dir)
        closedir(dir);
    free(prefix);
    free(path);
    return is_done;
}

/* The name is freed last, so nobody has the lock while the holder can still publish. Those who do this take turns by a
 * lock on the folder, or one could remove the file that another has just made. */
static hl_status take_away(const char *root, const char *path, int fd, const record *frozen, hl_error *err)
{
    char *parent = hl_text_of_view(hl_view_at(path, (size_t)(strrchr(path, '/') - path)));
    int folder = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    record own = {0};
    describe_self(&own);
    struct stat info;
    bool is_gone = folder >= 0 && flock(folder, LOCK_EX) == 0 && fstat(fd, &info) == 0;
    if (is_gone && info.st_nlink) {
        hl_log(HL_LOG_WARNING, "%s has been silent for longer than its lease; taking %s over", frozen->holder, path);
        is_gone = pwrite(fd, own.holder, sizeof own.holder, sizeof(record)) > 0 && remove_drafts(root, frozen) &&
                  unlink(path) == 0;
    }
    hl_status status = is_gone ? HL_NOT_FOUND : hl_fail(err, HL_IO, "cannot take %s over: %s", path, strerror(errno));
    if (folder >= 0)
        close(folder);
    free(parent);
    return status;
}

hl_status hl_local_lock_take(hl_local_locks *locks, const char *path, int fd, hl_lock **out, hl_error *err)
{
    record stored;
    hl_status status;
    if (flock(fd, LOCK_EX | LOCK_NB) == 0)
        status = hold(locks, path, fd, out, err);
    else if (errno != EWOULDBLOCK)
        status = hl_fail(err, HL_IO, "cannot lock %s: %s", path, strerror(errno));
    else if (stays_run_out(fd, &stored))
        status = take_away(locks->root, path, fd, &stored, err);
    else
        status = hl_fail(err, HL_CONFLICT, "the table %s is being written by %s", locks->root,
                         *stored.holder ? stored.holder : "another process");
    if (status != HL_OK)
        close(fd);
    return status;
}

hl_status hl_local_locks_fence(hl_local_locks *locks, hl_error *err)
{
    hl_status status = HL_OK;
    pthread_mutex_lock(&locks->mutex);
    for (size_t i = 0; status == HL_OK && i < locks->held.count; i++)
        status = check(&locks->held.items[i]->lock, err);
    pthread_mutex_unlock(&locks->mutex);
    return status;
}

hl_local_locks *hl_local_locks_new(const char *root, int64_t lease_ms)
{
    hl_local_locks *locks = hl_new(hl_local_locks);
    locks->root = root;
    locks->lease_ms = lease_ms;
    pthread_mutex_init(&locks->mutex, NULL);
    pthread_cond_init(&locks->ended, NULL);
    return locks;
}

void hl_local_locks_free(hl_local_locks *locks)
{
    pthread_mutex_lock(&locks->mutex);
    HL_ASSERT(locks->held.count == 0);
    bool was_renewing = locks->is_renewing;
    locks->is_renewing = false;
    pthread_cond_signal(&locks->ended);
    pthread_mutex_unlock(&locks->mutex);
    if (was_renewing)
        pthread_join(locks->renewer, NULL);
    hl_vec_free(&locks->held);
    pthread_cond_destroy(&locks->ended);
    pthread_mutex_destroy(&locks->mutex);
    free(locks);
}
