#ifndef HL_DECODE_REGISTRY_H
#define HL_DECODE_REGISTRY_H

/* A schema registry with Confluent's API, and the schemas that it has given. Any thread may call. A registry that does
 * not answer is asked again until `--registry-timeout` has passed; then this and all later calls are HL_UNREACHABLE. */

#include "format/avro_type.h"
#include "hoodlet/options.h"

typedef struct hl_registry hl_registry;

/* Makes no request. *out, which the caller owns, is NULL without `--registry`. */
HL_MUST_USE hl_status hl_registry_open(const hl_options *options, hl_registry **out, hl_error *err);

/* Accepts NULL. */
void hl_registry_free(hl_registry *registry);

/* *out lasts as long as the registry. HL_BAD_INPUT if the registry says that there is no such id, or if the schema is
 * not one that we can read. */
HL_MUST_USE hl_status hl_registry_find(hl_registry *registry, uint32_t id, const hl_avro_type **out, hl_error *err);

/* Also fetches the latest version of the subjects that `id` belongs to, if the registry can tell which those are. */
HL_MUST_USE hl_status hl_registry_fetch_latest(hl_registry *registry, uint32_t id, hl_error *err);

/* Appends the schemas fetched so far, the highest id first. */
void hl_registry_list(hl_registry *registry, hl_avro_types *out);
size_t hl_registry_count(hl_registry *registry);

#endif
