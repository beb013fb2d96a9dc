#ifndef HL_STREAM_KAFKA_CLIENT_H
#define HL_STREAM_KAFKA_CLIENT_H

/* One librdkafka handle, whose complaints are folded into few log lines. */

#include <librdkafka/rdkafka.h>

#include "base/properties.h"

#define HL_KAFKA_CLIENT_ID "hoodlet"

typedef struct hl_kafka_client hl_kafka_client;

typedef struct hl_kafka_setting {
    const char *key;
    const char *value;
    bool is_fixed; /* Wins over the user's, because correctness depends on it. */
} hl_kafka_setting;

typedef struct hl_kafka_role {
    rd_kafka_type_t type;
    const hl_kafka_setting *settings;                        /* Ends with a NULL key. */
    void (*customise)(rd_kafka_conf_t *conf, void *context); /* May be NULL. The conf's opaque is taken. */
    void *context;
} hl_kafka_role;

/* `settings` are the user's, from hl_kafka_settings_read. The caller owns *out, which is NULL on failure. */
HL_MUST_USE hl_status hl_kafka_client_new(const hl_properties *settings, const hl_kafka_role *role,
                                          hl_kafka_client **out, hl_error *err);

/* Waits for a broker's first answer, for some seconds. A client warns only once this has succeeded. */
HL_MUST_USE hl_status hl_kafka_client_connect(hl_kafka_client *client, hl_error *err);

rd_kafka_t *hl_kafka_handle(const hl_kafka_client *client);

/* In the cluster, when the client connected. */
size_t hl_kafka_broker_count(const hl_kafka_client *client);

/* Fills `err` for a request that failed with `code`: HL_UNREACHABLE if a later try may work. */
hl_status hl_kafka_fail(hl_kafka_client *client, rd_kafka_resp_err_t code, hl_error *err, const char *format, ...)
    HL_PRINTF(4, 5);

/* Whether the error is one of those that a restart or a change of leader causes for a while. */
bool hl_kafka_is_transient(rd_kafka_resp_err_t code);

/* Accepts NULL. Every message, queue and topic of the handle must have been destroyed. */
void hl_kafka_client_free(hl_kafka_client *client);

#endif
