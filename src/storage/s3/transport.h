#ifndef HL_STORAGE_S3_TRANSPORT_H
#define HL_STORAGE_S3_TRANSPORT_H

/* One signed exchange with S3, through aws-c-s3. The library's own retries are off, since each must first ask the
 * lease. Its multipart uploads are not used either, since their buffer pool cannot be limited to less than 1 GiB. */

#include "base/properties.h"
#include "storage/s3/settings.h"

/* Any number of threads may use it at once. */
typedef struct hl_s3_transport hl_s3_transport;

typedef struct hl_s3_message {
    const char *operation; /* As S3's manual names it. */
    const char *method;
    const char *host;
    const char *region;
    const char *target; /* Path and query, encoded. */
    const hl_properties *headers;
    hl_view body;
} hl_s3_message;

/* A zeroed one is empty. */
typedef struct hl_s3_reply {
    int status;
    hl_buf body;
    char *etag; /* Each header is NULL if absent. */
    char *content_range;
    char *bucket_region;
} hl_s3_reply;

/* Sets the library up, once for the process. It comes before any other use of it. */
void hl_s3_library_start(void);

/* Borrows `settings`. The caller owns *out. */
HL_MUST_USE hl_status hl_s3_transport_open(const hl_s3_settings *settings, hl_s3_transport **out, hl_error *err);

/* HL_OK for a reply of any status, which replaces what *reply held. HL_UNREACHABLE if none came. */
HL_MUST_USE hl_status hl_s3_transport_send(hl_s3_transport *transport, const hl_s3_message *message, hl_s3_reply *reply,
                                           hl_error *err);

/* Accepts NULL. */
void hl_s3_transport_free(hl_s3_transport *transport);

void hl_s3_reply_free(hl_s3_reply *reply);

#endif
