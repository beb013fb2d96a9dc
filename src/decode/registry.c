#include "decode/registry.h"

#include <inttypes.h>
#include <pthread.h>

#include "base/clock.h"
#include "base/text.h"
#include "decode/registry_client.h"

enum {
    MAX_REFERENCES = 200,
    /* Junk that begins with a zero names ids without end, and an unknown id may yet be registered. */
    MAX_REFUSALS = 1000,
    REFUSAL_LIFE_US = 10000000,
};

typedef struct entry {
    uint32_t id;
    hl_avro_schema schema;
    bool has_latest;
} entry;

typedef struct refusal {
    uint32_t id;
    char *reason;
} refusal;

/* One thread asks while the others wait, since they mostly want the same answer. */
struct hl_registry {
    pthread_mutex_t lock;
    hl_registry_client *client;
    HL_VEC(entry) entries; /* The highest id first. */
    HL_VEC(refusal) refusals;
    int64_t first_refusal_us;
    hl_error failure; /* Once set, every call gives it. */
};

hl_status hl_registry_open(const hl_options *options, hl_registry **out, hl_error *err)
{
    hl_registry_client *client = NULL;
    hl_status status = hl_options_get(options, "registry") ? hl_registry_client_new(options, &client, err) : HL_OK;
    *out = client ? hl_new(hl_registry) : NULL;
    if (client) {
        pthread_mutex_init(&(*out)->lock, NULL);
        (*out)->client = client;
    }
    return status;
}

static void forget_refusals(hl_registry *self)
{
    for (size_t i = 0; i < self->refusals.count; i++)
        free(self->refusals.items[i].reason);
    hl_vec_free(&self->refusals);
}

void hl_registry_free(hl_registry *registry)
{
    if (!registry)
        return;
    for (size_t i = 0; i < registry->entries.count; i++)
        hl_avro_schema_free(&registry->entries.items[i].schema);
    hl_vec_free(&registry->entries);
    forget_refusals(registry);
    hl_registry_client_free(registry->client);
    pthread_mutex_destroy(&registry->lock);
    free(registry);
}

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* The texts of a schema and of those that it refers to, each after all that it needs. */
typedef struct gathering {
    hl_registry *registry;
    hl_names paths; /* Of the references met. */
    hl_names texts;
} gathering;

static hl_status gather(gathering *self, const json_t *reply, hl_error *err);

static hl_status gather_reference(gathering *self, const json_t *reference, hl_error *err)
{
    char *version = hl_format("%" JSON_INTEGER_FORMAT, json_integer_value(json_object_get(reference, "version")));
    char *path = hl_registry_version_path(text_at(reference, "subject"), version);
    json_t *reply = NULL;
    hl_status status = HL_OK;
    if (self->paths.count == MAX_REFERENCES) {
        status = hl_fail(err, HL_BAD_INPUT, "it refers to more than %d other schemas", MAX_REFERENCES);
    } else if (!hl_names_contain(&self->paths, path)) {
        hl_names_add(&self->paths, path);
        status = hl_registry_get(self->registry->client, path, &reply, err);
    }
    if (status == HL_NOT_FOUND)
        status = hl_fail(err, HL_BAD_INPUT, "it refers to %s, which the registry does not have", path);
    if (reply)
        status = gather(self, reply, err);
    json_decref(reply);
    free(path);
    free(version);
    return status;
}

static hl_status gather(gathering *self, const json_t *reply, hl_error *err)
{
    const char *type = text_at(reply, "schemaType");
    const json_t *references = json_object_get(reply, "references");
    if (!text_at(reply, "schema"))
        return hl_fail(err, HL_IO, "the schema registry's answer holds no schema; check --registry");
    if (type && strcmp(type, "AVRO") != 0)
        return hl_fail(err, HL_BAD_INPUT, "it is a schema for %.20s, not for Avro", type);
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < json_array_size(references); i++)
        status = gather_reference(self, json_array_get(references, i), err);
    hl_names_add(&self->texts, text_at(reply, "schema"));
    return status;
}

/* As the branches of one union, each schema can name the types of those before it. */
static hl_status load_texts(const hl_names *texts, hl_avro_schema *out, hl_error *err)
{
    char *joined = hl_names_join(texts, ",");
    char *text = hl_format(texts->count > 1 ? "[%s]" : "%s", joined);
    hl_status status = hl_avro_schema_load(hl_view_of(text), out, err);
    if (status == HL_OK && texts->count > 1)
        out->root = out->root->members[out->root->member_count - 1].type;
    free(text);
    free(joined);
    return status == HL_OK ? HL_OK : (err->status = HL_BAD_INPUT);
}

static entry *find_entry(const hl_registry *self, uint32_t id)
{
    for (size_t i = 0; i < self->entries.count; i++)
        if (self->entries.items[i].id == id)
            return &self->entries.items[i];
    return NULL;
}

static int compare_newest_first(const void *a, const void *b)
{
    return ((const entry *)a)->id < ((const entry *)b)->id ? 1 : -1;
}

static hl_status add_entry(hl_registry *self, uint32_t id, const json_t *reply, hl_error *err)
{
    gathering found = {.registry = self};
    entry next = {.id = id};
    hl_status status = gather(&found, reply, err);
    if (status == HL_OK)
        status = load_texts(&found.texts, &next.schema, err);
    if (status == HL_OK) {
        hl_vec_push(&self->entries, next);
        hl_vec_sort(&self->entries, compare_newest_first);
    } else {
        hl_avro_schema_free(&next.schema);
        hl_error_add_context(err, "schema id %" PRIu32, id);
    }
    hl_names_free(&found.paths);
    hl_names_free(&found.texts);
    return status;
}

static hl_status fetch(hl_registry *self, uint32_t id, hl_error *err)
{
    if (self->refusals.count == MAX_REFUSALS || hl_monotonic_us() - self->first_refusal_us > REFUSAL_LIFE_US)
        forget_refusals(self);
    for (size_t i = 0; i < self->refusals.count; i++)
        if (self->refusals.items[i].id == id)
            return hl_fail(err, HL_BAD_INPUT, "%s", self->refusals.items[i].reason);

    char *path = hl_format("/schemas/ids/%" PRIu32, id);
    json_t *reply = NULL;
    /* Ids are signed, and registries differ in how they refuse one that is too large. */
    hl_status status = id > INT32_MAX ? HL_NOT_FOUND : hl_registry_get(self->client, path, &reply, err);
    if (status == HL_OK)
        status = add_entry(self, id, reply, err);
    else if (status == HL_NOT_FOUND)
        status = hl_fail(err, HL_BAD_INPUT, "the schema registry has no schema with the id %" PRIu32, id);
    if (status == HL_BAD_INPUT) {
        self->first_refusal_us = self->refusals.count ? self->first_refusal_us : hl_monotonic_us();
        hl_vec_push(&self->refusals, (refusal){id, hl_text_copy(err->message)});
    }
    json_decref(reply);
    free(path);
    return status;
}

static hl_status lock(hl_registry *self, hl_error *err)
{
    pthread_mutex_lock(&self->lock);
    if (self->failure.status != HL_OK)
        *err = self->failure;
    return self->failure.status;
}

static hl_status unlock(hl_registry *self, hl_status status, const hl_error *err)
{
    if (status != HL_OK && status != HL_BAD_INPUT)
        self->failure = *err;
    pthread_mutex_unlock(&self->lock);
    return status;
}

hl_status hl_registry_find(hl_registry *registry, uint32_t id, const hl_avro_type **out, hl_error *err)
{
    hl_status status = lock(registry, err);
    if (status == HL_OK && !find_entry(registry, id))
        status = fetch(registry, id, err);
    const entry *found = find_entry(registry, id);
    *out = found ? found->schema.root : NULL;
    return unlock(registry, status, err);
}

static hl_status fetch_latest_of(hl_registry *self, const char *subject, hl_error *err)
{
    char *path = hl_registry_version_path(subject, "latest");
    json_t *reply = NULL;
    hl_status status = hl_registry_get_optional(self->client, path, &reply, err);
    const json_t *id = json_object_get(reply, "id");
    if (json_is_integer(id) && !find_entry(self, (uint32_t)json_integer_value(id)))
        status = add_entry(self, (uint32_t)json_integer_value(id), reply, err);
    json_decref(reply);
    free(path);
    return status == HL_BAD_INPUT ? HL_OK : status; /* No message needs that schema yet. */
}

hl_status hl_registry_fetch_latest(hl_registry *registry, uint32_t id, hl_error *err)
{
    char *path = hl_format("/schemas/ids/%" PRIu32 "/versions", id);
    json_t *versions = NULL;
    hl_status status = lock(registry, err);
    entry *found = find_entry(registry, id);
    if (status == HL_OK && found && !found->has_latest) {
        found->has_latest = true;
        status = hl_registry_get_optional(registry->client, path, &versions, err);
    }
    for (size_t i = 0; status == HL_OK && i < json_array_size(versions); i++)
        status = fetch_latest_of(registry, text_at(json_array_get(versions, i), "subject"), err);
    json_decref(versions);
    free(path);
    return unlock(registry, status, err);
}

void hl_registry_list(hl_registry *registry, hl_avro_types *out)
{
    pthread_mutex_lock(&registry->lock);
    for (size_t i = 0; i < registry->entries.count; i++)
        hl_vec_push(out, registry->entries.items[i].schema.root);
    pthread_mutex_unlock(&registry->lock);
}

size_t hl_registry_count(hl_registry *registry)
{
    pthread_mutex_lock(&registry->lock);
    size_t count = registry->entries.count;
    pthread_mutex_unlock(&registry->lock);
    return count;
}
