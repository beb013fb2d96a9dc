#include "stream/kafka/client.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <syslog.h>

#include "base/clock.h"
#include "base/installed.h"
#include "base/log.h"
#include "base/text.h"

#define CONNECT_TIMEOUT_US (10 * 1000000)
/* Brokers that refuse outright get less time: enough for one that is just coming up. */
#define REFUSED_TIMEOUT_US (2 * 1000000)
#define FOLD_PERIOD_US (30 * 1000000)

struct hl_kafka_client {
    rd_kafka_t *handle;
    char *brokers;
    size_t broker_count;
    const hl_log_scope *scope;
    /* Set by rd_kafka_poll, so on the owner's thread. */
    bool are_all_brokers_down;
    bool is_login_refused;

    pthread_mutex_t lock; /* Guards the rest: librdkafka logs from threads of its own. */
    bool is_logging;
    char last_complaint[512];
    int64_t silent_until_us;
    size_t folded;
};

/* librdkafka puts its thread's name, which repeats the broker's, in front. */
static const char *without_thread_name(const char *line)
{
    const char *end = hl_text_starts_with(line, "[thrd:") ? strstr(line, "]: ") : NULL;
    return end ? end + strlen("]: ") : line;
}

/* Settings meant for the other kind of client, and a producer's wait for its id, are no cause for worry. */
static bool is_routine(int level, const char *facility)
{
    return level > LOG_WARNING || strcmp(facility, "CONFWARN") == 0 || strcmp(facility, "GETPID") == 0;
}

static void on_log(const rd_kafka_t *handle, int level, const char *facility, const char *line)
{
    hl_kafka_client *client = rd_kafka_opaque(handle);
    line = without_thread_name(line);
    hl_log_enter(client->scope);
    if (is_routine(level, facility)) {
        /* Debug lines come only if `-X debug=` asked for them. */
        hl_log(level == LOG_DEBUG ? HL_LOG_INFO : HL_LOG_DEBUG, "Kafka: %s", line);
        return;
    }
    pthread_mutex_lock(&client->lock);
    const char *timing = strstr(line, " (after ");
    int length = timing ? (int)(timing - line) : (int)strlen(line);
    snprintf(client->last_complaint, sizeof client->last_complaint, "%.*s", length, line);
    line = client->last_complaint;
    int64_t now_us = hl_monotonic_us();
    if (!client->is_logging || now_us < client->silent_until_us) {
        client->folded += client->is_logging;
    } else {
        if (client->folded)
            hl_log(HL_LOG_WARNING, "Kafka: %s (and %zu more since the last warning)", line, client->folded);
        else
            hl_log(HL_LOG_WARNING, "Kafka: %s", line);
        client->folded = 0;
        client->silent_until_us = now_us + FOLD_PERIOD_US;
    }
    pthread_mutex_unlock(&client->lock);
}

/* The text of these has been logged already. */
static void on_error(rd_kafka_t *handle, int code, const char *reason, void *opaque)
{
    (void)handle;
    (void)reason;
    hl_kafka_client *client = opaque;
    client->are_all_brokers_down |= code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN;
    client->is_login_refused |= code == RD_KAFKA_RESP_ERR__AUTHENTICATION || code == RD_KAFKA_RESP_ERR__SSL;
}

static void set_logging(hl_kafka_client *client, bool is_logging)
{
    pthread_mutex_lock(&client->lock);
    client->is_logging = is_logging;
    pthread_mutex_unlock(&client->lock);
}

/* For settings that are our own, or have been checked. */
static void set(rd_kafka_conf_t *conf, const char *key, const char *value)
{
    char reason[512];
    HL_ASSERT(rd_kafka_conf_set(conf, key, value, reason, sizeof reason) == RD_KAFKA_CONF_OK);
}

/* librdkafka adds the two settings up, so a job that gives either trusts nobody else. */
static void trust_by_default(rd_kafka_conf_t *conf, const hl_properties *settings, const char *file_key,
                             const char *text_key)
{
    const char *file = hl_trusted_authorities();
    if (file && !getenv("SSL_CERT_DIR") && !hl_properties_get(settings, file_key) &&
        !hl_properties_get(settings, text_key))
        (void)rd_kafka_conf_set(conf, file_key, file, NULL, 0);
}

static rd_kafka_conf_t *make_conf(const hl_properties *settings, const hl_kafka_role *role)
{
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    trust_by_default(conf, settings, "ssl.ca.location", "ssl.ca.pem");
    trust_by_default(conf, settings, "https.ca.location", "https.ca.pem");
    set(conf, "client.id", HL_KAFKA_CLIENT_ID);
    set(conf, "enable.metrics.push", "false");
    /* Half of this passes between two connections, such as to the first broker named and to one that it names. */
    set(conf, "reconnect.backoff.ms", "20");
    set(conf, "reconnect.backoff.max.ms", "1000");
    for (const hl_kafka_setting *own = role->settings; own->key; own++)
        set(conf, own->key, own->value);
    for (size_t i = 0; i < settings->count; i++)
        set(conf, settings->items[i].key, settings->items[i].value);
    for (const hl_kafka_setting *own = role->settings; own->key; own++)
        if (own->is_fixed)
            set(conf, own->key, own->value);
    if (role->customise)
        role->customise(conf, role->context);
    return conf;
}

hl_status hl_kafka_client_new(const hl_properties *settings, const hl_kafka_role *role, hl_kafka_client **out,
                              hl_error *err)
{
    hl_kafka_client *client = hl_new(hl_kafka_client);
    pthread_mutex_init(&client->lock, NULL);
    client->scope = hl_log_current_scope();
    client->brokers = hl_text_copy(hl_properties_get(settings, "bootstrap.servers"));

    hl_find_sasl_plugins();
    rd_kafka_conf_t *conf = make_conf(settings, role);
    rd_kafka_conf_set_opaque(conf, client);
    rd_kafka_conf_set_log_cb(conf, on_log);
    rd_kafka_conf_set_error_cb(conf, on_error);
    char reason[512];
    client->handle = rd_kafka_new(role->type, conf, reason, sizeof reason);
    if (!client->handle) {
        rd_kafka_conf_destroy(conf);
        hl_kafka_client_free(client);
        *out = NULL;
        return hl_fail(err, HL_BAD_OPTION, "Kafka settings: %s", reason);
    }
    *out = client;
    return HL_OK;
}

static rd_kafka_resp_err_t ask_for_brokers(hl_kafka_client *client)
{
    const rd_kafka_metadata_t *metadata;
    rd_kafka_resp_err_t code = rd_kafka_metadata(client->handle, 0, NULL, &metadata, 1000);
    if (!code) {
        client->broker_count = (size_t)metadata->broker_cnt;
        rd_kafka_metadata_destroy(metadata);
    }
    rd_kafka_poll(client->handle, 0);
    return code;
}

hl_status hl_kafka_client_connect(hl_kafka_client *client, hl_error *err)
{
    int64_t start_us = hl_monotonic_us();
    rd_kafka_resp_err_t code;
    while ((code = ask_for_brokers(client))) {
        if (client->is_login_refused)
            return hl_kafka_fail(client, RD_KAFKA_RESP_ERR__AUTHENTICATION, err, "cannot log in to Kafka at %s",
                                 client->brokers);
        if (hl_monotonic_us() - start_us >= (client->are_all_brokers_down ? REFUSED_TIMEOUT_US : CONNECT_TIMEOUT_US))
            return hl_kafka_fail(client, code, err, "cannot reach Kafka at %s", client->brokers);
        hl_sleep_ms(10);
    }
    set_logging(client, true);
    return HL_OK;
}

rd_kafka_t *hl_kafka_handle(const hl_kafka_client *client)
{
    return client->handle;
}

size_t hl_kafka_broker_count(const hl_kafka_client *client)
{
    return HL_MAX(client->broker_count, 1);
}

bool hl_kafka_is_transient(rd_kafka_resp_err_t code)
{
    switch (code) {
    case RD_KAFKA_RESP_ERR__TRANSPORT:
    case RD_KAFKA_RESP_ERR__RESOLVE:
    case RD_KAFKA_RESP_ERR__TIMED_OUT:
    case RD_KAFKA_RESP_ERR__TIMED_OUT_QUEUE:
    case RD_KAFKA_RESP_ERR__MSG_TIMED_OUT:
    case RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN:
    case RD_KAFKA_RESP_ERR__DESTROY_BROKER:
    case RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION:
    case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART:
    case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_ID:
    case RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE:
    case RD_KAFKA_RESP_ERR_NOT_LEADER_FOR_PARTITION:
    case RD_KAFKA_RESP_ERR_REQUEST_TIMED_OUT:
    case RD_KAFKA_RESP_ERR_BROKER_NOT_AVAILABLE:
    case RD_KAFKA_RESP_ERR_REPLICA_NOT_AVAILABLE:
    case RD_KAFKA_RESP_ERR_NETWORK_EXCEPTION:
    case RD_KAFKA_RESP_ERR_KAFKA_STORAGE_ERROR:
    case RD_KAFKA_RESP_ERR_FENCED_LEADER_EPOCH:
    case RD_KAFKA_RESP_ERR_UNKNOWN_LEADER_EPOCH:
    case RD_KAFKA_RESP_ERR_OFFSET_NOT_AVAILABLE:
        return true;
    default:
        return false;
    }
}

static bool is_about_connection(rd_kafka_resp_err_t code)
{
    return code == RD_KAFKA_RESP_ERR__TRANSPORT || code == RD_KAFKA_RESP_ERR__TIMED_OUT ||
           code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN || code == RD_KAFKA_RESP_ERR__AUTHENTICATION;
}

hl_status hl_kafka_fail(hl_kafka_client *client, rd_kafka_resp_err_t code, hl_error *err, const char *format, ...)
{
    char what[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);

    hl_status status = hl_kafka_is_transient(code) ? HL_UNREACHABLE : HL_IO;
    pthread_mutex_lock(&client->lock);
    bool knows_more = is_about_connection(code) && client->last_complaint[0];
    hl_error_set(err, status, "%s: %s", what, knows_more ? client->last_complaint : rd_kafka_err2str(code));
    pthread_mutex_unlock(&client->lock);
    return status;
}

void hl_kafka_client_free(hl_kafka_client *client)
{
    if (!client)
        return;
    set_logging(client, false);
    if (client->handle)
        rd_kafka_destroy(client->handle);
    pthread_mutex_destroy(&client->lock);
    free(client->brokers);
    free(client);
}
