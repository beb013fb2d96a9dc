#include "storage/hdfs/publish.h"

#include "base/random.h"

enum {
    MAX_DRAFTS = 3 /* A writer that starts sweeps drafts away, those of leases too. */
};

static hl_status send_and_forget(hl_hdfs *hdfs, hl_hdfs_request *request, hl_error *err)
{
    hl_status status = hl_hdfs_send(hdfs, request, err);
    hl_http_reply_free(&request->reply);
    return status;
}

hl_status hl_hdfs_make_folder(hl_storage *storage, const char *dir, hl_error *err)
{
    return send_and_forget((hl_hdfs *)storage, &(hl_hdfs_request){"make the folder", "PUT", dir, "MKDIRS"}, err);
}

/* Without renameoptions, every failure is the same `false`. */
static hl_status rename_draft(hl_hdfs *hdfs, const char *draft, const hl_hdfs_file *file, uint64_t size, hl_error *err)
{
    hl_buf query = {0};
    hl_buf_printf(&query, "RENAME&renameoptions=%s&destination=", file->may_replace ? "OVERWRITE" : "NONE");
    hl_hdfs_encode_path(hdfs, file->path, &query);
    hl_hdfs_request request = {"write", "PUT", draft, hl_buf_text(&query), file->path, .is_fenced = !file->is_lease};
    hl_status status = send_and_forget(hdfs, &request, err);
    if (status != HL_OK && request.was_repeated)
        status = hl_remote_settle(&hdfs->remote, file->path, size, file->bytes, status, err);
    hl_buf_free(&query);
    return status;
}

static hl_status make_parent(hl_hdfs *hdfs, const char *path, hl_error *err)
{
    const char *slash = strrchr(path, '/');
    char *parent = hl_text_of_view(hl_view_at(path, slash ? (size_t)(slash - path) : 0));
    hl_status status = hl_hdfs_make_folder(&hdfs->remote.storage, parent, err);
    free(parent);
    return status;
}

static hl_status put_in_place(hl_hdfs *hdfs, const char *draft, const hl_hdfs_file *file, uint64_t size, hl_error *err)
{
    hl_status status = rename_draft(hdfs, draft, file, size, err);
    if (status != HL_NOT_FOUND)
        return status;
    status = make_parent(hdfs, file->path, err);
    return status == HL_OK ? rename_draft(hdfs, draft, file, size, err) : status;
}

static hl_status publish_draft(hl_hdfs *hdfs, const hl_hdfs_file *file, hl_error *err)
{
    char uuid[HL_UUID_LENGTH + 1];
    hl_uuid_new(uuid);
    char *draft = hl_path_join(HL_DRAFTS_DIR, uuid);
    /* It overwrites what a broken try left. */
    hl_hdfs_request upload = {"write", "PUT", draft, "CREATE&overwrite=true", file->path, file->start, file->bytes};
    hl_status status = send_and_forget(hdfs, &upload, err);
    bool is_uploaded = status == HL_OK;
    if (is_uploaded)
        status = put_in_place(hdfs, draft, file, (file->start ? file->start->size : 0) + file->bytes.size, err);
    hl_error left_for_the_sweep;
    if (is_uploaded && status != HL_OK)
        send_and_forget(hdfs, &(hl_hdfs_request){"remove", "DELETE", draft, "DELETE"}, &left_for_the_sweep);
    free(draft);
    return status;
}

static hl_status check_name(hl_hdfs *hdfs, const char *path, hl_error *err)
{
    if (!strchr(path, ':'))
        return hl_remote_check_path(&hdfs->remote, path, err);
    hl_error_set(err, HL_BAD_INPUT,
                 "no name on HDFS can hold ':'; a table with such partition values must be made with "
                 "-o hoodie.datasource.write.partitionpath.urlencode=true");
    hl_remote_blame(&hdfs->remote, "write", path, err);
    return HL_BAD_INPUT;
}

hl_status hl_hdfs_publish(hl_hdfs *hdfs, const hl_hdfs_file *file, hl_error *err)
{
    hl_status status = check_name(hdfs, file->path, err);
    if (status != HL_OK)
        return status;
    int drafts = 0;
    do
        status = publish_draft(hdfs, file, err);
    while (status == HL_NOT_FOUND && ++drafts < MAX_DRAFTS);
    return status == HL_NOT_FOUND ? (err->status = HL_IO) : status;
}

hl_status hl_hdfs_place(hl_storage *storage, const char *from, const char *to, uint64_t size, hl_error *err)
{
    hl_status status = check_name((hl_hdfs *)storage, to, err);
    return status == HL_OK ? put_in_place((hl_hdfs *)storage, from, &(hl_hdfs_file){.path = to}, size, err) : status;
}

/* An upload cannot be resumed, so the file is kept until it is whole: on the local disk, if it is large. */
typedef struct hdfs_output {
    hl_output output;
    hl_hdfs *hdfs;
    char *path;
    hl_spill start;
    hl_buf rest;
} hdfs_output;

static hl_status write_output(hl_output *output, hl_view bytes, hl_error *err)
{
    hdfs_output *self = (hdfs_output *)output;
    output->size += bytes.size;
    if (output->size <= HL_PART_BYTES) {
        /* At once, so that growing copies nothing; pages that stay untouched cost nothing. */
        if (output->size > 64 * HL_KIB)
            hl_buf_reserve(&self->rest, HL_PART_BYTES - self->rest.size);
        hl_buf_append_view(&self->rest, bytes);
        return HL_OK;
    }
    hl_status status = self->rest.size ? hl_spill_append(&self->start, hl_buf_view(&self->rest), err) : HL_OK;
    hl_buf_free(&self->rest);
    return status == HL_OK ? hl_spill_append(&self->start, bytes, err) : status;
}

static hl_status finish_output(hl_output *output, hl_error *err)
{
    hdfs_output *self = (hdfs_output *)output;
    return hl_hdfs_publish(self->hdfs, &(hl_hdfs_file){self->path, &self->start, hl_buf_view(&self->rest)}, err);
}

static void close_output(hl_output *output)
{
    hdfs_output *self = (hdfs_output *)output;
    hl_spill_free(&self->start);
    hl_buf_free(&self->rest);
    free(self->path);
    free(self);
}

hl_status hl_hdfs_begin(hl_storage *storage, const char *path, hl_output **out, hl_error *err)
{
    *out = NULL;
    hl_status status = check_name((hl_hdfs *)storage, path, err);
    if (status != HL_OK)
        return status;
    hdfs_output *self = hl_new(hdfs_output);
    *self = (hdfs_output){{0, write_output, finish_output, close_output}, (hl_hdfs *)storage, hl_text_copy(path)};
    *out = &self->output;
    return HL_OK;
}
