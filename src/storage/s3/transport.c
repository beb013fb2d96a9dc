#include "storage/s3/transport.h"

#include <aws/auth/auth.h>
#include <aws/auth/credentials.h>
#include <aws/http/request_response.h>
#include <aws/io/channel.h>
#include <aws/io/channel_bootstrap.h>
#include <aws/io/event_loop.h>
#include <aws/io/host_resolver.h>
#include <aws/io/tls_channel_handler.h>
#include <aws/io/uri.h>
#include <aws/s3/s3_client.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>

#include "base/installed.h"
#include "storage/hadoop_settings.h"

enum {
    NETWORK_THREADS = 2,
    CONNECTIONS = 48,
    CONNECT_TIMEOUT_MS = 5000,
};

struct hl_s3_transport {
    _Atomic bool was_answered;
    _Atomic int handshake_error; /* Of the last one that failed before any answer. */
    const hl_s3_settings *settings;
    struct aws_credentials_provider *credentials;
    struct aws_s3_client *client;
    sem_t client_ended;
};

typedef struct exchange {
    hl_s3_reply *reply;
    int error_code;
    sem_t ended;
} exchange;

/* The library's threads serve every table, and last as long as the process. */
static struct aws_client_bootstrap *network;

static void start_library(void)
{
    struct aws_allocator *allocator = aws_default_allocator();
    aws_s3_library_init(allocator);
    struct aws_event_loop_group *loops = aws_event_loop_group_new_default(allocator, NETWORK_THREADS, NULL);
    HL_ASSERT(loops);
    struct aws_host_resolver *resolver = aws_host_resolver_new_default(
        allocator, &(struct aws_host_resolver_default_options){.max_entries = 16, .el_group = loops});
    network = aws_client_bootstrap_new(
        allocator, &(struct aws_client_bootstrap_options){.event_loop_group = loops, .host_resolver = resolver});
    HL_ASSERT(network);
}

void hl_s3_library_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_library);
}

static struct aws_byte_cursor cursor_of(const char *text)
{
    return aws_byte_cursor_from_c_str(text ? text : "");
}

static void wait_for(sem_t *signal)
{
    while (sem_wait(signal) != 0 && errno == EINTR)
        continue;
}

/* The library's strategy of no retries refuses the first try too. */
static int grant_first_try(struct aws_retry_strategy *strategy, const struct aws_byte_cursor *partition,
                           aws_retry_strategy_on_retry_token_acquired_fn *granted, void *context, uint64_t timeout_ms)
{
    (void)partition;
    (void)timeout_ms;
    struct aws_retry_token *token = hl_new(struct aws_retry_token);
    token->retry_strategy = strategy;
    aws_atomic_init_int(&token->ref_count, 1);
    granted(strategy, AWS_ERROR_SUCCESS, token, context);
    return AWS_OP_SUCCESS;
}

static int refuse_retry(struct aws_retry_token *token, enum aws_retry_error_type type,
                        aws_retry_strategy_on_retry_ready_fn *ready, void *context)
{
    (void)token;
    (void)type;
    (void)ready;
    (void)context;
    return aws_raise_error(AWS_IO_MAX_RETRIES_EXCEEDED);
}

static int ignore_success(struct aws_retry_token *token)
{
    (void)token;
    return AWS_OP_SUCCESS;
}

static void free_token(struct aws_retry_token *token)
{
    free(token);
}

static struct aws_retry_strategy *one_try(void)
{
    static struct aws_retry_strategy_vtable functions = {NULL, grant_first_try, refuse_retry, ignore_success,
                                                         free_token};
    static struct aws_retry_strategy strategy = {.vtable = &functions, .ref_count = AWS_ATOMIC_INIT_INT(1)};
    return &strategy;
}

static struct aws_credentials_provider *new_credentials(const hl_s3_settings *settings, struct aws_tls_ctx *tls)
{
    struct aws_allocator *allocator = aws_default_allocator();
    if (settings->is_anonymous)
        return aws_credentials_provider_new_anonymous(allocator, NULL);
    if (settings->access_key)
        return aws_credentials_provider_new_static(allocator, &(struct aws_credentials_provider_static_options){
                                                                  .access_key_id = cursor_of(settings->access_key),
                                                                  .secret_access_key = cursor_of(settings->secret_key),
                                                                  .session_token = cursor_of(settings->session_token),
                                                              });
    return aws_credentials_provider_new_chain_default(
        allocator, &(struct aws_credentials_provider_chain_default_options){.bootstrap = network, .tls_ctx = tls});
}

static struct aws_tls_ctx *new_tls(const char *ca_file)
{
    struct aws_tls_ctx_options options;
    aws_tls_ctx_options_init_default_client(&options, aws_default_allocator());
    struct aws_tls_ctx *tls = NULL;
    if (!ca_file || aws_tls_ctx_options_override_default_trust_store_from_path(&options, NULL, ca_file) == 0)
        tls = aws_tls_client_ctx_new(aws_default_allocator(), &options);
    aws_tls_ctx_options_clean_up(&options);
    return tls;
}

static void post(void *signal)
{
    sem_post(signal);
}

/* After a failure s2n waits for up to 30 s, to hide its timing from the peer, unless the socket is said to be closed.
 * Before the first answer there is nothing to hide, and the user is waiting to hear of a wrong certificate. */
static void end_failed_handshake(struct aws_channel_handler *handler, struct aws_channel_slot *slot, int error_code,
                                 void *context)
{
    (void)handler;
    hl_s3_transport *self = context;
    if (error_code == AWS_ERROR_SUCCESS || self->was_answered)
        return;
    self->handshake_error = error_code;
    aws_channel_shutdown(slot->channel, AWS_IO_SOCKET_CLOSED);
}

static struct aws_s3_client *new_client(hl_s3_transport *self, struct aws_tls_ctx *tls)
{
    struct aws_signing_config_aws signing;
    aws_s3_init_default_signing_config(&signing, cursor_of(self->settings->region), self->credentials);
    struct aws_tls_connection_options secure;
    aws_tls_connection_options_init_from_ctx(&secure, tls);
    aws_tls_connection_options_set_callbacks(&secure, end_failed_handshake, NULL, NULL, self);
    const struct aws_s3_client_config config = {
        .max_active_connections_override = CONNECTIONS,
        .region = signing.region,
        .client_bootstrap = network,
        .tls_mode = self->settings->uses_tls ? AWS_MR_TLS_ENABLED : AWS_MR_TLS_DISABLED,
        .tls_connection_options = self->settings->uses_tls ? &secure : NULL,
        .signing_config = &signing,
        .retry_strategy = one_try(),
        .connect_timeout_ms = CONNECT_TIMEOUT_MS,
        .shutdown_callback = post,
        .shutdown_callback_user_data = &self->client_ended,
    };
    struct aws_s3_client *client = aws_s3_client_new(aws_default_allocator(), &config);
    aws_tls_connection_options_clean_up(&secure);
    return client;
}

hl_status hl_s3_transport_open(const hl_s3_settings *settings, hl_s3_transport **out, hl_error *err)
{
    const char *ca_file = hl_environment("AWS_CA_BUNDLE");
    ca_file = ca_file ? ca_file : hl_trusted_authorities();
    *out = NULL;
    struct aws_tls_ctx *tls = new_tls(ca_file);
    if (!tls)
        return hl_fail(err, HL_IO, "cannot load the certificate authorities of %s: %s",
                       ca_file ? ca_file : "this system; name a file in AWS_CA_BUNDLE",
                       aws_error_str(aws_last_error()));
    hl_s3_transport *self = hl_new(hl_s3_transport);
    self->settings = settings;
    sem_init(&self->client_ended, 0, 0);
    self->credentials = new_credentials(settings, tls);
    self->client = self->credentials ? new_client(self, tls) : NULL;
    hl_status status = HL_OK;
    if (self->client) {
        *out = self;
    } else {
        status = hl_fail(err, HL_IO, "cannot set up a client for S3: %s", aws_error_str(aws_last_error()));
        hl_s3_transport_free(self);
    }
    aws_tls_ctx_release(tls);
    return status;
}

void hl_s3_transport_free(hl_s3_transport *transport)
{
    if (!transport)
        return;
    if (transport->client) {
        aws_s3_client_release(transport->client);
        wait_for(&transport->client_ended);
    }
    aws_credentials_provider_release(transport->credentials);
    sem_destroy(&transport->client_ended);
    free(transport);
}

static char *header(const struct aws_http_headers *headers, const char *name)
{
    struct aws_byte_cursor value;
    if (!headers || aws_http_headers_get(headers, cursor_of(name), &value) != AWS_OP_SUCCESS)
        return NULL;
    return hl_text_of_view(hl_view_at(value.ptr, value.len));
}

static int take_headers(struct aws_s3_meta_request *request, const struct aws_http_headers *headers, int status,
                        void *context)
{
    (void)request;
    hl_s3_reply *reply = ((exchange *)context)->reply;
    if (status < 300) {
        reply->etag = header(headers, "ETag");
        reply->content_range = header(headers, "Content-Range");
    }
    return AWS_OP_SUCCESS;
}

static int take_body(struct aws_s3_meta_request *request, const struct aws_byte_cursor *body, uint64_t offset,
                     void *context)
{
    (void)request;
    (void)offset;
    hl_buf_append(&((exchange *)context)->reply->body, body->ptr, body->len);
    return AWS_OP_SUCCESS;
}

static void take_result(struct aws_s3_meta_request *request, const struct aws_s3_meta_request_result *result,
                        void *context)
{
    (void)request;
    exchange *self = context;
    self->error_code = result->error_code;
    self->reply->status = result->response_status;
    self->reply->bucket_region = header(result->error_response_headers, "x-amz-bucket-region");
    if (result->error_response_body)
        hl_buf_append(&self->reply->body, result->error_response_body->buffer, result->error_response_body->len);
    /* The library orders this before the end, but on another thread, where a race detector cannot see it. */
    sem_post(&self->ended);
}

static void note_end(void *context)
{
    sem_post(&((exchange *)context)->ended);
}

static void add_header(struct aws_http_message *to, const char *name, const char *value)
{
    HL_ASSERT(aws_http_message_add_header(to, (struct aws_http_header){cursor_of(name), cursor_of(value)}) == 0);
}

static struct aws_http_message *new_request(const hl_s3_message *message)
{
    struct aws_http_message *request = aws_http_message_new_request(aws_default_allocator());
    aws_http_message_set_request_method(request, cursor_of(message->method));
    aws_http_message_set_request_path(request, cursor_of(message->target));
    add_header(request, "Host", message->host);
    for (size_t i = 0; i < message->headers->count; i++)
        add_header(request, message->headers->items[i].key, message->headers->items[i].value);
    if (strcmp(message->method, "PUT") == 0 || strcmp(message->method, "POST") == 0) {
        char *length = hl_format("%zu", message->body.size);
        add_header(request, "Content-Length", length);
        free(length);
    }
    return request;
}

/* Returns the library's error code, once it has let go of the message's body. */
static int perform(hl_s3_transport *self, const hl_s3_message *message, hl_s3_reply *reply)
{
    struct aws_uri endpoint;
    char *url = hl_format("%s://%s", self->settings->uses_tls ? "https" : "http", message->host);
    struct aws_byte_cursor url_cursor = cursor_of(url);
    int parsed = aws_uri_init_parse(&endpoint, aws_default_allocator(), &url_cursor);
    free(url);
    if (parsed != AWS_OP_SUCCESS)
        return aws_last_error();

    exchange state = {reply};
    sem_init(&state.ended, 0, 0);
    struct aws_signing_config_aws signing;
    aws_s3_init_default_signing_config(&signing, cursor_of(message->region), self->credentials);
    const struct aws_s3_meta_request_options options = {
        .type = AWS_S3_META_REQUEST_TYPE_DEFAULT,
        .operation_name = cursor_of(message->operation),
        .signing_config = &signing,
        .message = new_request(message),
        .request_body = aws_byte_cursor_from_array(message->body.data, message->body.size),
        .endpoint = &endpoint,
        .user_data = &state,
        .headers_callback = take_headers,
        .body_callback = take_body,
        .finish_callback = take_result,
        .shutdown_callback = note_end,
    };
    struct aws_s3_meta_request *request = aws_s3_client_make_meta_request(self->client, &options);
    if (request) {
        aws_s3_meta_request_release(request);
        wait_for(&state.ended); /* For the result, */
        wait_for(&state.ended); /* and for the library to let go. */
    } else {
        state.error_code = aws_last_error();
    }
    aws_http_message_release(options.message);
    aws_uri_clean_up(&endpoint);
    sem_destroy(&state.ended);
    return state.error_code;
}

/* Of the replies that the library would try again after, it passes on only the kind. */
static bool restore_reply(int error_code, hl_s3_reply *reply)
{
    static const struct {
        int error_code;
        int status;
        const char *code;
    } kinds[] = {
        {AWS_ERROR_S3_SLOW_DOWN, 503, "SlowDown"},
        {AWS_ERROR_S3_INTERNAL_ERROR, 500, "InternalError"},
        {AWS_ERROR_S3_REQUEST_TIMEOUT, 400, "RequestTimeout"},
        {AWS_ERROR_S3_REQUEST_TIME_TOO_SKEWED, 403, "RequestTimeTooSkewed"},
    };
    for (size_t i = 0; i < HL_COUNT(kinds); i++) {
        if (kinds[i].error_code != error_code)
            continue;
        reply->status = kinds[i].status;
        hl_buf_printf(&reply->body, "<Error><Code>%s</Code></Error>", kinds[i].code);
        return true;
    }
    return false;
}

hl_status hl_s3_transport_send(hl_s3_transport *transport, const hl_s3_message *message, hl_s3_reply *reply,
                               hl_error *err)
{
    hl_s3_reply_free(reply);
    int code = perform(transport, message, reply);
    /* S3 may begin with 200, and then fail. */
    if (code == AWS_ERROR_S3_NON_RECOVERABLE_ASYNC_ERROR)
        reply->status = 400;
    if (code == AWS_ERROR_SUCCESS || reply->status >= 300 || restore_reply(code, reply)) {
        transport->was_answered = true;
        return HL_OK;
    }
    if (code >= (int)AWS_ERROR_ENUM_BEGIN_RANGE(AWS_C_AUTH_PACKAGE_ID) && code < AWS_AUTH_ERROR_END_RANGE)
        return hl_fail(err, HL_IO,
                       "no credentials were found; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, AWS_PROFILE, or "
                       "fs.s3a.access.key and fs.s3a.secret.key");
    if (code == AWS_IO_SOCKET_CLOSED && !transport->was_answered && transport->handshake_error)
        code = transport->handshake_error;
    /* A handshake that has never worked is a matter of settings, and waiting will not mend it. */
    if (aws_error_code_is_tls(code))
        return hl_fail(err, transport->was_answered ? HL_UNREACHABLE : HL_IO,
                       "%s: %s; an endpoint without TLS needs http:// in front, and a private authority needs "
                       "AWS_CA_BUNDLE",
                       message->host, aws_error_str(code));
    return hl_fail(err, HL_UNREACHABLE, "%s did not answer: %s", message->host, aws_error_str(code));
}

void hl_s3_reply_free(hl_s3_reply *reply)
{
    hl_buf_free(&reply->body);
    free(reply->etag);
    free(reply->content_range);
    free(reply->bucket_region);
    *reply = (hl_s3_reply){0};
}
