#include "storage/s3/upload.h"

#include <libxml/entities.h>

#include "base/http.h"
#include "base/log.h"
#include "storage/s3/request.h"
#include "storage/xml.h"

enum {
    MAX_PARTS = 10000
};

typedef struct part {
    const struct upload *upload;
    size_t number;
    hl_buf bytes;
    char *etag; /* Set once it is stored. */
} part;

typedef struct upload {
    hl_output output;
    hl_s3 *s3;
    char *path;
    char *id_query; /* Set while the store holds unfinished parts. */
    hl_buf filling;
    HL_VEC(part *) parts;
    hl_errand_group sending;
} upload;

static hl_status start_parts(upload *self, hl_error *err)
{
    hl_s3_request request = {"CreateMultipartUpload", "POST", self->path, .query = "uploads=", .is_fenced = true};
    hl_status status = hl_s3_send(self->s3, &request, err);
    xmlDoc *document = status == HL_OK ? hl_xml_parse(hl_buf_view(&request.reply.body)) : NULL;
    char *id = hl_xml_text(xmlDocGetRootElement(document), "UploadId");
    if (id) {
        hl_buf query = {0};
        hl_buf_append_text(&query, "uploadId=");
        hl_url_encode(id, "", &query);
        self->id_query = hl_buf_take_text(&query);
    } else if (status == HL_OK) {
        status = hl_fail(err, HL_IO, "the store's reply names no upload");
        hl_remote_blame(&self->s3->remote, "write", self->path, err);
    }
    free(id);
    xmlFreeDoc(document);
    hl_s3_reply_free(&request.reply);
    return status;
}

static hl_status send_part(void *context, hl_error *err)
{
    part *piece = context;
    const upload *self = piece->upload;
    char *query = hl_format("partNumber=%zu&%s", piece->number, self->id_query);
    hl_s3_request request = {"UploadPart", "PUT", self->path, .query = query, .body = hl_buf_view(&piece->bytes)};
    hl_status status = hl_s3_send(self->s3, &request, err);
    piece->etag = hl_text_copy(request.reply.etag ? request.reply.etag : "");
    hl_s3_reply_free(&request.reply);
    hl_buf_free(&piece->bytes);
    free(query);
    return status;
}

static part *cut_part(upload *self)
{
    part *piece = hl_new(part);
    *piece = (part){self, self->parts.count + 1, self->filling};
    self->filling = (hl_buf){0};
    hl_vec_push(&self->parts, piece);
    return piece;
}

static hl_status hand_over_part(upload *self, hl_error *err)
{
    hl_errands *errands = self->s3->remote.errands;
    if (self->parts.count + 1 == MAX_PARTS)
        return hl_fail(err, HL_UNSUPPORTED, "%s/%s would have more than %zu GiB", self->s3->remote.storage.location,
                       self->path, (MAX_PARTS * HL_PART_BYTES) >> 30);
    hl_status status = self->id_query ? HL_OK : start_parts(self, err);
    if (status == HL_OK && !hl_errands_add(errands, &self->sending, HL_PART_BYTES, send_part, cut_part(self)))
        status = hl_errands_wait(errands, &self->sending, err);
    return status;
}

static hl_status write_output(hl_output *output, hl_view bytes, hl_error *err)
{
    upload *self = (upload *)output;
    while (bytes.size) {
        hl_status status = self->filling.size == HL_PART_BYTES ? hand_over_part(self, err) : HL_OK;
        if (status != HL_OK)
            return status;
        /* At once, so that growing copies nothing; pages that stay untouched cost nothing. */
        if (self->filling.size + bytes.size > 64 * HL_KIB)
            hl_buf_reserve(&self->filling, HL_PART_BYTES - self->filling.size);
        size_t size = HL_MIN(bytes.size, HL_PART_BYTES - self->filling.size);
        hl_buf_append(&self->filling, bytes.data, size);
        output->size += size;
        bytes = hl_view_at(bytes.data + size, bytes.size - size);
    }
    return HL_OK;
}

static hl_status join_parts(upload *self, hl_error *err)
{
    hl_buf list = {0};
    hl_buf_append_text(&list, "<CompleteMultipartUpload>");
    for (size_t i = 0; i < self->parts.count; i++) {
        xmlChar *etag = xmlEncodeSpecialChars(NULL, (const xmlChar *)self->parts.items[i]->etag);
        hl_buf_printf(&list, "<Part><PartNumber>%zu</PartNumber><ETag>%s</ETag></Part>", i + 1, (const char *)etag);
        xmlFree(etag);
    }
    hl_buf_append_text(&list, "</CompleteMultipartUpload>");
    hl_s3_request request = {"CompleteMultipartUpload",  "POST",           self->path, .query = self->id_query,
                             .body = hl_buf_view(&list), .is_fenced = true};
    hl_status status = hl_s3_send(self->s3, &request, err);
    if (status == HL_NOT_FOUND && request.was_repeated)
        status = hl_remote_settle(&self->s3->remote, self->path, self->output.size, (hl_view){0}, status, err);
    hl_s3_reply_free(&request.reply);
    hl_buf_free(&list);
    return status;
}

static hl_status finish_output(hl_output *output, hl_error *err)
{
    upload *self = (upload *)output;
    if (!self->id_query) {
        hl_s3_request request = {"PutObject", "PUT", self->path, .body = hl_buf_view(&self->filling),
                                 .is_fenced = true};
        hl_status status = hl_s3_send(self->s3, &request, err);
        hl_s3_reply_free(&request.reply);
        return status;
    }
    hl_status status = send_part(cut_part(self), err);
    if (status == HL_OK)
        status = hl_errands_wait(self->s3->remote.errands, &self->sending, err);
    if (status == HL_OK)
        status = join_parts(self, err);
    if (status == HL_OK) {
        free(self->id_query);
        self->id_query = NULL;
    }
    return status;
}

/* No listing shows unfinished parts, but they are billed. */
static void drop_parts(upload *self)
{
    hl_error err;
    hl_s3_request request = {"AbortMultipartUpload", "DELETE", self->path, .query = self->id_query};
    if (hl_s3_send(self->s3, &request, &err) != HL_OK && err.status != HL_NOT_FOUND)
        hl_log(HL_LOG_WARNING, "the parts of an unfinished upload stay behind: %s", err.message);
    hl_s3_reply_free(&request.reply);
}

static void close_output(hl_output *output)
{
    upload *self = (upload *)output;
    hl_errands_abandon(self->s3->remote.errands, &self->sending);
    if (self->id_query)
        drop_parts(self);
    for (size_t i = 0; i < self->parts.count; i++) {
        free(self->parts.items[i]->etag);
        free(self->parts.items[i]);
    }
    hl_vec_free(&self->parts);
    hl_buf_free(&self->filling);
    free(self->id_query);
    free(self->path);
    free(self);
}

hl_status hl_s3_begin(hl_storage *storage, const char *path, hl_output **out, hl_error *err)
{
    *out = NULL;
    hl_status status = hl_remote_check_path(storage->remote, path, err);
    if (status != HL_OK)
        return status;
    upload *self = hl_new(upload);
    *self = (upload){{0, write_output, finish_output, close_output}, (hl_s3 *)storage, hl_text_copy(path)};
    *out = &self->output;
    return HL_OK;
}
