#ifndef HL_STORAGE_S3_SETTINGS_H
#define HL_STORAGE_S3_SETTINGS_H

/* How to reach a bucket, from Hadoop's settings and then from AWS's variables. */

#include <stdbool.h>

#include "hoodlet/options.h"
#include "storage/store_url.h"

/* A zeroed one is safe to free. */
typedef struct hl_s3_settings {
    char *bucket;
    char *host; /* With any port; NULL for Amazon's, which depends on the region. */
    char *region;
    bool uses_tls;
    bool is_path_style;
    bool is_anonymous;
    char *access_key; /* NULL leaves it to the standard chain. */
    char *secret_key;
    char *session_token;
    const char *encryption; /* As S3's header spells it, or NULL for the bucket's default. */
    char *encryption_key;
} hl_s3_settings;

HL_MUST_USE hl_status hl_s3_settings_read(const hl_store_url *url, const hl_options *options, hl_s3_settings *out,
                                          hl_error *err);

/* The host that requests go to, if the bucket is in `region`. The caller owns the result. */
char *hl_s3_settings_host(const hl_s3_settings *settings, const char *region);

void hl_s3_settings_free(hl_s3_settings *settings);

#endif
