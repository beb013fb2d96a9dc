#ifndef HL_BASE_TCP_H
#define HL_BASE_TCP_H

/* A TCP connection to a server, on which no wait is endless. After any failure it can only be closed. */

#include <stdatomic.h>

#include "base/buf.h"

typedef struct hl_tcp hl_tcp;

typedef struct hl_tcp_patience {
    int64_t connect_ms;              /* For each of the host's addresses. */
    const char *setting;             /* Named when time runs out; may be NULL. */
    const atomic_bool *is_cancelled; /* Once another thread sets it, every wait ends with HL_CANCELLED; may be NULL. */
} hl_tcp_patience;

/* Borrows what `patience` points to. Every other failure is HL_UNREACHABLE. */
HL_MUST_USE hl_status hl_tcp_connect(const char *host, const char *port, hl_tcp_patience patience, hl_tcp **out,
                                     hl_error *err);

/* From now, all sending and reading together may take this long. */
void hl_tcp_allow(hl_tcp *tcp, int64_t timeout_ms);

HL_MUST_USE hl_status hl_tcp_send(hl_tcp *tcp, hl_view bytes, hl_error *err);

/* Exactly `size` bytes, which are dropped if `out` is NULL. */
HL_MUST_USE hl_status hl_tcp_read(hl_tcp *tcp, void *out, size_t size, hl_error *err);

/* For poll, which does not see what has been read ahead. */
int hl_tcp_socket(const hl_tcp *tcp);

/* Accepts NULL. */
void hl_tcp_close(hl_tcp *tcp);

#endif
