#include "storage/hdfs/lease_files.h"

#include <inttypes.h>

#include "storage/hdfs/publish.h"

enum {
    MAX_READS = 10 /* Between a listing and a read, the holder may renew. */
};

typedef HL_VEC(int64_t) versions;

static char *file_of(const char *path, int64_t version)
{
    return hl_format("%s.%" PRId64, path, version);
}

/* *highest is 0 if there is none. */
static hl_status list_versions(hl_remote *remote, const char *path, versions *out, int64_t *highest, hl_error *err)
{
    const char *slash = strrchr(path, '/');
    char *dir = hl_text_of_view(hl_view_at(path, slash ? (size_t)(slash - path) : 0));
    char *prefix = hl_format("%s.", slash ? slash + 1 : path);
    hl_entries entries = {0};
    hl_status status = remote->storage.ops->list(&remote->storage, dir, &entries, err);
    *highest = 0;
    for (size_t i = 0; i < entries.count; i++) {
        const char *name = entries.items[i].name;
        int64_t version;
        if (hl_text_starts_with(name, prefix) && hl_parse_int64(hl_view_of(name + strlen(prefix)), &version) &&
            version < INT64_MAX) {
            hl_vec_push(out, version);
            *highest = HL_MAX(*highest, version);
        }
    }
    hl_entries_free(&entries);
    free(prefix);
    free(dir);
    return status;
}

static hl_status read_version(hl_remote *remote, const char *path, int64_t version, hl_buf *content, hl_error *err)
{
    char *file = file_of(path, version);
    hl_hdfs_request request = {"read", "GET", file, "OPEN"};
    hl_status status = hl_hdfs_send((hl_hdfs *)remote, &request, err);
    if (status == HL_OK)
        hl_buf_append_view(content, hl_buf_view(&request.reply.body));
    hl_http_reply_free(&request.reply);
    free(file);
    return status;
}

hl_status hl_hdfs_read_lease(hl_remote *remote, const char *path, hl_buf *content, char **version, hl_error *err)
{
    hl_status status = HL_NOT_FOUND;
    int64_t highest = 0;
    for (int reads = 0; status == HL_NOT_FOUND && reads < MAX_READS; reads++) {
        versions found = {0};
        status = list_versions(remote, path, &found, &highest, err);
        hl_vec_free(&found);
        if (status == HL_OK && highest == 0)
            return hl_fail(err, HL_NOT_FOUND, "%s/%s does not exist", remote->storage.location, path);
        if (status == HL_OK)
            status = read_version(remote, path, highest, content, err);
    }
    if (status == HL_OK)
        *version = hl_format("%" PRId64, highest);
    return status == HL_NOT_FOUND ? (err->status = HL_IO) : status;
}

static hl_status remove_below(hl_remote *remote, const char *path, const versions *found, int64_t kept, hl_error *err)
{
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < found->count; i++) {
        if (found->items[i] >= kept)
            continue;
        char *file = file_of(path, found->items[i]);
        hl_hdfs_request request = {"remove", "DELETE", file, "DELETE"};
        status = hl_hdfs_send((hl_hdfs *)remote, &request, err);
        hl_http_reply_free(&request.reply);
        free(file);
    }
    return status;
}

hl_status hl_hdfs_swap_lease(hl_remote *remote, const char *path, const char *version, hl_view content, char **stored,
                             hl_error *err)
{
    int64_t next = (version ? strtoll(version, NULL, 10) : 0) + 1;
    char *file = file_of(path, next);
    versions found = {0};
    int64_t highest = 0;
    hl_status status = hl_hdfs_publish((hl_hdfs *)remote, &(hl_hdfs_file){file, NULL, content, .is_lease = true}, err);
    /* The name is also free once others have moved past it. The highest is never removed, so a listing tells. */
    if (status == HL_OK)
        status = list_versions(remote, path, &found, &highest, err);
    if (status == HL_OK)
        status = remove_below(remote, path, &found, highest, err);
    if (status == HL_OK && highest != next)
        status = hl_fail(err, HL_EXISTS, "%s/%s is out of date", remote->storage.location, file);
    if (status == HL_OK)
        *stored = hl_format("%" PRId64, next);
    hl_vec_free(&found);
    free(file);
    return status;
}
