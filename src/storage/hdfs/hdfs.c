#include "storage/hdfs/hdfs.h"

#include <inttypes.h>
#include <pwd.h>
#include <strings.h>
#include <unistd.h>

#include "storage/foresight.h"
#include "storage/hadoop_settings.h"
#include "storage/hdfs/lease_files.h"
#include "storage/hdfs/publish.h"
#include "storage/lease.h"
#include "storage/remote_input.h"

static hl_status read_range(hl_remote *remote, const char *path, hl_range range, void *out, hl_error *err)
{
    char *query = hl_format("OPEN&offset=%" PRIu64 "&length=%" PRIu64, range.offset, range.size);
    hl_hdfs_request request = {"read", "GET", path, query};
    hl_status status = hl_hdfs_send((hl_hdfs *)remote, &request, err);
    if (status == HL_OK && request.reply.body.size != range.size) {
        status = hl_fail(err, HL_IO, "it is shorter than it was listed; was the file replaced?");
        hl_remote_blame(remote, "read", path, err);
    }
    if (status == HL_OK)
        memcpy(out, request.reply.body.data, range.size);
    hl_http_reply_free(&request.reply);
    free(query);
    return status;
}

static hl_status read_end(hl_remote *remote, const char *path, size_t size, hl_buf *out, uint64_t *file_size,
                          hl_error *err)
{
    json_t *found = NULL;
    hl_status status = hl_hdfs_ask((hl_hdfs *)remote, &(hl_hdfs_request){"read", "GET", path, "GETFILESTATUS"},
                                   "FileStatus", &found, err);
    *file_size = (uint64_t)json_integer_value(json_object_get(found, "length"));
    json_decref(found);
    if (status != HL_OK)
        return status;
    if (*file_size > size)
        return read_range(remote, path, (hl_range){*file_size - size, size}, hl_buf_extend(out, size), err);
    /* Without a length, so that a file that is being replaced comes whole. */
    hl_hdfs_request request = {"read", "GET", path, "OPEN"};
    status = hl_hdfs_send((hl_hdfs *)remote, &request, err);
    if (status == HL_OK)
        hl_buf_append_view(out, hl_buf_view(&request.reply.body));
    *file_size = out->size;
    hl_http_reply_free(&request.reply);
    return status;
}

static hl_status hdfs_create(hl_storage *storage, const char *path, hl_view bytes, hl_error *err)
{
    return hl_hdfs_publish((hl_hdfs *)storage, &(hl_hdfs_file){path, NULL, bytes}, err);
}

static hl_status hdfs_replace(hl_storage *storage, const char *path, hl_view bytes, hl_error *err)
{
    return hl_hdfs_publish((hl_hdfs *)storage, &(hl_hdfs_file){path, NULL, bytes, .may_replace = true}, err);
}

/* Returns the last name, which the page lends, or NULL. A file lists itself, without a name. */
static const char *add_page(const json_t *page, hl_entries *out)
{
    const json_t *files =
        json_object_get(json_object_get(json_object_get(page, "partialListing"), "FileStatuses"), "FileStatus");
    const char *last = NULL;
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        const char *name = json_string_value(json_object_get(file, "pathSuffix"));
        const char *type = json_string_value(json_object_get(file, "type"));
        if (!name || !*name)
            continue;
        bool is_dir = type && strcmp(type, "DIRECTORY") == 0;
        hl_vec_push(out, (hl_entry){hl_text_copy(name), (uint64_t)json_integer_value(json_object_get(file, "length")),
                                    json_integer_value(json_object_get(file, "modificationTime")), is_dir});
        last = name;
    }
    return last;
}

static hl_status hdfs_list(hl_storage *storage, const char *dir, hl_entries *out, hl_error *err)
{
    size_t first = out->count;
    hl_buf query = {0};
    hl_buf_append_text(&query, "LISTSTATUS_BATCH");
    hl_status status = HL_OK;
    for (bool has_more = true; has_more;) {
        json_t *page = NULL;
        hl_hdfs_request request = {"list", "GET", dir, hl_buf_text(&query)};
        status = hl_hdfs_ask((hl_hdfs *)storage, &request, "DirectoryListing", &page, err);
        const char *last = add_page(page, out);
        has_more = last && json_integer_value(json_object_get(page, "remainingEntries")) > 0;
        if (has_more) {
            query.size = 0;
            hl_buf_append_text(&query, "LISTSTATUS_BATCH&startAfter=");
            hl_url_encode(last, "", &query);
        }
        json_decref(page);
    }
    hl_buf_free(&query);
    hl_entries_sort(out, first);
    hl_foresight_expire(storage->remote->foresight);
    return status == HL_NOT_FOUND ? HL_OK : status;
}

static hl_status send_delete(hl_storage *storage, const char *path, const char *query, hl_error *err)
{
    hl_hdfs_request request = {"remove", "DELETE", path, query, .is_fenced = true};
    hl_status status = hl_hdfs_send((hl_hdfs *)storage, &request, err);
    hl_http_reply_free(&request.reply);
    return status == HL_NOT_FOUND ? HL_OK : status;
}

static hl_status hdfs_remove(hl_storage *storage, const char *path, hl_error *err)
{
    return send_delete(storage, path, "DELETE", err);
}

static hl_status hdfs_remove_tree(hl_storage *storage, const char *dir, hl_error *err)
{
    return send_delete(storage, dir, "DELETE&recursive=true", err);
}

static void hdfs_destroy(hl_storage *storage)
{
    hl_hdfs *self = (hl_hdfs *)storage;
    hl_remote_clear(&self->remote);
    hl_http_free(self->http);
    hl_namenodes_free(&self->namenodes);
    free(self->user);
    free(self->root);
    free(self);
}

static char *user_name(void)
{
    const char *name = hl_environment("HADOOP_USER_NAME");
    struct passwd entry;
    struct passwd *found = NULL;
    char strings[4096];
    if (!name && getpwuid_r(geteuid(), &entry, strings, sizeof strings, &found) == 0 && found)
        name = found->pw_name;
    return hl_text_copy(name ? name : "hoodlet");
}

hl_status hl_hdfs_storage_open(const hl_store_url *url, const hl_options *options, hl_storage **out, hl_error *err)
{
    static const hl_storage_ops storage_ops = {
        .open = hl_remote_open,
        .create = hdfs_create,
        .replace = hdfs_replace,
        .begin = hl_hdfs_begin,
        .make_folder = hl_hdfs_make_folder,
        .list = hdfs_list,
        .remove = hdfs_remove,
        .remove_tree = hdfs_remove_tree,
        .lock = hl_lease_take,
        .destroy = hdfs_destroy,
        .place = hl_hdfs_place,
    };
    static const hl_remote_ops remote_ops = {read_end, read_range, hl_hdfs_read_lease, hl_hdfs_swap_lease};
    if (strchr(url->root, ':'))
        return hl_fail(err, HL_BAD_OPTION, "%s cannot exist: no name on HDFS can hold ':'", url->location);
    hl_properties settings = {0};
    hl_namenodes namenodes = {0};
    hl_status status = hl_hadoop_settings_load(options, &settings, err);
    if (status == HL_OK)
        status = hl_namenodes_find(url, &settings, &namenodes, err);
    const char *authentication = hl_properties_get(&settings, "hadoop.security.authentication");
    bool uses_kerberos = authentication && strcasecmp(authentication, "kerberos") == 0;
    hl_properties_free(&settings);
    if (status != HL_OK) {
        hl_namenodes_free(&namenodes);
        return status;
    }
    hl_hdfs *self = hl_new(hl_hdfs);
    self->http = hl_http_new();
    self->namenodes = namenodes;
    self->root = hl_text_copy(url->root);
    self->user = user_name();
    self->uses_kerberos = uses_kerberos;
    hl_remote_init(&self->remote, &storage_ops, &remote_ops, namenodes.location, options);
    self->remote.empties_leases = true;
    *out = &self->remote.storage;
    return HL_OK;
}
