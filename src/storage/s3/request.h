#ifndef HL_STORAGE_S3_REQUEST_H
#define HL_STORAGE_S3_REQUEST_H

/* A request about a path of the table: tried until it is answered, with S3's errors turned into ours. */

#include <pthread.h>

#include "base/text.h"
#include "storage/remote.h"
#include "storage/s3/transport.h"

typedef enum hl_s3_conditions {
    HL_CONDITIONS_UNTRIED,
    HL_CONDITIONS_OBEYED,
    HL_CONDITIONS_LACKING,
} hl_s3_conditions;

typedef struct hl_s3 {
    hl_remote remote;
    hl_s3_settings settings;
    hl_s3_transport *transport;
    char *root;
    _Atomic hl_s3_conditions conditions;

    pthread_mutex_t lock;
    char *region; /* Under the lock: the store may correct it. */
} hl_s3;

typedef struct hl_s3_request {
    const char *operation; /* As S3's manual names it. */
    const char *method;
    const char *path;
    bool is_for_bucket; /* Then `path` is only for messages. */
    const char *query;  /* Encoded. This and the three headers may be NULL. */
    const char *range;
    const char *if_match;
    const char *if_none_match;
    const char *copied_path; /* For CopyObject. */
    hl_view body;
    bool has_digest; /* The store checks the body against it. */
    bool is_fenced;

    hl_s3_reply reply; /* The caller frees it. */
    bool was_repeated; /* An earlier try may have had its effect. */
} hl_s3_request;

/* HL_NOT_FOUND for a missing object or upload, but not for a missing bucket. HL_EXISTS if a condition did not hold.
 * HL_UNSUPPORTED if the store does not know the condition. */
HL_MUST_USE hl_status hl_s3_send(hl_s3 *s3, hl_s3_request *request, hl_error *err);

#endif
