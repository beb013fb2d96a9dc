#include "base/http.h"

#include <ctype.h>
#include <curl/curl.h>
#include <pthread.h>

#include "base/installed.h"
#include "base/text.h"

enum {
    CONNECT_TIMEOUT_S = 5,
    SILENCE_TIMEOUT_S = 30,
    TRANSFER_BUFFER_BYTES = 256 << 10,
};

struct hl_http {
    pthread_mutex_t lock;
    HL_VEC(CURL *) idle; /* Each holds its own connections and cookies. */
};

typedef struct exchange {
    const hl_http_request *request;
    hl_http_reply *reply;
    uint64_t sent;
    CURL *handle;
    bool has_begun;
    hl_status status; /* Of the callbacks. */
    hl_error *err;
} exchange;

hl_http *hl_http_new(void)
{
    HL_ASSERT(curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK);
    hl_http *http = hl_new(hl_http);
    pthread_mutex_init(&http->lock, NULL);
    return http;
}

void hl_http_free(hl_http *http)
{
    if (!http)
        return;
    for (size_t i = 0; i < http->idle.count; i++)
        curl_easy_cleanup(http->idle.items[i]);
    hl_vec_free(&http->idle);
    pthread_mutex_destroy(&http->lock);
    free(http);
    curl_global_cleanup();
}

static uint64_t spilled_size(const hl_http_request *request)
{
    return request->body_start ? request->body_start->size : 0;
}

static size_t give_body(char *out, size_t item_size, size_t count, void *context)
{
    exchange *self = context;
    const hl_http_request *request = self->request;
    uint64_t spilled = spilled_size(request);
    uint64_t end = self->sent < spilled ? spilled : spilled + request->body.size;
    size_t size = HL_MIN(item_size * count, end - self->sent);
    if (self->sent < spilled)
        self->status = hl_spill_read(request->body_start, self->sent, out, size, self->err);
    else if (size)
        memcpy(out, request->body.data + (self->sent - spilled), size);
    self->sent += size;
    return self->status == HL_OK ? size : CURL_READFUNC_ABORT;
}

static int rewind_body(void *context, curl_off_t offset, int origin)
{
    (void)origin;
    ((exchange *)context)->sent = (uint64_t)offset;
    return CURL_SEEKFUNC_OK;
}

static size_t take_reply(char *bytes, size_t item_size, size_t count, void *context)
{
    exchange *self = context;
    size_t size = item_size * count;
    if (size > self->request->reply_limit - self->reply->body.size) {
        self->status =
            hl_fail(self->err, HL_BAD_INPUT, "the reply has more than %zu bytes", self->request->reply_limit);
        return CURL_WRITEFUNC_ERROR;
    }
    hl_buf_append(&self->reply->body, bytes, size);
    return size;
}

/* When a kept connection breaks, libcurl sends the request again and does not say so. The caller must know that a
 * change may have been made twice. */
static int refuse_repeat(void *context, char *peer, char *local, int peer_port, int local_port)
{
    (void)peer;
    (void)local;
    (void)peer_port;
    (void)local_port;
    exchange *self = context;
    long last_status = 0;
    curl_easy_getinfo(self->handle, CURLINFO_RESPONSE_CODE, &last_status);
    if (self->has_begun && last_status != 401)
        self->status = hl_fail(self->err, HL_UNREACHABLE, "the connection broke before the reply");
    self->has_begun = true;
    return self->status == HL_OK ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
}

static void set_transport(CURL *handle, const hl_http_request *request)
{
    const char *ca_file = request->ca_file ? request->ca_file : hl_trusted_authorities();
    curl_easy_setopt(handle, CURLOPT_URL, request->url);
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "hoodlet/" HOODLET_VERSION);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_S);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, (long)SILENCE_TIMEOUT_S);
    curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, (long)TRANSFER_BUFFER_BYTES);
    curl_easy_setopt(handle, CURLOPT_UPLOAD_BUFFERSIZE, (long)TRANSFER_BUFFER_BYTES);
    if (ca_file && *ca_file)
        curl_easy_setopt(handle, CURLOPT_CAINFO, ca_file);
    curl_easy_setopt(handle, CURLOPT_SSLCERT, request->certificate_file);
    curl_easy_setopt(handle, CURLOPT_SSLKEY, request->key_file);
    curl_easy_setopt(handle, CURLOPT_KEYPASSWD, request->key_password ? request->key_password : "");
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)request->timeout_ms);
    if (request->uses_kerberos) {
        curl_easy_setopt(handle, CURLOPT_HTTPAUTH, CURLAUTH_NEGOTIATE);
        curl_easy_setopt(handle, CURLOPT_USERPWD, ":");
        curl_easy_setopt(handle, CURLOPT_COOKIEFILE, "");
    } else if (request->user_password) {
        curl_easy_setopt(handle, CURLOPT_USERPWD, request->user_password);
    }
}

static void set_content(CURL *handle, exchange *self)
{
    const hl_http_request *request = self->request;
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, take_reply);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, self);
    if (request->method && strcmp(request->method, "GET") != 0) {
        curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, refuse_repeat);
        curl_easy_setopt(handle, CURLOPT_PREREQDATA, self);
    }
    if (!request->method || (strcmp(request->method, "PUT") != 0 && strcmp(request->method, "POST") != 0))
        return;
    curl_easy_setopt(handle, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(handle, CURLOPT_INFILESIZE_LARGE, (curl_off_t)(spilled_size(request) + request->body.size));
    curl_easy_setopt(handle, CURLOPT_READFUNCTION, give_body);
    curl_easy_setopt(handle, CURLOPT_READDATA, self);
    curl_easy_setopt(handle, CURLOPT_SEEKFUNCTION, rewind_body);
    curl_easy_setopt(handle, CURLOPT_SEEKDATA, self);
}

static hl_status perform(CURL *handle, exchange *self)
{
    char detail[CURL_ERROR_SIZE] = "";
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, detail);
    CURLcode code = curl_easy_perform(handle);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, NULL);
    if (self->status != HL_OK)
        return self->status;
    bool is_lasting = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE ||
                      code == CURLE_URL_MALFORMAT || code == CURLE_UNSUPPORTED_PROTOCOL || code == CURLE_AUTH_ERROR ||
                      code == CURLE_SSL_CERTPROBLEM || code == CURLE_BAD_FUNCTION_ARGUMENT;
    hl_status failure = is_lasting ? HL_IO : HL_UNREACHABLE;
    if (code != CURLE_OK)
        return hl_fail(self->err, failure, "%s", *detail ? detail : curl_easy_strerror(code));
    long status = 0;
    const char *location = NULL;
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(handle, CURLINFO_REDIRECT_URL, &location);
    self->reply->status = (int)status;
    self->reply->location = hl_text_copy(location);
    return HL_OK;
}

hl_status hl_http_send(hl_http *http, const hl_http_request *request, hl_http_reply *reply, hl_error *err)
{
    hl_http_reply_free(reply);
    pthread_mutex_lock(&http->lock);
    CURL *handle = http->idle.count ? http->idle.items[--http->idle.count] : curl_easy_init();
    pthread_mutex_unlock(&http->lock);
    HL_ASSERT(handle);

    exchange self = {.request = request, .reply = reply, .handle = handle, .err = err};
    struct curl_slist *headers = NULL;
    for (const char *const *header = request->headers; header && *header; header++)
        headers = curl_slist_append(headers, *header);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    set_transport(handle, request);
    set_content(handle, &self);
    hl_status status = perform(handle, &self);
    curl_easy_reset(handle);
    curl_slist_free_all(headers);

    pthread_mutex_lock(&http->lock);
    hl_vec_push(&http->idle, handle);
    pthread_mutex_unlock(&http->lock);
    return status;
}

void hl_http_reply_free(hl_http_reply *reply)
{
    hl_buf_free(&reply->body);
    free(reply->location);
    *reply = (hl_http_reply){0};
}

void hl_url_encode(const char *text, const char *kept, hl_buf *out)
{
    for (const char *at = text; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        if ((byte < 128 && isalnum(byte)) || strchr("-._~", byte) || strchr(kept, byte))
            hl_buf_append_byte(out, byte);
        else
            hl_buf_printf(out, "%%%02X", byte);
    }
}
