#include "storage/s3/request.h"

#include <openssl/evp.h>

#include "base/base64.h"
#include "base/http.h"
#include "storage/xml.h"

static char *target_of(const hl_s3 *s3, const hl_s3_request *request)
{
    hl_buf target = {0};
    if (s3->settings.is_path_style)
        hl_buf_printf(&target, "/%s", s3->settings.bucket);
    if (!request->is_for_bucket || !s3->settings.is_path_style)
        hl_buf_append_byte(&target, '/');
    if (!request->is_for_bucket) {
        char *key = hl_path_join(s3->root, request->path);
        hl_url_encode(key, "/", &target);
        free(key);
    }
    if (request->query)
        hl_buf_printf(&target, "?%s", request->query);
    return hl_buf_take_text(&target);
}

static void add_digest(hl_view body, hl_properties *headers)
{
    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    hl_buf text = {0};
    if (!EVP_Digest(body.data, body.size, digest, &size, EVP_md5(), NULL))
        return; /* MD5 is barred in FIPS mode. */
    hl_base64_encode(hl_view_at(digest, size), &text);
    hl_properties_set(headers, "Content-MD5", hl_buf_text(&text));
    hl_buf_free(&text);
}

static void add_copy_source(const hl_s3 *s3, const char *path, hl_properties *headers)
{
    hl_buf source = {0};
    char *key = hl_path_join(s3->root, path);
    hl_buf_printf(&source, "/%s/", s3->settings.bucket);
    hl_url_encode(key, "/", &source);
    hl_properties_set(headers, "x-amz-copy-source", hl_buf_text(&source));
    hl_buf_free(&source);
    free(key);
}

static hl_properties headers_of(const hl_s3 *s3, const hl_s3_request *request)
{
    hl_properties headers = {0};
    hl_properties_set(&headers, "Range", request->range);
    hl_properties_set(&headers, "If-Match", request->if_match);
    hl_properties_set(&headers, "If-None-Match", request->if_none_match);
    if (request->has_digest)
        add_digest(request->body, &headers);
    if (request->copied_path)
        add_copy_source(s3, request->copied_path, &headers);
    if (request->copied_path || strcmp(request->operation, "PutObject") == 0 ||
        strcmp(request->operation, "CreateMultipartUpload") == 0) {
        hl_properties_set(&headers, "Content-Type", "application/octet-stream");
        hl_properties_set(&headers, "x-amz-server-side-encryption", s3->settings.encryption);
        hl_properties_set(&headers, "x-amz-server-side-encryption-aws-kms-key-id", s3->settings.encryption_key);
    }
    return headers;
}

/* Where there is one, it stands in for the store's own words, which may quote a key or a token. */
static const char *likely_cause(const char *code)
{
    static const char *const causes[][2] = {
        {"NoSuchBucket", "the bucket does not exist at this endpoint"},
        {"InvalidAccessKeyId", "the store does not know the access key; check the credentials and the endpoint"},
        {"SignatureDoesNotMatch", "the secret key does not belong to the access key; check the credentials"},
        {"ExpiredToken", "the session token has expired; renew the credentials"},
        {"InvalidToken", "the session token is not valid; check the credentials"},
        {"AccessDenied", "these credentials lack the permission; reading a table takes s3:GetObject and s3:ListBucket, "
                         "and writing also s3:PutObject, s3:DeleteObject and s3:AbortMultipartUpload"},
        {"RequestTimeTooSkewed", "this machine's clock is far from the store's"},
        {"AuthorizationHeaderMalformed", "the bucket may be in another region; set AWS_REGION"},
        {"PermanentRedirect", "the bucket is at another endpoint; set AWS_REGION or fs.s3a.endpoint"},
        {"SlowDown", "the store is throttling requests, or is not in service"},
    };
    for (size_t i = 0; i < HL_COUNT(causes); i++)
        if (strcmp(code, causes[i][0]) == 0)
            return causes[i][1];
    return NULL;
}

static hl_status status_of(const hl_s3_request *request, const char *code)
{
    int status = request->reply.status;
    bool has_condition = request->if_match || request->if_none_match;
    if (has_condition && (status == 501 || strcmp(code, "NotImplemented") == 0))
        return HL_UNSUPPORTED;
    if (status == 404 && strcmp(code, "NoSuchBucket") != 0 && !request->is_for_bucket)
        return request->if_match ? HL_EXISTS : HL_NOT_FOUND;
    if (status == 412)
        return HL_EXISTS;
    /* 409 is a race between two conditional writes, which the next try decides. */
    bool may_pass = status == 408 || status == 429 || (status >= 500 && status != 501) ||
                    (status == 409 && has_condition) || strcmp(code, "RequestTimeout") == 0;
    return may_pass ? HL_UNREACHABLE : HL_IO;
}

static hl_status fail_as_replied(const hl_s3_request *request, const char *host, hl_error *err)
{
    xmlDoc *document = hl_xml_parse(hl_buf_view(&request->reply.body));
    char *code = hl_xml_text(xmlDocGetRootElement(document), "Code");
    char *message = hl_xml_text(xmlDocGetRootElement(document), "Message");
    const char *cause = likely_cause(code ? code : request->reply.status == 403 ? "AccessDenied" : "");
    if (!cause && request->reply.status != 401 && request->reply.status != 403)
        cause = message;
    hl_status status = status_of(request, code ? code : "");
    hl_error_set(err, status, "%s answered %d%s%.64s%s%.300s", host, request->reply.status, code ? " " : "",
                 code ? code : "", cause ? ": " : "", cause ? cause : "");
    free(message);
    free(code);
    xmlFreeDoc(document);
    return status;
}

/* Spark finds a bucket's region by itself, so jobs seldom name it. */
static bool follow_region(hl_s3 *s3, const char *tried, const hl_s3_reply *reply)
{
    const char *region = reply->bucket_region;
    if (!region || !*region || region[strspn(region, "abcdefghijklmnopqrstuvwxyz0123456789-")] ||
        strcmp(region, tried) == 0 || (reply->status != 301 && reply->status != 307 && reply->status != 400))
        return false;
    pthread_mutex_lock(&s3->lock);
    free(s3->region);
    s3->region = hl_text_copy(region);
    pthread_mutex_unlock(&s3->lock);
    return true;
}

static hl_status try_once(hl_s3 *s3, hl_s3_request *request, hl_s3_message message, bool may_move, hl_error *err)
{
    pthread_mutex_lock(&s3->lock);
    char *region = hl_text_copy(s3->region);
    pthread_mutex_unlock(&s3->lock);
    char *host = hl_s3_settings_host(&s3->settings, region);
    message.region = region;
    message.host = host;
    hl_status status = hl_s3_transport_send(s3->transport, &message, &request->reply, err);
    if (status == HL_OK)
        s3->remote.is_up = true;
    if (status == HL_OK && request->reply.status >= 300)
        status = may_move && follow_region(s3, region, &request->reply) ? try_once(s3, request, message, false, err)
                                                                        : fail_as_replied(request, host, err);
    free(host);
    free(region);
    return status;
}

static const char *verb_of(const hl_s3_request *request)
{
    if (strcmp(request->method, "GET") == 0)
        return request->is_for_bucket ? "list" : "read";
    return strcmp(request->method, "DELETE") == 0 ? "remove" : "write";
}

hl_status hl_s3_send(hl_s3 *s3, hl_s3_request *request, hl_error *err)
{
    hl_status status = hl_remote_check_path(&s3->remote, request->path, err);
    if (status != HL_OK)
        return status;
    char *target = target_of(s3, request);
    hl_properties headers = headers_of(s3, request);
    const hl_s3_message message = {
        .operation = request->operation,
        .method = request->method,
        .target = target,
        .headers = &headers,
        .body = request->body,
    };
    for (hl_tries tries = {&s3->remote, request->is_fenced}; hl_tries_next(&tries, &status, err);) {
        status = try_once(s3, request, message, true, err);
        request->was_repeated |= status == HL_UNREACHABLE;
    }
    if (status != HL_OK)
        hl_remote_blame(&s3->remote, verb_of(request), request->path, err);
    hl_properties_free(&headers);
    free(target);
    return status;
}
