/* Lines from a TCP server as a source. It has no position, so what is read and not committed is gone. */

#include "stream/source.h"

#include <errno.h>
#include <inttypes.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/log.h"
#include "base/options.h"
#include "decode/decode.h"
#include "decode/utf8.h"

#define CONNECT_TIMEOUT_S 10
#define READ_BYTES HL_MIB
/* A socket has no end offsets, so this much silence stands for having caught up. */
#define CAUGHT_UP_US 2000000

typedef struct socket_source {
    hl_source base;
    const char *address;
    int fd;
    bool keeps_blank_lines;
    bool ends_when_silent;
    bool has_ended;
    bool has_moved;
    int64_t silent_us; /* Spent waiting since the last byte. */

    hl_buf text;
    size_t split_bytes; /* Of `text`; the rest is part of a line. */
    int64_t line_count;
    HL_VEC(hl_view) lines; /* Into `text`. Those from `first` on are not consumed. */
    HL_VEC(int64_t) line_numbers;
    size_t first;
} socket_source;

static void add_line(socket_source *source, hl_view line)
{
    if (source->line_count++ == 0)
        line = hl_without_byte_order_mark(line);
    line.size -= line.size && line.data[line.size - 1] == '\r';
    if (line.size || source->keeps_blank_lines) {
        hl_vec_push(&source->lines, line);
        hl_vec_push(&source->line_numbers, source->line_count);
    }
}

static void split_lines(socket_source *source)
{
    const char *at = source->text.data;
    const char *end = at + source->text.size;
    for (const char *line_end; (line_end = memchr(at, '\n', (size_t)(end - at))); at = line_end + 1)
        add_line(source, hl_view_at(at, (size_t)(line_end - at)));
    if (source->has_ended && at < end) {
        add_line(source, hl_view_at(at, (size_t)(end - at)));
        at = end;
    }
    source->split_bytes = (size_t)(at - source->text.data);
}

static hl_status receive(socket_source *source, int timeout_ms, hl_error *err)
{
    hl_buf *text = &source->text;
    if (source->split_bytes)
        memmove(text->data, text->data + source->split_bytes, text->size -= source->split_bytes);
    source->split_bytes = source->first = source->lines.count = source->line_numbers.count = 0;
    if (text->size > HL_MAX_MESSAGE_BYTES)
        return hl_fail(err, HL_BAD_INPUT, "line %" PRId64 " from %s is longer than the limit of 16 MiB",
                       source->line_count + 1, source->address);

    int64_t start_us = hl_monotonic_us();
    char *room = hl_buf_reserve(text, READ_BYTES);
    if (poll(&(struct pollfd){source->fd, POLLIN}, 1, timeout_ms) <= 0) {
        source->silent_us += hl_monotonic_us() - start_us;
        source->has_ended = source->ends_when_silent && !text->size && source->silent_us >= CAUGHT_UP_US;
        return HL_OK;
    }
    ssize_t size = read(source->fd, room, READ_BYTES);
    /* A broken connection ends the run as a closed one does, so that the lines before it are committed. */
    if (size < 0) {
        hl_log(HL_LOG_WARNING, "the connection to %s broke%s: %s", source->address,
               text->size ? " in the middle of a line" : "", strerror(errno));
        text->size = 0;
    } else if (size == 0) {
        hl_log(HL_LOG_INFO, "%s has closed the connection", source->address);
    }
    text->size += (size_t)HL_MAX(size, 0);
    source->has_ended = size <= 0;
    source->silent_us = 0;
    split_lines(source);
    return HL_OK;
}

static size_t count_unread(const socket_source *source)
{
    return source->lines.count - source->first;
}

static hl_status socket_peek(hl_source *self, size_t limit, int timeout_ms, hl_messages *out, hl_error *err)
{
    socket_source *source = (socket_source *)self;
    hl_status status = count_unread(source) || source->has_ended ? HL_OK : receive(source, timeout_ms, err);
    size_t count = HL_MIN(count_unread(source), limit);
    *out = (hl_messages){count ? source->lines.items + source->first : NULL, count};
    return status;
}

static hl_origin socket_origin(const hl_source *self, size_t message)
{
    const socket_source *source = (const socket_source *)self;
    return (hl_origin){source->address, 0, source->line_numbers.items[source->first + message], .timestamp_ms = -1};
}

static void socket_consume(hl_source *self, size_t count)
{
    socket_source *source = (socket_source *)self;
    source->first += count;
    source->has_moved |= count > 0;
}

static hl_source_state socket_state(const hl_source *self)
{
    const socket_source *source = (const socket_source *)self;
    return (hl_source_state){.lag = count_unread(source),
                             .has_moved = source->has_moved,
                             .has_end = source->ends_when_silent,
                             .is_finished = source->has_ended && !count_unread(source)};
}

static void socket_save(hl_source *self, hl_properties *extra)
{
    (void)extra;
    ((socket_source *)self)->has_moved = false;
}

static void socket_confirm(hl_source *self)
{
    (void)self;
}

static void socket_list_ranges(const hl_source *self, hl_offset_ranges *out)
{
    (void)self, (void)out;
}

/* Returns 0, or the reason as in errno. */
static int try_address(const struct addrinfo *address, int *out)
{
    struct timeval timeout = {.tv_sec = CONNECT_TIMEOUT_S}; /* Linux applies it to connect too. */
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return errno;
    if (setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout) == 0 &&
        connect(fd, address->ai_addr, address->ai_addrlen) == 0) {
        *out = fd;
        return 0;
    }
    int failure = errno == EINPROGRESS ? ETIMEDOUT : errno;
    close(fd);
    return failure;
}

static hl_status connect_to(socket_source *source, const char *host, const char *port, hl_error *err)
{
    struct addrinfo *found;
    int failure = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (failure)
        return hl_fail(err, HL_UNREACHABLE, "cannot reach %s: %s", source->address, gai_strerror(failure));
    for (const struct addrinfo *each = found; each && source->fd < 0; each = each->ai_next)
        failure = try_address(each, &source->fd);
    freeaddrinfo(found);
    if (source->fd < 0)
        return hl_fail(err, HL_UNREACHABLE, "cannot reach %s: %s; a server must be listening there, as nc -lk does",
                       source->address, strerror(failure));
    return HL_OK;
}

/* Only now does it connect: a server may start sending at once, to a run that would stop for its settings. */
static hl_status socket_start(hl_source *self, hl_table *table, const hl_timeline *timeline, hl_error *err)
{
    (void)table, (void)timeline;
    socket_source *source = (socket_source *)self;
    const char *colon = strrchr(source->address, ':');
    size_t brackets = *source->address == '[' && colon[-1] == ']';
    char *host =
        hl_text_of_view(hl_view_at(source->address + brackets, (size_t)(colon - source->address) - 2 * brackets));
    hl_status status = connect_to(source, host, colon + 1, err);
    free(host);
    if (status == HL_OK)
        hl_log(HL_LOG_WARNING,
               "reading lines from %s; a socket cannot replay, so lines that are not yet committed are lost if the "
               "run fails",
               source->address);
    return status;
}

static void socket_destroy(hl_source *self)
{
    socket_source *source = (socket_source *)self;
    if (source->fd >= 0)
        close(source->fd);
    hl_buf_free(&source->text);
    hl_vec_free(&source->lines);
    hl_vec_free(&source->line_numbers);
    free(source);
}

hl_status hl_socket_source_open(const hl_options *options, hl_source **out, hl_error *err)
{
    static const hl_source_ops ops = {socket_start, socket_peek,    socket_origin,      socket_consume, socket_state,
                                      socket_save,  socket_confirm, socket_list_ranges, socket_destroy};
    *out = NULL;
    const char *address = hl_options_get(options, "socket");
    const char *colon = strrchr(address, ':');
    int64_t port = 0;
    if (!colon || colon == address || !hl_parse_int64(hl_view_of(colon + 1), &port) || port < 1 || port > UINT16_MAX)
        return hl_fail(err, HL_BAD_OPTION, "--socket must be HOST:PORT, not '%s'", address);
    if (hl_options_get(options, "brokers") || hl_options_get(options, "topic"))
        return hl_fail(err, HL_BAD_OPTION, "give either --socket, or --brokers and --topic");
    if (hl_options_is(options, "format", "avro"))
        return hl_fail(err, HL_BAD_OPTION, "--socket reads lines of text, so it does not go with --format avro");
    socket_source *source = hl_new(socket_source);
    *source = (socket_source){.base.ops = &ops,
                              .address = address,
                              .fd = -1,
                              .keeps_blank_lines = hl_options_is(options, "format", "text"),
                              .ends_when_silent = hl_options_boolean(options, "until-caught-up")};
    *out = &source->base;
    return HL_OK;
}
