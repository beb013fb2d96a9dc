#include "base/tcp.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"

enum {
    CHECK_CANCEL_EVERY_MS = 50
};

struct hl_tcp {
    int socket;
    hl_tcp_patience patience;
    int64_t timeout_ms;
    int64_t start_us;
    hl_view unread; /* Within `ahead`. */
    char ahead[4 * HL_KIB];
};

static hl_status fail_unreachable(int code, hl_error *err)
{
    char text[128];
    return hl_fail(err, HL_UNREACHABLE, "%s", strerror_r(code, text, sizeof text));
}

void hl_tcp_allow(hl_tcp *tcp, int64_t timeout_ms)
{
    tcp->timeout_ms = timeout_ms;
    tcp->start_us = hl_monotonic_us();
}

static hl_status check_patience(const hl_tcp *tcp, hl_error *err)
{
    const char *setting = tcp->patience.setting;
    if (tcp->patience.is_cancelled && *tcp->patience.is_cancelled)
        return hl_fail(err, HL_CANCELLED, "the run ended before it answered");
    if ((hl_monotonic_us() - tcp->start_us) / 1000 <= tcp->timeout_ms)
        return HL_OK;
    double seconds = (double)tcp->timeout_ms / 1e3;
    return setting ? hl_fail(err, HL_UNREACHABLE, "no answer within %g s (%s)", seconds, setting)
                   : hl_fail(err, HL_UNREACHABLE, "no answer within %g s", seconds);
}

static hl_status wait_for(const hl_tcp *tcp, short event, hl_error *err)
{
    hl_status status;
    do
        status = check_patience(tcp, err);
    while (status == HL_OK && poll(&(struct pollfd){tcp->socket, event}, 1, CHECK_CANCEL_EVERY_MS) <= 0);
    return status;
}

/* Follows a call that returned -1. */
static hl_status wait_to_repeat(const hl_tcp *tcp, short event, hl_error *err)
{
    return errno == EAGAIN || errno == EINTR ? wait_for(tcp, event, err) : fail_unreachable(errno, err);
}

static hl_status connect_to(hl_tcp *tcp, const struct addrinfo *address, hl_error *err)
{
    tcp->socket = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (tcp->socket < 0)
        return fail_unreachable(errno, err);
    /* Requests are sent whole, so there is nothing to gather. */
    setsockopt(tcp->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    int code = connect(tcp->socket, address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;
    hl_status status = code == EINPROGRESS ? wait_for(tcp, POLLOUT, err) : HL_OK;
    if (code == EINPROGRESS && getsockopt(tcp->socket, SOL_SOCKET, SO_ERROR, &code, &(socklen_t){sizeof code}) != 0)
        code = errno;
    if (status == HL_OK && code)
        status = fail_unreachable(code, err);
    if (status != HL_OK)
        close(tcp->socket);
    return status;
}

hl_status hl_tcp_connect(const char *host, const char *port, hl_tcp_patience patience, hl_tcp **out, hl_error *err)
{
    *out = NULL;
    struct addrinfo *addresses;
    int code = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (code != 0)
        return hl_fail(err, HL_UNREACHABLE, "%s", gai_strerror(code));
    hl_tcp *tcp = hl_new(hl_tcp);
    tcp->patience = patience;
    hl_status status = HL_UNREACHABLE;
    for (const struct addrinfo *at = addresses; at && status == HL_UNREACHABLE; at = at->ai_next) {
        hl_tcp_allow(tcp, patience.connect_ms);
        status = connect_to(tcp, at, err);
    }
    freeaddrinfo(addresses);
    if (status == HL_OK)
        *out = tcp;
    else
        free(tcp);
    return status;
}

hl_status hl_tcp_send(hl_tcp *tcp, hl_view bytes, hl_error *err)
{
    hl_status status = HL_OK;
    while (status == HL_OK && bytes.size) {
        ssize_t sent = send(tcp->socket, bytes.data, bytes.size, MSG_NOSIGNAL);
        if (sent >= 0)
            bytes = hl_view_at(bytes.data + sent, bytes.size - (size_t)sent);
        else
            status = wait_to_repeat(tcp, POLLOUT, err);
    }
    return status;
}

/* With MSG_TRUNC, Linux drops the bytes without copying them. */
static hl_status receive(hl_tcp *tcp, char *out, size_t room, size_t *size, hl_error *err)
{
    *size = 0;
    hl_status status = check_patience(tcp, err);
    if (status != HL_OK)
        return status;
    ssize_t received = recv(tcp->socket, out, room, out ? 0 : MSG_TRUNC);
    if (received < 0)
        return wait_to_repeat(tcp, POLLIN, err);
    *size = (size_t)received;
    return received ? HL_OK : hl_fail(err, HL_UNREACHABLE, "it closed the connection");
}

hl_status hl_tcp_read(hl_tcp *tcp, void *out, size_t size, hl_error *err)
{
    hl_status status = HL_OK;
    for (size_t done = 0; status == HL_OK && done < size;) {
        char *to = out ? (char *)out + done : NULL;
        size_t part = HL_MIN(size - done, tcp->unread.size);
        if (part) {
            if (to)
                memcpy(to, tcp->unread.data, part);
            tcp->unread = hl_view_at(tcp->unread.data + part, tcp->unread.size - part);
        } else if (size - done >= sizeof tcp->ahead) {
            status = receive(tcp, to, size - done, &part, err);
        } else {
            tcp->unread.data = tcp->ahead;
            status = receive(tcp, tcp->ahead, sizeof tcp->ahead, &tcp->unread.size, err);
        }
        done += part;
    }
    return status;
}

int hl_tcp_socket(const hl_tcp *tcp)
{
    return tcp->socket;
}

void hl_tcp_close(hl_tcp *tcp)
{
    if (tcp)
        close(tcp->socket);
    free(tcp);
}
