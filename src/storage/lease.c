#include "storage/lease.h"

#include <pthread.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/properties.h"
#include "base/random.h"
#include "base/text.h"
#include "base/waits.h"
#include "storage/holder.h"

enum {
    CLOCK_SLACK_MS = 500, /* As Java allows. */
    LONGEST_POLL_MS = 1000,
    MAX_RACES = 10,
};

typedef struct lease {
    hl_lock lock;
    hl_remote *remote;
    char *path;
    char owner[HL_UUID_LENGTH + 1];
    int64_t duration_ms;
    bool watches_holder;
    pthread_t renewer;
    const hl_log_scope *scope;
    _Atomic int64_t valid_until_ms; /* 0 once it is lost. */

    pthread_mutex_t mutex; /* Over the rest, and held during a request. */
    pthread_cond_t released;
    bool is_released;
    char *version;
    char *successor; /* Set once it is lost. */
} lease;

struct hl_leases {
    int64_t duration_ms;
    pthread_mutex_t mutex;
    HL_VEC(lease *) held;
    hl_properties given_back; /* By path, the version that we left. */
};

/* What the store holds. A zeroed one is no lease. */
typedef struct stored_lease {
    char *version;
    json_t *content; /* NULL for an empty file, and for a lock file that was copied here from a disk. */
} stored_lease;

static int64_t now_ms(void)
{
    return hl_system_clock()->now_ms(hl_system_clock());
}

static void clear_stored(stored_lease *stored)
{
    free(stored->version);
    json_decref(stored->content);
    *stored = (stored_lease){0};
}

static hl_status read_stored(const lease *self, stored_lease *out, hl_error *err)
{
    hl_buf text = {0};
    clear_stored(out);
    hl_status status = self->remote->ops->read_lease(self->remote, self->path, &text, &out->version, err);
    if (status == HL_OK)
        out->content = json_loadb(hl_buf_text(&text), text.size, 0, NULL);
    hl_buf_free(&text);
    return status == HL_NOT_FOUND ? HL_OK : status;
}

static const char *owner_of(const stored_lease *stored)
{
    const char *owner = json_string_value(json_object_get(stored->content, "owner"));
    return owner ? owner : "";
}

static int64_t time_left_ms(const stored_lease *stored)
{
    if (!json_is_false(json_object_get(stored->content, "expired")))
        return 0;
    int64_t valid_until_ms = json_integer_value(json_object_get(stored->content, "validUntil"));
    return HL_MAX(valid_until_ms, 0) - now_ms() + CLOCK_SLACK_MS;
}

static char *describe_holder(const stored_lease *stored)
{
    char *name = hl_holder_describe(json_object_get(stored->content, "holder"));
    return name ? name : hl_format("another writer%s%.64s", *owner_of(stored) ? ", " : "", owner_of(stored));
}

/* HL_EXISTS if the store no longer has our version. */
static hl_status store(lease *self, bool is_expired, hl_error *err)
{
    int64_t valid_until_ms = now_ms() + self->duration_ms;
    json_t *content = json_pack("{s:b, s:I, s:s, s:o}", "expired", is_expired, "validUntil", (json_int_t)valid_until_ms,
                                "owner", self->owner, "holder", hl_holder_new());
    char *text = is_expired && self->remote->empties_leases ? hl_text_copy("") : json_dumps(content, JSON_COMPACT);
    char *version = NULL;
    hl_status status =
        self->remote->ops->swap_lease(self->remote, self->path, self->version, hl_view_of(text), &version, err);
    if (status == HL_OK) {
        free(self->version);
        self->version = version;
        self->valid_until_ms = valid_until_ms;
    }
    free(text);
    json_decref(content);
    return status;
}

static hl_status fail_as_lost(const lease *self, hl_error *err)
{
    return hl_fail(err, HL_CONFLICT,
                   "this run stalled for longer than its lease, and lost the table %s to %s; it commits nothing more",
                   self->remote->storage.location, self->successor);
}

/* Under the mutex. The owner decides, not the version, which a lost reply leaves out of date. */
static hl_status confirm(lease *self, hl_error *err)
{
    stored_lease stored = {0};
    hl_status status = self->successor ? HL_OK : read_stored(self, &stored, err);
    if (status == HL_OK && strcmp(owner_of(&stored), self->owner) == 0) {
        free(self->version);
        self->version = hl_text_copy(stored.version);
    } else if (status == HL_OK) {
        self->successor = self->successor ? self->successor : describe_holder(&stored);
        self->valid_until_ms = 0;
        status = fail_as_lost(self, err);
    }
    clear_stored(&stored);
    return status;
}

/* Under the mutex. */
static hl_status update(lease *self, bool is_expired, hl_error *err)
{
    hl_status status = self->successor ? fail_as_lost(self, err) : store(self, is_expired, err);
    if (status != HL_EXISTS)
        return status;
    status = confirm(self, err);
    if (status == HL_OK)
        status = store(self, is_expired, err);
    return status == HL_EXISTS ? confirm(self, err) : status;
}

/* By the wall clock, which others judge by, and which goes on while a machine sleeps. */
static bool has_time(const lease *self)
{
    return self->valid_until_ms - now_ms() > self->duration_ms / 3;
}

static hl_status ensure_time(lease *self, hl_error *err)
{
    if (has_time(self))
        return HL_OK;
    hl_status status = HL_OK;
    pthread_mutex_lock(&self->mutex);
    /* The renewal itself may have been slow. */
    for (int tries = 0; status == HL_OK && !has_time(self); tries++)
        status = tries < 3 ? update(self, false, err)
                           : hl_fail(err, HL_UNREACHABLE, "%s answers too slowly to keep a lease; raise --lease",
                                     self->remote->storage.location);
    pthread_mutex_unlock(&self->mutex);
    return status;
}

/* It also asks the store, in case another host's clock is ahead of ours. */
static hl_status check(hl_lock *lock, hl_error *err)
{
    lease *self = (lease *)lock;
    pthread_mutex_lock(&self->mutex);
    hl_status status = confirm(self, err);
    pthread_mutex_unlock(&self->mutex);
    return status == HL_OK ? ensure_time(self, err) : status;
}

static void *keep_renewing(void *argument)
{
    lease *self = argument;
    hl_log_enter(self->scope);
    pthread_mutex_lock(&self->mutex);
    while (!self->is_released && !self->successor) {
        int64_t due_us = hl_monotonic_us() + self->duration_ms / 4 * 1000;
        const struct timespec due = {due_us / 1000000, due_us % 1000000 * 1000};
        if (pthread_cond_clockwait(&self->released, &self->mutex, CLOCK_MONOTONIC, &due) == 0)
            continue;
        hl_error err;
        if (update(self, false, &err) != HL_OK)
            hl_log(HL_LOG_WARNING, "%s", err.message);
    }
    pthread_mutex_unlock(&self->mutex);
    return NULL;
}

static void free_lease(lease *self)
{
    pthread_cond_destroy(&self->released);
    pthread_mutex_destroy(&self->mutex);
    free(self->successor);
    free(self->version);
    free(self->path);
    free(self);
}

static void release(hl_lock *lock)
{
    lease *self = (lease *)lock;
    hl_leases *leases = self->remote->leases;
    pthread_mutex_lock(&leases->mutex);
    for (size_t i = 0; i < leases->held.count; i++)
        if (leases->held.items[i] == self)
            leases->held.items[i] = leases->held.items[--leases->held.count];
    pthread_mutex_unlock(&leases->mutex);

    pthread_mutex_lock(&self->mutex);
    self->is_released = true;
    pthread_cond_signal(&self->released);
    hl_error err;
    hl_status status = update(self, true, &err);
    if (status != HL_OK && !self->successor)
        hl_log(HL_LOG_WARNING, "the lease was not given back, and will run out by itself: %s", err.message);
    pthread_mutex_unlock(&self->mutex);
    pthread_join(self->renewer, NULL);

    /* After a lost reply the version may be that of a lease still held by us, which is as good. */
    pthread_mutex_lock(&leases->mutex);
    hl_properties_set(&leases->given_back, self->path, status == HL_OK ? self->version : NULL);
    pthread_mutex_unlock(&leases->mutex);
    free_lease(self);
}

/* Returns once `stored` may be replaced. A holder out of sight is alive if it renews while we watch. */
static hl_status wait_out(const lease *self, stored_lease *stored, hl_error *err)
{
    const char *location = self->remote->storage.location;
    char *watched = NULL;
    hl_status status = HL_OK;
    for (int64_t left_ms; status == HL_OK && (left_ms = time_left_ms(stored)) > 0;) {
        hl_holder_state state = hl_holder_find_state(json_object_get(stored->content, "holder"));
        if (state == HL_HOLDER_DEAD)
            break;
        char *name = describe_holder(stored);
        if (!self->watches_holder || state == HL_HOLDER_RUNNING || (watched && strcmp(watched, stored->version) != 0)) {
            status = hl_fail(err, HL_CONFLICT, "the table %s is being written by %s", location, name);
        } else {
            if (!watched) {
                hl_log(HL_LOG_WARNING, "%s is held by %s; waiting up to %lld s to see whether its lease runs out",
                       location, name, (long long)(left_ms + 999) / 1000);
                watched = hl_text_copy(stored->version);
            }
            hl_wait_ms(HL_MIN(left_ms, LONGEST_POLL_MS));
            status = hl_waits_are_cut_short()
                         ? hl_fail(err, HL_CANCELLED, "stopped while waiting: %s is held by %s", location, name)
                         : read_stored(self, stored, err);
        }
        free(name);
    }
    free(watched);
    return status;
}

/* A lone writer finds the lease as it left it, and so need not read it. HL_EXISTS otherwise. */
static hl_status take_back(lease *self, hl_error *err)
{
    hl_leases *leases = self->remote->leases;
    pthread_mutex_lock(&leases->mutex);
    self->version = hl_text_copy(hl_properties_get(&leases->given_back, self->path));
    hl_properties_set(&leases->given_back, self->path, NULL);
    pthread_mutex_unlock(&leases->mutex);
    return self->version ? store(self, false, err) : HL_EXISTS;
}

static hl_status acquire(lease *self, hl_error *err)
{
    hl_status status = take_back(self, err);
    if (status != HL_EXISTS)
        return status;
    stored_lease stored = {0};
    int races = 0;
    do {
        status = read_stored(self, &stored, err);
        if (status == HL_OK && strcmp(owner_of(&stored), self->owner) != 0)
            status = wait_out(self, &stored, err);
        free(self->version);
        self->version = hl_text_copy(stored.version);
        if (status == HL_OK)
            status = store(self, false, err);
    } while (status == HL_EXISTS && ++races < MAX_RACES);
    clear_stored(&stored);
    if (status == HL_EXISTS)
        return hl_fail(err, HL_CONFLICT, "other writers keep taking the table %s", self->remote->storage.location);
    return status;
}

static hl_status take(hl_storage *storage, const char *path, bool watches_holder, hl_lock **out, hl_error *err)
{
    hl_leases *leases = storage->remote->leases;
    lease *self = hl_new(lease);
    self->lock = (hl_lock){check, release};
    self->remote = storage->remote;
    self->path = hl_text_copy(path);
    self->duration_ms = leases->duration_ms;
    self->watches_holder = watches_holder;
    self->scope = hl_log_current_scope();
    hl_uuid_new(self->owner);
    pthread_mutex_init(&self->mutex, NULL);
    pthread_cond_init(&self->released, NULL);
    *out = NULL;

    hl_status status = acquire(self, err);
    if (status == HL_OK && pthread_create(&self->renewer, NULL, keep_renewing, self) != 0)
        status = hl_fail(err, HL_IO, "cannot start a thread to keep the lease on %s", storage->location);
    if (status != HL_OK) {
        free_lease(self);
        return status;
    }
    pthread_mutex_lock(&leases->mutex);
    hl_vec_push(&leases->held, self);
    pthread_mutex_unlock(&leases->mutex);
    *out = &self->lock;
    return HL_OK;
}

hl_status hl_lease_take(hl_storage *storage, const char *path, hl_lock **out, hl_error *err)
{
    return take(storage, path, true, out, err);
}

hl_status hl_lease_try(hl_storage *storage, const char *path, hl_lock **out, hl_error *err)
{
    return take(storage, path, false, out, err);
}

hl_status hl_lease_find_holder(hl_storage *storage, const char *path, char **out, hl_error *err)
{
    lease looking = {.remote = storage->remote, .path = hl_text_copy(path)};
    stored_lease stored = {0};
    hl_status status = read_stored(&looking, &stored, err);
    bool is_held =
        time_left_ms(&stored) > 0 && hl_holder_find_state(json_object_get(stored.content, "holder")) != HL_HOLDER_DEAD;
    *out = is_held ? describe_holder(&stored) : NULL;
    clear_stored(&stored);
    free(looking.path);
    return status;
}

hl_leases *hl_leases_new(int64_t duration_ms)
{
    hl_leases *leases = hl_new(hl_leases);
    leases->duration_ms = duration_ms;
    pthread_mutex_init(&leases->mutex, NULL);
    return leases;
}

void hl_leases_free(hl_leases *leases)
{
    HL_ASSERT(leases->held.count == 0);
    hl_vec_free(&leases->held);
    hl_properties_free(&leases->given_back);
    pthread_mutex_destroy(&leases->mutex);
    free(leases);
}

hl_status hl_leases_fence(hl_leases *leases, hl_error *err)
{
    hl_status status = HL_OK;
    pthread_mutex_lock(&leases->mutex);
    for (size_t i = 0; status == HL_OK && i < leases->held.count; i++)
        status = ensure_time(leases->held.items[i], err);
    pthread_mutex_unlock(&leases->mutex);
    return status;
}
