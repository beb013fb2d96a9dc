#include "storage/s3/listing.h"

#include <aws/common/date_time.h>
#include <aws/common/uri.h>

#include "base/http.h"
#include "storage/xml.h"

typedef struct listing {
    const char *prefix;
    bool is_deep;
    hl_entries *entries;
    bool is_encoded; /* Of the page at hand. */
    char *next_page; /* NULL after the last. */
} listing;

/* As in a form, where a plus is a space. Takes `text`; NULL if it is malformed. */
static char *decoded(char *text)
{
    for (char *plus = text; (plus = strchr(plus, '+'));)
        *plus = ' ';
    struct aws_byte_cursor cursor = aws_byte_cursor_from_c_str(text);
    struct aws_byte_buf bytes;
    aws_byte_buf_init(&bytes, aws_default_allocator(), cursor.len + 1);
    bool is_good = aws_byte_buf_append_decoding_uri(&bytes, &cursor) == AWS_OP_SUCCESS;
    char *plain = is_good ? hl_text_of_view(hl_view_at(bytes.buffer, bytes.len)) : NULL;
    aws_byte_buf_clean_up(&bytes);
    free(text);
    return plain;
}

static bool read_size_and_time(const xmlNode *object, hl_entry *out)
{
    char *size = hl_xml_text(object, "Size");
    char *modified = hl_xml_text(object, "LastModified");
    struct aws_byte_cursor cursor = aws_byte_cursor_from_c_str(modified ? modified : "");
    struct aws_date_time time;
    int64_t bytes = 0;
    bool is_good = size && hl_parse_int64(hl_view_of(size), &bytes) && bytes >= 0 &&
                   aws_date_time_init_from_str_cursor(&time, &cursor, AWS_DATE_FORMAT_ISO_8601) == AWS_OP_SUCCESS;
    out->size = (uint64_t)bytes;
    out->modified_ms = is_good ? (int64_t)aws_date_time_as_millis(&time) : 0;
    free(modified);
    free(size);
    return is_good;
}

static bool add_entry(listing *self, const xmlNode *node, bool is_dir)
{
    hl_entry entry = {.is_dir = is_dir};
    char *key = hl_xml_text(node, is_dir ? "Prefix" : "Key");
    key = key && self->is_encoded ? decoded(key) : key;
    bool is_good = key && hl_text_starts_with(key, self->prefix) && (is_dir || read_size_and_time(node, &entry));
    if (is_good) {
        const char *name = key + strlen(self->prefix);
        size_t size = self->is_deep ? strlen(name) : strcspn(name, "/");
        entry.is_dir |= hl_text_ends_with(key, "/");
        if (size || self->is_deep) {
            entry.name = hl_text_of_view(hl_view_at(name, size));
            hl_vec_push(self->entries, entry);
        }
    }
    free(key);
    return is_good;
}

/* A page may be empty and still not be the last. */
static bool read_page(listing *self, hl_view text)
{
    xmlDoc *document = hl_xml_parse(text);
    const xmlNode *page = xmlDocGetRootElement(document);
    char *encoding = hl_xml_text(page, "EncodingType");
    char *is_truncated = hl_xml_text(page, "IsTruncated");
    bool has_more = is_truncated && strcmp(is_truncated, "true") == 0;
    char *next_page = has_more ? hl_xml_text(page, "NextContinuationToken") : NULL;
    bool is_good = hl_xml_is(page, "ListBucketResult") &&
                   (!has_more || (next_page && (!self->next_page || strcmp(next_page, self->next_page) != 0)));
    free(self->next_page);
    self->next_page = next_page;
    self->is_encoded = encoding && strcmp(encoding, "url") == 0;
    for (const xmlNode *node = is_good ? page->children : NULL; is_good && node; node = node->next)
        if (hl_xml_is(node, "Contents") || hl_xml_is(node, "CommonPrefixes"))
            is_good = add_entry(self, node, hl_xml_is(node, "CommonPrefixes"));
    free(is_truncated);
    free(encoding);
    xmlFreeDoc(document);
    return is_good;
}

static char *query_of(const listing *self)
{
    hl_buf query = {0};
    hl_buf_printf(&query, "list-type=2&encoding-type=url%s&prefix=", self->is_deep ? "" : "&delimiter=%2F");
    hl_url_encode(self->prefix, "", &query);
    if (self->next_page) {
        hl_buf_append_text(&query, "&continuation-token=");
        hl_url_encode(self->next_page, "", &query);
    }
    return hl_buf_take_text(&query);
}

hl_status hl_s3_list(hl_s3 *s3, const char *dir, bool is_deep, hl_entries *out, hl_error *err)
{
    char *key = hl_path_join(s3->root, dir);
    char *prefix = hl_format("%s%s", key, *key ? "/" : "");
    listing self = {prefix, is_deep, out};
    hl_status status;
    do {
        char *query = query_of(&self);
        hl_s3_request request = {"ListObjectsV2", "GET", dir, .is_for_bucket = true, .query = query};
        status = hl_s3_send(s3, &request, err);
        if (status == HL_OK && !read_page(&self, hl_buf_view(&request.reply.body))) {
            status = hl_fail(err, HL_IO, "the reply is not a listing of S3; check the endpoint");
            hl_remote_blame(&s3->remote, "list", dir, err);
        }
        hl_s3_reply_free(&request.reply);
        free(query);
    } while (status == HL_OK && self.next_page);
    free(self.next_page);
    free(prefix);
    free(key);
    return status;
}
