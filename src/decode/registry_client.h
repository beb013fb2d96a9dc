#ifndef HL_DECODE_REGISTRY_CLIENT_H
#define HL_DECODE_REGISTRY_CLIENT_H

/* Requests to a schema registry. Used by one thread at a time. Its messages hold no secret. */

#include <jansson.h>

#include "base/error.h"
#include "hoodlet/options.h"

typedef struct hl_registry_client hl_registry_client;

/* Copies the options, which have `--registry`. The caller owns *out, which is NULL on failure. */
HL_MUST_USE hl_status hl_registry_client_new(const hl_options *options, hl_registry_client **out, hl_error *err);
void hl_registry_client_free(hl_registry_client *client);

/* The caller owns *out, which is NULL on failure. HL_NOT_FOUND only if the registry itself says so, and never
 * HL_BAD_INPUT. It tries again, on each of the URLs, until `--registry-timeout` has passed. */
HL_MUST_USE hl_status hl_registry_get(hl_registry_client *client, const char *path, json_t **out, hl_error *err);

/* For what not every registry offers or allows: then *out is NULL. It fails only if the registry is gone. */
HL_MUST_USE hl_status hl_registry_get_optional(hl_registry_client *client, const char *path, json_t **out,
                                               hl_error *err);

/* `subject` may be NULL. The caller owns the result. */
char *hl_registry_version_path(const char *subject, const char *version);

#endif
