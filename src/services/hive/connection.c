#include "services/hive/connection.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"

enum {
    CHECK_CANCEL_EVERY_MS = 50
};

struct hl_hive_connection {
    int socket;
    const atomic_bool *is_cancelled;
    int64_t timeout_ms;
    int64_t start_us;
    hl_view unread; /* Within `received`. */
    char received[64 * HL_KIB];
};

static hl_status fail_unreachable(int code, hl_error *err)
{
    char text[128];
    return hl_fail(err, HL_UNREACHABLE, "%s", strerror_r(code, text, sizeof text));
}

static void start_clock(hl_hive_connection *self, int64_t timeout_ms)
{
    self->timeout_ms = timeout_ms;
    self->start_us = hl_monotonic_us();
}

static hl_status wait_for(hl_hive_connection *self, short event, hl_error *err)
{
    do {
        if (*self->is_cancelled)
            return hl_fail(err, HL_CANCELLED, "the run ended before it answered");
        if ((hl_monotonic_us() - self->start_us) / 1000 > self->timeout_ms)
            return hl_fail(err, HL_UNREACHABLE, "no answer within %g s (--hive-timeout)",
                           (double)self->timeout_ms / 1e3);
    } while (poll(&(struct pollfd){self->socket, event}, 1, CHECK_CANCEL_EVERY_MS) <= 0);
    return HL_OK;
}

static hl_status connect_to(hl_hive_connection *self, const struct addrinfo *address, hl_error *err)
{
    self->socket = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (self->socket < 0)
        return fail_unreachable(errno, err);
    int code = connect(self->socket, address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;
    hl_status status = code == EINPROGRESS ? wait_for(self, POLLOUT, err) : HL_OK;
    if (code == EINPROGRESS && getsockopt(self->socket, SOL_SOCKET, SO_ERROR, &code, &(socklen_t){sizeof code}) != 0)
        code = errno;
    if (status == HL_OK && code)
        status = fail_unreachable(code, err);
    if (status != HL_OK)
        close(self->socket);
    return status;
}

hl_status hl_hive_connect(const char *host, const char *port, int64_t timeout_ms, const atomic_bool *is_cancelled,
                          hl_hive_connection **out, hl_error *err)
{
    *out = NULL;
    struct addrinfo *addresses;
    int code = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (code != 0)
        return hl_fail(err, HL_UNREACHABLE, "%s", gai_strerror(code));
    hl_hive_connection *self = hl_new(hl_hive_connection);
    self->is_cancelled = is_cancelled;
    hl_status status = HL_UNREACHABLE;
    for (const struct addrinfo *at = addresses; at && status == HL_UNREACHABLE; at = at->ai_next) {
        start_clock(self, timeout_ms);
        status = connect_to(self, at, err);
    }
    freeaddrinfo(addresses);
    if (status == HL_OK)
        *out = self;
    else
        free(self);
    return status;
}

static hl_status send_all(hl_hive_connection *self, hl_view bytes, hl_error *err)
{
    hl_status status = HL_OK;
    while (bytes.size && (status = wait_for(self, POLLOUT, err)) == HL_OK) {
        ssize_t sent = send(self->socket, bytes.data, bytes.size, MSG_NOSIGNAL);
        if (sent >= 0)
            bytes = hl_view_at(bytes.data + sent, bytes.size - (size_t)sent);
        else if (errno != EAGAIN && errno != EINTR)
            return fail_unreachable(errno, err);
    }
    return status;
}

static hl_status receive(hl_hive_connection *self, hl_error *err)
{
    hl_status status = wait_for(self, POLLIN, err);
    if (status != HL_OK)
        return status;
    ssize_t size = recv(self->socket, self->received, sizeof self->received, 0);
    if (size == 0)
        return hl_fail(err, HL_UNREACHABLE, "it closed the connection");
    if (size < 0)
        return errno == EAGAIN || errno == EINTR ? HL_OK : fail_unreachable(errno, err);
    self->unread = hl_view_at(self->received, (size_t)size);
    return HL_OK;
}

static hl_status read_bytes(void *context, void *out, size_t size, hl_error *err)
{
    hl_hive_connection *self = context;
    hl_status status = HL_OK;
    for (size_t done = 0; status == HL_OK && done < size;) {
        size_t part = HL_MIN(size - done, self->unread.size);
        if (part == 0) {
            status = receive(self, err);
            continue;
        }
        memcpy((char *)out + done, self->unread.data, part);
        self->unread = hl_view_at(self->unread.data + part, self->unread.size - part);
        done += part;
    }
    return status;
}

hl_status hl_hive_exchange(hl_hive_connection *connection, const char *method, const hl_thrift *arguments,
                           int64_t timeout_ms, hl_thrift *out, bool *is_exception, hl_error *err)
{
    hl_buf request = {0};
    hl_thrift_write(HL_THRIFT_CALL, method, arguments, &request);
    start_clock(connection, timeout_ms);
    *out = (hl_thrift){0};
    hl_status status = send_all(connection, hl_buf_view(&request), err);
    hl_buf_free(&request);
    if (status != HL_OK)
        return status;
    return hl_thrift_read_reply((hl_thrift_source){read_bytes, connection}, method, out, is_exception, err);
}

void hl_hive_disconnect(hl_hive_connection *connection)
{
    if (connection)
        close(connection->socket);
    free(connection);
}
