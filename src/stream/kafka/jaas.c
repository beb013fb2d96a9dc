#include <ctype.h>

#include "base/text.h"
#include "stream/kafka/settings.h"

/* The grammar is `MODULE FLAG name=value ... ;`. */
typedef struct jaas_reader {
    const char *at;
    bool failed;
} jaas_reader;

static bool skip_symbol(jaas_reader *reader, char symbol)
{
    while (isspace((unsigned char)*reader->at))
        reader->at++;
    if (*reader->at != symbol)
        return false;
    reader->at += symbol != '\0';
    return true;
}

static void read_quoted(jaas_reader *reader, char quote, hl_buf *out)
{
    for (; *reader->at && *reader->at != quote; reader->at++) {
        if (*reader->at == '\\' && reader->at[1])
            reader->at++;
        hl_buf_append_byte(out, *reader->at);
    }
    reader->failed |= !skip_symbol(reader, quote);
}

/* The result is borrowed from `out`. */
static const char *read_word(jaas_reader *reader, hl_buf *out)
{
    out->size = 0;
    if (skip_symbol(reader, '"')) {
        read_quoted(reader, '"', out);
    } else if (skip_symbol(reader, '\'')) {
        read_quoted(reader, '\'', out);
    } else {
        size_t length = strcspn(reader->at, " \t\r\n=;");
        hl_buf_append(out, reader->at, length);
        reader->at += length;
        reader->failed |= length == 0;
    }
    return hl_buf_text(out);
}

hl_status hl_jaas_read(const char *line, hl_properties *out, hl_error *err)
{
    jaas_reader reader = {line, false};
    hl_buf name = {0};
    hl_buf value = {0};
    hl_properties entries = {0};

    const char *module = read_word(&reader, &name);
    bool is_supported = hl_text_ends_with(module, "PlainLoginModule") || hl_text_ends_with(module, "ScramLoginModule");
    read_word(&reader, &name);
    while (!reader.failed && !skip_symbol(&reader, ';') && !skip_symbol(&reader, '\0')) {
        const char *key = read_word(&reader, &name);
        reader.failed |= !skip_symbol(&reader, '=');
        hl_properties_set(&entries, key, read_word(&reader, &value));
    }
    const char *username = hl_properties_get(&entries, "username");
    const char *password = hl_properties_get(&entries, "password");

    hl_status status = HL_OK;
    if (!is_supported) {
        status = hl_fail(err, HL_BAD_OPTION,
                         "kafka.sasl.jaas.config must begin with PlainLoginModule or ScramLoginModule; for other "
                         "mechanisms, give librdkafka's sasl.* settings");
    } else if (reader.failed || !skip_symbol(&reader, '\0') || !username || !password) {
        status =
            hl_fail(err, HL_BAD_OPTION,
                    "kafka.sasl.jaas.config must have the form: MODULE required username=\"...\" password=\"...\";");
    } else {
        hl_properties_set(out, "sasl.username", username);
        hl_properties_set(out, "sasl.password", password);
    }
    hl_properties_free(&entries);
    hl_buf_free(&value);
    hl_buf_free(&name);
    return status;
}
