#ifndef HL_MONITOR_SERVER_H
#define HL_MONITOR_SERVER_H

/* A read-only HTTP server on one thread of its own, which waits for no client. */

#include "base/buf.h"

typedef struct hl_server hl_server;

typedef struct hl_server_reply {
    unsigned code;
    const char *content_type; /* Static. */
    hl_buf body;
} hl_server_reply;

/* On the server's thread. `pipeline` is that argument of the query, or NULL. `out` starts as an empty 200 of plain
 * text. */
typedef void (*hl_server_handler)(void *context, const char *path, const char *pipeline, hl_server_reply *out);

/* `address` is HOST:PORT, or a port of the loopback interface; 0 takes any that is free. The caller owns *out, which
 * is NULL on failure. */
HL_MUST_USE hl_status hl_server_start(const char *address, hl_server_handler handler, void *context, hl_server **out,
                                      hl_error *err);

/* Where it listens, as http://127.0.0.1:9464/. Borrowed. */
const char *hl_server_url(const hl_server *server);

/* Drops the clients. Accepts NULL. */
void hl_server_stop(hl_server *server);

#endif
