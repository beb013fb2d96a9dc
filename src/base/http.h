#ifndef HL_BASE_HTTP_H
#define HL_BASE_HTTP_H

/* One HTTP or HTTPS exchange, through libcurl. Redirects and retries are the caller's business. */

#include "base/local_file.h"

/* Keeps connections open between requests. Any number of threads may use it at once. */
typedef struct hl_http hl_http;

typedef struct hl_http_request {
    const char *method; /* NULL is GET. */
    const char *url;
    const char *const *headers; /* Each as "Name: value", ending with NULL; may be NULL. */
    const hl_spill *body_start; /* Sent before `body`; may be NULL. */
    hl_view body;
    const char *user_password;    /* For basic authentication; may be NULL. */
    bool uses_kerberos;           /* SPNEGO, with the tickets that kinit left. */
    const char *ca_file;          /* If NULL, SSL_CERT_FILE or else libcurl's own authorities. */
    const char *certificate_file; /* The client's, in PEM; may be NULL, as may the next two. */
    const char *key_file;
    const char *key_password;
    int64_t timeout_ms; /* For the whole exchange; 0 leaves only the limits on connecting and on silence. */
    size_t reply_limit; /* A longer body is HL_BAD_INPUT. */
} hl_http_request;

/* A zeroed one is empty. */
typedef struct hl_http_reply {
    int status;
    hl_buf body;
    char *location; /* Where a redirect points, or NULL. */
} hl_http_reply;

/* The caller owns the result. */
hl_http *hl_http_new(void);

/* Accepts NULL. */
void hl_http_free(hl_http *http);

/* HL_OK for a reply of any status, which replaces what *reply held. HL_UNREACHABLE if none came, and HL_IO if another
 * try would not help, as with an untrusted certificate. Messages leave out the URL, which may hold a secret. */
HL_MUST_USE hl_status hl_http_send(hl_http *http, const hl_http_request *request, hl_http_reply *reply, hl_error *err);

void hl_http_reply_free(hl_http_reply *reply);

/* Appends `text`, with every byte percent-encoded but letters, digits, `-._~` and those in `kept`. */
void hl_url_encode(const char *text, const char *kept, hl_buf *out);

#endif
