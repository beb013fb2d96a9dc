#include "monitor/server.h"

#include <dlfcn.h>
#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <unistd.h>

#include "base/text.h"

enum {
    MAX_CONNECTIONS = 128,
    IDLE_TIMEOUT_S = 10,
};

#define FUNCTIONS(X)                                  \
    X(start_daemon)                                   \
    X(stop_daemon)                                    \
    X(lookup_connection_value)                        \
    X(create_response_from_buffer_with_free_callback) \
    X(add_response_header)                            \
    X(queue_response)                                 \
    X(destroy_response)

struct hl_server {
#define DECLARE(name) __typeof__(MHD_##name) *(name);
    FUNCTIONS(DECLARE)
    struct MHD_Daemon *daemon;
    char *url;
    hl_server_handler handler;
    void *context;
};

/* It brings GnuTLS and six more libraries, which no other command should wait for. */
static hl_status load_library(hl_server *server, hl_error *err)
{
    void *library = dlopen("libmicrohttpd.so.12", RTLD_LAZY | RTLD_LOCAL);
    bool is_whole = library != NULL;
#define LOAD(name)                                                                           \
    server->name = is_whole ? (__typeof__(server->name))dlsym(library, "MHD_" #name) : NULL; \
    is_whole = server->name != NULL;
    FUNCTIONS(LOAD)
    return is_whole ? HL_OK : hl_fail(err, HL_UNSUPPORTED, "--metrics needs libmicrohttpd: %s", dlerror());
}

static hl_status resolve(const char *address, struct addrinfo **out, hl_error *err)
{
    const char *colon = strrchr(address, ':');
    const char *port = colon ? colon + 1 : address;
    int64_t number;
    if (!hl_parse_int64(hl_view_of(port), &number) || number < 0 || number > UINT16_MAX)
        return hl_fail(err, HL_BAD_OPTION, "--metrics must be PORT or HOST:PORT, not '%s'", address);
    hl_view given = hl_view_at(address, colon ? (size_t)(colon - address) : 0);
    if (given.size > 2 && given.data[0] == '[' && colon[-1] == ']')
        given = hl_view_at(given.data + 1, given.size - 2);
    char *host = hl_text_of_view(given.size ? given : hl_view_of("127.0.0.1"));
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int code = getaddrinfo(host, port, &hints, out);
    free(host);
    return code ? hl_fail(err, HL_BAD_OPTION, "--metrics %s: %s", address, gai_strerror(code)) : HL_OK;
}

/* The caller owns the result. */
static char *spell_address(const struct sockaddr *address, socklen_t size)
{
    char host[NI_MAXHOST] = "";
    char port[NI_MAXSERV] = "";
    getnameinfo(address, size, host, sizeof host, port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
    return strchr(host, ':') ? hl_format("[%s]:%s", host, port) : hl_format("%s:%s", host, port);
}

/* The socket is ours, because the library does not say why it could not listen. */
static hl_status listen_at(const struct addrinfo *found, hl_server *server, int *out, hl_error *err)
{
    /* `localhost` has an address of each kind, and more clients have IPv4. */
    for (const struct addrinfo *other = found->ai_next; other && found->ai_family != AF_INET; other = other->ai_next)
        found = other->ai_family == AF_INET ? other : found;
    int fd = *out = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    hl_status status = HL_OK;
    char *address;
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(fd, found->ai_addr, found->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0 &&
        getsockname(fd, (struct sockaddr *)&bound, &size) == 0) {
        address = spell_address((struct sockaddr *)&bound, size);
        server->url = hl_format("http://%s/", address);
    } else {
        int reason = errno;
        address = spell_address(found->ai_addr, found->ai_addrlen);
        status = hl_fail(err, HL_IO, "--metrics cannot listen on %s: %s", address, strerror(reason));
        if (fd >= 0)
            close(fd);
    }
    free(address);
    return status;
}

static enum MHD_Result send_reply(const hl_server *server, struct MHD_Connection *connection, hl_server_reply *reply)
{
    size_t size = reply->body.size;
    char *body = hl_buf_take_text(&reply->body);
    struct MHD_Response *response = server->create_response_from_buffer_with_free_callback(size, body, free);
    if (!response) {
        free(body);
        return MHD_NO;
    }
    const char *const headers[][2] = {
        {"Content-Type", reply->content_type},
        {"Cache-Control", "no-store"},
        {"X-Content-Type-Options", "nosniff"},
        {"Content-Security-Policy", "default-src 'self'"},
        {"Allow", "GET, HEAD"},
    };
    for (size_t i = 0; i < HL_COUNT(headers); i++)
        server->add_response_header(response, headers[i][0], headers[i][1]);
    enum MHD_Result result = server->queue_response(connection, reply->code, response);
    server->destroy_response(response);
    return result;
}

static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path, const char *method,
                              const char *version, const char *upload, size_t *upload_size, void **request)
{
    (void)version, (void)upload;
    hl_server *server = context;
    bool is_reading = strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0;
    /* A reply to the first call, which comes before any body, would close the connection. */
    if (is_reading && (!*request || *upload_size)) {
        *request = server;
        *upload_size = 0;
        return MHD_YES;
    }
    hl_server_reply reply = {is_reading ? MHD_HTTP_OK : MHD_HTTP_METHOD_NOT_ALLOWED, "text/plain; charset=utf-8"};
    if (is_reading)
        server->handler(server->context, path,
                        server->lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "pipeline"), &reply);
    return send_reply(server, connection, &reply);
}

hl_status hl_server_start(const char *address, hl_server_handler handler, void *context, hl_server **out, hl_error *err)
{
    hl_server *server = hl_new(hl_server);
    server->handler = handler;
    server->context = context;
    struct addrinfo *found = NULL;
    int fd = -1;
    hl_status status = resolve(address, &found, err);
    if (status == HL_OK)
        status = load_library(server, err);
    if (status == HL_OK)
        status = listen_at(found, server, &fd, err);
    if (status == HL_OK) {
        server->daemon =
            server->start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, answer, server,
                                 MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
                                 MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_TIMEOUT_S, MHD_OPTION_END);
        if (!server->daemon)
            status = hl_fail(err, HL_IO, "--metrics cannot start its server at %s", server->url);
    }
    if (found)
        freeaddrinfo(found);
    *out = status == HL_OK ? server : NULL;
    if (status != HL_OK)
        hl_server_stop(server);
    return status;
}

const char *hl_server_url(const hl_server *server)
{
    return server->url;
}

void hl_server_stop(hl_server *server)
{
    if (!server)
        return;
    if (server->daemon)
        server->stop_daemon(server->daemon);
    free(server->url);
    free(server);
}
