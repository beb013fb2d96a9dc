#include "decode/registry_client.h"

#include "base/clock.h"
#include "base/http.h"
#include "base/log.h"
#include "base/options.h"

#define MAX_REPLY_BYTES (16 * HL_MIB)
#define FIRST_PAUSE_MS 100
#define LONGEST_PAUSE_MS 2000

struct hl_registry_client {
    hl_options *options;
    hl_names urls;
    hl_names shown_urls; /* Without user and password. */
    size_t current;
    char *bearer_header;
    char *answered_path; /* The last request that worked. */
    hl_http *http;
};

static hl_status add_url(hl_registry_client *self, char *url, hl_error *err)
{
    if (!hl_text_starts_with(url, "http://") && !hl_text_starts_with(url, "https://"))
        return hl_fail(err, HL_BAD_OPTION,
                       "each URL in --registry must begin with http:// or https://; a password is best given as "
                       "-o schema.registry.basic.auth.user.info=USER:PASSWORD");
    char *host = strstr(url, "://") + strlen("://");
    int scheme_size = (int)(host - url);
    host = strrchr(host, '@') ? strrchr(host, '@') + 1 : host;
    /* Hudi Streamer's jobs name a subject's version, and each message names its own. */
    char *end = strstr(host, "/subjects/");
    end = end ? end : host + strcspn(host, "?#");
    while (end > host && end[-1] == '/')
        end--;
    *end = '\0';
    if (!*host)
        return hl_fail(err, HL_BAD_OPTION, "a URL in --registry has no host");
    hl_names_add(&self->urls, url);
    hl_vec_push(&self->shown_urls, hl_format("%.*s%s", scheme_size, url, host));
    return HL_OK;
}

hl_status hl_registry_client_new(const hl_options *options, hl_registry_client **out, hl_error *err)
{
    const char *token = hl_options_get(options, "schema.registry.bearer.auth.token");
    hl_registry_client *self = hl_new(hl_registry_client);
    *self = (hl_registry_client){.options = hl_options_copy(options),
                                 .bearer_header = token ? hl_format("Authorization: Bearer %s", token) : NULL,
                                 .http = hl_http_new()};
    hl_names given = {0};
    hl_names_split(hl_options_get(options, "registry"), ',', &given);
    hl_status status = given.count ? HL_OK : hl_fail(err, HL_BAD_OPTION, "--registry is empty");
    for (size_t i = 0; status == HL_OK && i < given.count; i++)
        status = add_url(self, given.items[i], err);
    if (status == HL_OK && token && strpbrk(token, "\r\n"))
        status = hl_fail(err, HL_BAD_OPTION, "schema.registry.bearer.auth.token holds a line break");
    hl_names_free(&given);
    if (status != HL_OK)
        hl_registry_client_free(self);
    *out = status == HL_OK ? self : NULL;
    return status;
}

void hl_registry_client_free(hl_registry_client *client)
{
    hl_options_free(client->options);
    hl_names_free(&client->urls);
    hl_names_free(&client->shown_urls);
    hl_http_free(client->http);
    free(client->bearer_header);
    free(client->answered_path);
    free(client);
}

/* A wrong path or a proxy gives 404 too, and must not turn good messages into bad ones. */
static bool says_not_found(const json_t *body)
{
    json_int_t code = json_integer_value(json_object_get(body, "error_code"));
    return code >= 40401 && code <= 40403;
}

/* The body is never quoted, since some servers repeat the request in it. */
static hl_status interpret(const hl_http_reply *reply, const json_t *body, hl_error *err)
{
    int code = reply->status;
    if (code == 200)
        return body ? HL_OK : hl_fail(err, HL_IO, "the answer is not JSON; check --registry");
    if (code == 404 && says_not_found(body))
        return hl_fail(err, HL_NOT_FOUND, "there is no such schema");
    if (code >= 500 || code == 408 || code == 429)
        return hl_fail(err, HL_UNREACHABLE, "HTTP status %d", code);
    if (code == 401 || code == 403)
        return hl_fail(err, HL_BAD_OPTION, "access is refused with HTTP status %d; check %s", code,
                       "schema.registry.basic.auth.user.info");
    return hl_fail(err, HL_BAD_OPTION, "HTTP status %d; --registry must be the URL under which Confluent's API lies",
                   code);
}

static hl_status get_once(hl_registry_client *self, const char *path, json_t **out, hl_error *err)
{
    char *url = hl_format("%s%s", self->urls.items[self->current], path);
    const char *headers[] = {"Accept: application/vnd.schemaregistry.v1+json, application/json", self->bearer_header,
                             NULL};
    hl_http_request request = {
        .url = url,
        .headers = headers,
        .user_password = hl_options_get(self->options, "schema.registry.basic.auth.user.info"),
        .ca_file = hl_options_get(self->options, "schema.registry.ssl.ca.location"),
        .certificate_file = hl_options_get(self->options, "schema.registry.ssl.certificate.location"),
        .key_file = hl_options_get(self->options, "schema.registry.ssl.key.location"),
        .key_password = hl_options_get(self->options, "schema.registry.ssl.key.password"),
        .timeout_ms = hl_options_number(self->options, "registry-timeout"),
        .reply_limit = MAX_REPLY_BYTES,
    };
    hl_http_reply reply = {0};
    hl_status status = hl_http_send(self->http, &request, &reply, err);
    *out = status == HL_OK ? json_loadb(hl_buf_text(&reply.body), reply.body.size, 0, NULL) : NULL;
    if (status == HL_OK)
        status = interpret(&reply, *out, err);
    else if (status != HL_UNREACHABLE)
        status = err->status = HL_IO;
    if (status != HL_OK) {
        hl_error_add_context(err, "schema registry %s%s", self->shown_urls.items[self->current], path);
        json_decref(*out);
        *out = NULL;
    }
    hl_http_reply_free(&reply);
    free(url);
    return status;
}

hl_status hl_registry_get(hl_registry_client *client, const char *path, json_t **out, hl_error *err)
{
    int64_t deadline_us = hl_monotonic_us() + 1000 * hl_options_number(client->options, "registry-timeout");
    int64_t pause_ms = FIRST_PAUSE_MS;
    hl_status status;
    for (size_t tries = 1; (status = get_once(client, path, out, err)) == HL_UNREACHABLE; tries++) {
        client->current = (client->current + 1) % client->urls.count;
        if (tries % client->urls.count)
            continue;
        int64_t left_ms = (deadline_us - hl_monotonic_us()) / 1000;
        if (left_ms <= 0) {
            hl_error_add_context(err, "gave up after %zu tries, at --registry-timeout", tries);
            return status;
        }
        if (pause_ms == FIRST_PAUSE_MS)
            hl_log(HL_LOG_WARNING, "%s; trying again", err->message);
        hl_sleep_ms(HL_MIN(pause_ms, left_ms));
        pause_ms = HL_MIN(2 * pause_ms, LONGEST_PAUSE_MS);
    }
    if (status == HL_OK && path != client->answered_path) {
        free(client->answered_path);
        client->answered_path = hl_text_copy(path);
    }
    return status;
}

hl_status hl_registry_get_optional(hl_registry_client *client, const char *path, json_t **out, hl_error *err)
{
    if (get_once(client, path, out, err) != HL_UNREACHABLE || !client->answered_path)
        return HL_OK;
    /* Only a request that is known to work can tell an outage from a server that fails on this one. */
    json_t *again = NULL;
    hl_status status = hl_registry_get(client, client->answered_path, &again, err);
    json_decref(again);
    if (status == HL_UNREACHABLE)
        return status;
    if (get_once(client, path, out, err) == HL_UNREACHABLE)
        hl_log(HL_LOG_WARNING, "%s; defaults come only from --schema and the schemas of messages", err->message);
    return HL_OK;
}

char *hl_registry_version_path(const char *subject, const char *version)
{
    hl_buf path = {0};
    hl_buf_append_text(&path, "/subjects/");
    hl_url_encode(subject ? subject : "", "", &path);
    hl_buf_printf(&path, "/versions/%s", version);
    return hl_buf_take_text(&path);
}
