#include "storage/s3/s3.h"

#include <inttypes.h>

#include "base/log.h"
#include "storage/foresight.h"
#include "storage/lease.h"
#include "storage/remote_input.h"
#include "storage/s3/listing.h"
#include "storage/s3/upload.h"

static hl_status fail_as_other_bytes(hl_remote *remote, const char *path, hl_error *err)
{
    hl_error_set(err, HL_IO, "the store sent other bytes than were asked for; was the file replaced?");
    hl_remote_blame(remote, "read", path, err);
    return HL_IO;
}

static hl_status read_end(hl_remote *remote, const char *path, size_t size, hl_buf *out, uint64_t *file_size,
                          hl_error *err)
{
    char *range = hl_format("bytes=-%zu", size);
    hl_s3_request request = {"GetObject", "GET", path, .range = range};
    hl_status status = hl_s3_send((hl_s3 *)remote, &request, err);
    hl_s3_reply *reply = &request.reply;
    /* An empty object has no range. */
    if (status == HL_IO && reply->status == 416) {
        status = HL_OK;
        hl_s3_reply_free(reply);
    }
    const char *total = reply->content_range ? strrchr(reply->content_range, '/') : NULL;
    *file_size = total ? strtoull(total + 1, NULL, 10) : reply->body.size;
    if (status == HL_OK && reply->body.size != HL_MIN(size, *file_size))
        status = fail_as_other_bytes(remote, path, err);
    if (status == HL_OK) {
        *out = reply->body;
        reply->body = (hl_buf){0};
    }
    hl_s3_reply_free(reply);
    free(range);
    return status;
}

static hl_status read_range(hl_remote *remote, const char *path, hl_range range, void *out, hl_error *err)
{
    char *header = hl_format("bytes=%" PRIu64 "-%" PRIu64, range.offset, range.offset + range.size - 1);
    hl_s3_request request = {"GetObject", "GET", path, .range = header};
    hl_status status = hl_s3_send((hl_s3 *)remote, &request, err);
    if (status == HL_OK && request.reply.body.size != range.size)
        status = fail_as_other_bytes(remote, path, err);
    if (status == HL_OK)
        memcpy(out, request.reply.body.data, range.size);
    hl_s3_reply_free(&request.reply);
    free(header);
    return status;
}

static hl_s3_request new_put(const char *path, hl_view bytes)
{
    return (hl_s3_request){"PutObject", "PUT", path, .body = bytes, .has_digest = true};
}

static void note_lacking_conditions(hl_s3 *self)
{
    if (atomic_exchange(&self->conditions, HL_CONDITIONS_LACKING) != HL_CONDITIONS_LACKING)
        hl_log(HL_LOG_WARNING,
               "the store of %s lacks conditional writes: a writer that is running is still noticed, but two that "
               "start at the same moment may both get the lock, so start only one at a time",
               self->remote.storage.location);
}

/* Where the store cannot check a condition, we do, a moment earlier. */
static hl_status check_condition(hl_s3 *self, const hl_s3_request *put, hl_error *err)
{
    hl_s3_request look = {"GetObject", "GET", put->path, .range = "bytes=-1"};
    hl_status status = hl_s3_send(self, &look, err);
    bool is_there = status == HL_OK || look.reply.status == 416;
    bool holds = put->if_match ? look.reply.etag && strcmp(look.reply.etag, put->if_match) == 0 : !is_there;
    hl_s3_reply_free(&look.reply);
    if (!is_there && status != HL_NOT_FOUND)
        return status;
    return holds ? HL_OK
                 : hl_fail(err, HL_EXISTS, "cannot write %s/%s: it exists", self->remote.storage.location, put->path);
}

static hl_status put_conditionally(hl_s3 *self, hl_s3_request *put, hl_error *err)
{
    if (self->conditions != HL_CONDITIONS_LACKING) {
        hl_status status = hl_s3_send(self, put, err);
        if (status != HL_UNSUPPORTED)
            return status;
        note_lacking_conditions(self);
    }
    hl_status status = check_condition(self, put, err);
    put->if_match = put->if_none_match = NULL;
    return status == HL_OK ? hl_s3_send(self, put, err) : status;
}

static hl_status s3_create(hl_storage *storage, const char *path, hl_view bytes, hl_error *err)
{
    hl_s3_request put = new_put(path, bytes);
    put.if_none_match = "*";
    put.is_fenced = true;
    hl_status status = put_conditionally((hl_s3 *)storage, &put, err);
    if (status != HL_OK && put.was_repeated)
        status = hl_remote_settle(storage->remote, path, bytes.size, bytes, status, err);
    hl_s3_reply_free(&put.reply);
    return status;
}

static hl_status s3_replace(hl_storage *storage, const char *path, hl_view bytes, hl_error *err)
{
    hl_s3_request put = new_put(path, bytes);
    put.is_fenced = true;
    hl_status status = hl_s3_send((hl_s3 *)storage, &put, err);
    hl_s3_reply_free(&put.reply);
    return status;
}

/* A copy can fail after its status 200 has been sent, so only the body tells. */
static hl_status s3_place(hl_storage *storage, const char *from, const char *to, uint64_t size, hl_error *err)
{
    (void)size;
    hl_s3_request copy = {"CopyObject", "PUT", to, .copied_path = from, .is_fenced = true};
    hl_status status = hl_s3_send((hl_s3 *)storage, &copy, err);
    if (status == HL_OK && !strstr(hl_buf_text(&copy.reply.body), "<CopyObjectResult"))
        status = hl_fail(err, HL_IO, "cannot write %s/%s: the store did not finish the copy", storage->location, to);
    hl_s3_reply_free(&copy.reply);
    return status;
}

/* Hadoop takes an empty object whose key ends in a slash for a folder. */
static hl_status s3_make_folder(hl_storage *storage, const char *dir, hl_error *err)
{
    char *path = hl_format("%s/", dir);
    hl_status status = s3_replace(storage, path, hl_view_of(""), err);
    free(path);
    return status;
}

static hl_status s3_list(hl_storage *storage, const char *dir, hl_entries *out, hl_error *err)
{
    size_t first = out->count;
    hl_status status = hl_s3_list((hl_s3 *)storage, dir, false, out, err);
    hl_entries_sort(out, first);
    hl_foresight_expire(storage->remote->foresight);
    return status;
}

static hl_status s3_remove(hl_storage *storage, const char *path, hl_error *err)
{
    hl_s3_request request = {"DeleteObject", "DELETE", path, .is_fenced = true};
    hl_status status = hl_s3_send((hl_s3 *)storage, &request, err);
    hl_s3_reply_free(&request.reply);
    return status == HL_NOT_FOUND ? HL_OK : status;
}

typedef struct tree {
    hl_storage *storage;
    const char *dir;
    hl_entries objects;
} tree;

static hl_status remove_from_tree(void *context, size_t index, hl_error *err)
{
    const tree *self = context;
    char *path = hl_format("%s%s%s", self->dir, *self->dir ? "/" : "", self->objects.items[index].name);
    hl_status status = s3_remove(self->storage, path, err);
    free(path);
    return status;
}

/* Not with DeleteObjects: some stores lack it, and its XML cannot spell every key. */
static hl_status s3_remove_tree(hl_storage *storage, const char *dir, hl_error *err)
{
    tree self = {storage, dir};
    hl_status status = hl_s3_list((hl_s3 *)storage, dir, true, &self.objects, err);
    if (status == HL_OK)
        status = hl_pool_run(storage->remote->waiters, self.objects.count, remove_from_tree, &self, err);
    hl_entries_free(&self.objects);
    return status;
}

static hl_status take_etag(hl_remote *remote, hl_s3_request *request, char **out, hl_error *err)
{
    if (!request->reply.etag)
        return hl_fail(err, HL_IO, "the store gives no ETag for %s/%s, so it cannot hold a lock",
                       remote->storage.location, request->path);
    *out = hl_text_copy(request->reply.etag);
    return HL_OK;
}

static hl_status read_lease(hl_remote *remote, const char *path, hl_buf *content, char **version, hl_error *err)
{
    hl_s3_request request = {"GetObject", "GET", path};
    hl_status status = hl_s3_send((hl_s3 *)remote, &request, err);
    if (status == HL_OK) {
        hl_buf_append_view(content, hl_buf_view(&request.reply.body));
        status = take_etag(remote, &request, version, err);
    }
    hl_s3_reply_free(&request.reply);
    return status;
}

/* Some stores take a condition and ignore it. Storing the new lease again, under conditions that do not hold, shows
 * that before anything else is written. */
static hl_status try_conditions(hl_s3 *self, const char *path, hl_view content, hl_error *err)
{
    hl_s3_request puts[] = {new_put(path, content), new_put(path, content)};
    puts[0].if_none_match = "*";
    puts[1].if_match = "\"00000000000000000000000000000000\"";
    hl_status status = HL_EXISTS;
    for (size_t i = 0; status == HL_EXISTS && i < HL_COUNT(puts); i++) {
        status = hl_s3_send(self, &puts[i], err);
        hl_s3_reply_free(&puts[i].reply);
    }
    if (status == HL_EXISTS)
        self->conditions = HL_CONDITIONS_OBEYED;
    else if (status == HL_OK || status == HL_UNSUPPORTED)
        note_lacking_conditions(self);
    else
        return status;
    return HL_OK;
}

static hl_status swap_lease(hl_remote *remote, const char *path, const char *version, hl_view content, char **stored,
                            hl_error *err)
{
    hl_s3 *self = (hl_s3 *)remote;
    hl_s3_request put = new_put(path, content);
    put.if_match = version;
    put.if_none_match = version ? NULL : "*";
    hl_status status = put_conditionally(self, &put, err);
    if (status == HL_OK && self->conditions == HL_CONDITIONS_UNTRIED)
        status = try_conditions(self, path, content, err);
    if (status == HL_OK)
        status = take_etag(remote, &put, stored, err);
    hl_s3_reply_free(&put.reply);
    return status;
}

static void free_s3(hl_s3 *self)
{
    hl_s3_transport_free(self->transport);
    hl_s3_settings_free(&self->settings);
    free(self->region);
    free(self->root);
    free(self);
}

static void s3_destroy(hl_storage *storage)
{
    hl_s3 *self = (hl_s3 *)storage;
    hl_remote_clear(&self->remote);
    pthread_mutex_destroy(&self->lock);
    free_s3(self);
}

hl_status hl_s3_storage_open(const hl_store_url *url, const hl_options *options, hl_storage **out, hl_error *err)
{
    static const hl_storage_ops storage_ops = {
        .open = hl_remote_open,
        .create = s3_create,
        .replace = s3_replace,
        .begin = hl_s3_begin,
        .make_folder = s3_make_folder,
        .list = s3_list,
        .remove = s3_remove,
        .remove_tree = s3_remove_tree,
        .lock = hl_lease_take,
        .destroy = s3_destroy,
        .place = s3_place,
    };
    static const hl_remote_ops remote_ops = {read_end, read_range, read_lease, swap_lease};
    hl_s3_library_start();
    hl_s3 *self = hl_new(hl_s3);
    hl_status status = hl_s3_settings_read(url, options, &self->settings, err);
    if (status == HL_OK)
        status = hl_s3_transport_open(&self->settings, &self->transport, err);
    if (status != HL_OK) {
        free_s3(self);
        return status;
    }
    self->root = hl_text_copy(url->root);
    self->region = hl_text_copy(self->settings.region);
    pthread_mutex_init(&self->lock, NULL);
    hl_remote_init(&self->remote, &storage_ops, &remote_ops, url->location, options);
    self->remote.cuts_times = self->remote.lacks_folders = true;
    *out = &self->remote.storage;
    return HL_OK;
}
