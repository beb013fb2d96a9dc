#ifndef HL_STREAM_KAFKA_SETTINGS_H
#define HL_STREAM_KAFKA_SETTINGS_H

/* Users' `kafka.*` options, in librdkafka's names or Java's, as settings that librdkafka takes. No message from here
 * holds a value that could be a secret. */

#include "base/properties.h"
#include "hoodlet/options.h"

/* Adds the brokers too. Warns of keys that do nothing; a near miss of a real one is HL_BAD_OPTION. */
HL_MUST_USE hl_status hl_kafka_settings_read(const hl_options *options, hl_properties *out, hl_error *err);

/* Appends what becomes of the setting `key`, which is given without its prefix. */
void hl_kafka_setting_explain(const char *key, hl_buf *out);

/* Adds the user name and password in Java's `sasl.jaas.config`. */
HL_MUST_USE hl_status hl_jaas_read(const char *line, hl_properties *out, hl_error *err);

/* Whether open and aborted transactions are left out, as they are by default. */
bool hl_kafka_reads_committed(const hl_properties *settings);

#endif
