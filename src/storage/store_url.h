#ifndef HL_STORAGE_STORE_URL_H
#define HL_STORAGE_STORE_URL_H

/* The URL of a remote table, read as Hadoop reads it: nothing in it is percent-encoded. */

#include "base/error.h"

/* A zeroed one is safe to free. */
typedef struct hl_store_url {
    char *scheme;    /* In lower case. */
    char *authority; /* A bucket, a host with its port, or a name service; may be empty. */
    char *root;      /* Without a slash at either end, and without empty or `.` segments. */
    char *location;  /* All of it again. */
} hl_store_url;

/* `text` holds ":/". */
HL_MUST_USE hl_status hl_store_url_parse(const char *text, hl_store_url *out, hl_error *err);
void hl_store_url_free(hl_store_url *url);

#endif
