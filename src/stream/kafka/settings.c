#include "stream/kafka/settings.h"

#include <librdkafka/rdkafka.h>
#include <strings.h>

#include "base/log.h"
#include "base/options.h"
#include "base/text.h"
#include "hoodlet/unstable/text.h"

#define PREFIX "kafka."

/* Java's keys that librdkafka spells differently, or, without a second name, has no use for. */
static const struct {
    const char *java, *native;
} java_keys[] = {
    {"fetch.max.wait.ms", "fetch.wait.max.ms"},
    {"receive.buffer.bytes", "socket.receive.buffer.bytes"},
    {"send.buffer.bytes", "socket.send.buffer.bytes"},
    {"ssl.truststore.certificates", "ssl.ca.pem"},
    {"ssl.keystore.certificate.chain", "ssl.certificate.pem"},
    {"ssl.keystore.key", "ssl.key.pem"},
    {"ssl.truststore.type"},
    {"ssl.truststore.password"},
    {"ssl.keystore.type"},
    {"key.deserializer"},
    {"value.deserializer"},
    {"key.serializer"},
    {"value.serializer"},
    {"max.poll.records"},
    {"default.api.timeout.ms"},
};

static bool is_pem_store(const hl_options *options, const char *type_key, const char *path)
{
    const char *type = hl_options_get(options, type_key);
    return type ? strcasecmp(type, "PEM") == 0 : hl_text_ends_with(path, ".pem") || hl_text_ends_with(path, ".crt");
}

static hl_status read_truststore(const hl_options *options, const char *path, hl_properties *out, hl_error *err)
{
    if (!is_pem_store(options, PREFIX "ssl.truststore.type", path))
        return hl_fail(err, HL_BAD_OPTION,
                       "the trust store %s must be PEM: export it with `keytool -list -rfc -keystore %s > ca.pem` and "
                       "set kafka.ssl.truststore.location=ca.pem and kafka.ssl.truststore.type=PEM",
                       path, path);
    hl_properties_set(out, "ssl.ca.location", path);
    return HL_OK;
}

static hl_status read_keystore(const hl_options *options, const char *path, hl_properties *out, hl_error *err)
{
    const char *type = hl_options_get(options, PREFIX "ssl.keystore.type");
    if (is_pem_store(options, PREFIX "ssl.keystore.type", path)) {
        hl_properties_set(out, "ssl.certificate.location", path);
        hl_properties_set(out, "ssl.key.location", path);
    } else if (type ? strcasecmp(type, "JKS") == 0 : hl_text_ends_with(path, ".jks")) {
        return hl_fail(err, HL_BAD_OPTION,
                       "the key store %s must be PKCS12 or PEM: convert it with `keytool -importkeystore -srckeystore "
                       "%s -destkeystore client.p12 -deststoretype PKCS12`",
                       path, path);
    } else {
        hl_properties_set(out, "ssl.keystore.location", path);
    }
    return HL_OK;
}

/* librdkafka lists only the settings that have a value, so the usual ones without a default are named here. */
static char *find_near_key(rd_kafka_conf_t *conf, const char *key)
{
    hl_names known = {0};
    hl_names_split("sasl.username sasl.password sasl.mechanism sasl.jaas.config ssl.ca.location ssl.key.location "
                   "ssl.key.password ssl.certificate.location ssl.truststore.location ssl.keystore.location "
                   "ssl.keystore.password bootstrap.servers isolation.level group.id",
                   ' ', &known);
    size_t count;
    const char **dump = rd_kafka_conf_dump(conf, &count);
    for (size_t i = 0; i < count; i += 2)
        hl_names_add(&known, dump[i]);
    rd_kafka_conf_dump_free(dump, count);

    char *near = NULL;
    for (size_t i = 0; !near && i < known.count; i++)
        if (hl_option_is_near(key, known.items[i]))
            near = hl_text_copy(known.items[i]);
    hl_names_free(&known);
    return near;
}

static hl_status read_native(const char *key, const char *value, hl_properties *out, hl_error *err)
{
    /* librdkafka quotes a value only where it must be a number or one of some words. */
    char reason[512];
    char *near = NULL;
    hl_status status = HL_OK;
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    rd_kafka_conf_res_t result = rd_kafka_conf_set(conf, key, value, reason, sizeof reason);
    if (result == RD_KAFKA_CONF_UNKNOWN)
        near = find_near_key(conf, key);

    if (result == RD_KAFKA_CONF_OK)
        hl_properties_set(out, key, value);
    else if (result == RD_KAFKA_CONF_INVALID)
        status = hl_fail(err, HL_BAD_OPTION, "Kafka setting %s: %s", key, reason);
    else if (near)
        status = hl_fail(err, HL_BAD_OPTION, "unknown Kafka setting %s; did you mean %s?", key, near);
    else
        hl_log(HL_LOG_WARNING, "unknown Kafka setting %s is ignored", key);
    rd_kafka_conf_destroy(conf);
    free(near);
    return status;
}

static hl_status read_setting(const hl_options *options, const char *key, const char *value, hl_properties *out,
                              hl_error *err)
{
    if (strcmp(key, "sasl.jaas.config") == 0)
        return hl_jaas_read(value, out, err);
    if (strcmp(key, "ssl.truststore.location") == 0)
        return read_truststore(options, value, out, err);
    if (strcmp(key, "ssl.keystore.location") == 0)
        return read_keystore(options, value, out, err);
    if (strcmp(key, "ssl.endpoint.identification.algorithm") == 0 && !*value)
        return read_native(key, "none", out, err);
    for (size_t i = 0; i < HL_COUNT(java_keys); i++) {
        if (strcmp(key, java_keys[i].java) != 0)
            continue;
        if (java_keys[i].native)
            return read_native(java_keys[i].native, value, out, err);
        hl_log(HL_LOG_DEBUG, "Kafka setting %s is not needed", key);
        return HL_OK;
    }
    return read_native(key, value, out, err);
}

hl_status hl_kafka_settings_read(const hl_options *options, hl_properties *out, hl_error *err)
{
    const char *brokers = hl_options_get(options, "brokers");
    if (!brokers || !hl_view_trim(hl_view_of(brokers)).size)
        return hl_fail(err, HL_BAD_OPTION, "no Kafka brokers are given: add --brokers HOST:PORT");
    hl_properties_set(out, "bootstrap.servers", brokers);

    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < options->values.count; i++) {
        const hl_property *entry = &options->values.items[i];
        if (hl_text_starts_with(entry->key, PREFIX))
            status = read_setting(options, entry->key + strlen(PREFIX), entry->value, out, err);
    }
    return status;
}

void hl_kafka_setting_explain(const char *key, hl_buf *out)
{
    static const char *const translated[] = {"sasl.jaas.config", "ssl.truststore.location"};
    static const char *const fixed[] = {"enable.auto.commit", "enable.auto.offset.store", "enable.partition.eof",
                                        "allow.auto.create.topics", "message.max.bytes"};
    const char *native = key;
    for (size_t i = 0; i < HL_COUNT(java_keys); i++)
        native = strcmp(key, java_keys[i].java) == 0 ? java_keys[i].native : native;
    for (size_t i = 0; i < HL_COUNT(fixed); i++)
        native = strcmp(key, fixed[i]) == 0 ? NULL : native;
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    char reason[512];
    bool is_known = native && rd_kafka_conf_set(conf, native, "", reason, sizeof reason) != RD_KAFKA_CONF_UNKNOWN;
    rd_kafka_conf_destroy(conf);
    for (size_t i = 0; i < HL_COUNT(translated); i++)
        is_known |= strcmp(key, translated[i]) == 0;
    hl_buf_append_text(out, !native    ? "unneeded: Hoodlet's Kafka client settles this itself"
                            : is_known ? "honoured by the Kafka client"
                                       : "ignored: unknown Kafka setting");
}

bool hl_kafka_reads_committed(const hl_properties *settings)
{
    const char *level = hl_properties_get(settings, "isolation.level");
    return !level || strcasecmp(level, "read_committed") == 0;
}
