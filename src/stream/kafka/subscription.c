#include "stream/kafka/subscription.h"

#include <strings.h>

#include "base/options.h"

#define MAX_TOPIC_LENGTH 249

static hl_status add_topic(hl_subscription *subscription, const char *name, hl_error *err)
{
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-");
    if (!length || name[length] || length > MAX_TOPIC_LENGTH)
        return hl_fail(err, HL_BAD_OPTION,
                       "'%.300s' is not a topic name, which has at most %d letters, digits, dots, dashes and "
                       "underscores; for a regular expression, use --topic-pattern",
                       name, MAX_TOPIC_LENGTH);
    if (!hl_names_contain(&subscription->topics, name))
        hl_names_add(&subscription->topics, name);
    return HL_OK;
}

/* Spark's patterns are Java's. False for the parts of that syntax that POSIX would quietly read another way. */
static bool translate_pattern(const char *java, hl_buf *posix)
{
    bool in_brackets = false;
    hl_buf_append_text(posix, "^(");
    for (const char *at = java; *at; at++) {
        bool is_escaped = *at == '\\';
        at += is_escaped;
        if (!is_escaped) {
            in_brackets = *at == '[' || (in_brackets && *at != ']');
            hl_buf_append_byte(posix, *at);
        } else if (*at == 'd' || *at == 'w') {
            hl_buf_printf(posix, in_brackets ? "%s" : "[%s]", *at == 'd' ? "0-9" : "a-zA-Z0-9_");
        } else if (*at == '.' || *at == '-' || *at == '_') {
            hl_buf_printf(posix, in_brackets ? "[.%c.]" : "[%c]", *at);
        } else {
            return false;
        }
    }
    hl_buf_append_text(posix, ")$");
    return true;
}

static hl_status read_pattern(const char *text, hl_subscription *out, hl_error *err)
{
    hl_buf posix = {0};
    if (translate_pattern(text, &posix) && regcomp(&out->pattern, hl_buf_text(&posix), REG_EXTENDED | REG_NOSUB) == 0)
        out->pattern_text = text;
    hl_buf_free(&posix);
    if (out->pattern_text)
        return HL_OK;
    return hl_fail(err, HL_BAD_OPTION,
                   "--topic-pattern '%s' is not an extended regular expression; of Java's additions, only \\d and \\w "
                   "are understood",
                   text);
}

static hl_status blame_option(const char *name, hl_status status, hl_error *err)
{
    if (status == HL_OK)
        return HL_OK;
    hl_error_add_context(err, "--%s", name);
    return err->status = HL_BAD_OPTION;
}

static hl_status read_topics(const hl_options *options, hl_subscription *out, hl_error *err)
{
    const char *list = hl_options_get(options, "topic");
    const char *pattern = hl_options_get(options, "topic-pattern");
    const char *assignment = hl_options_get(options, "assign");
    if ((list != NULL) + (pattern != NULL) + (assignment != NULL) > 1)
        return hl_fail(err, HL_BAD_OPTION, "give only one of --topic, --topic-pattern and --assign");
    if (pattern)
        return read_pattern(pattern, out, err);

    hl_names names = {0};
    hl_names_split(list, ',', &names);
    hl_status status = HL_OK;
    if (assignment)
        status = blame_option("assign", hl_offsets_parse_assignment(assignment, &out->assigned, err), err);
    for (size_t i = 0; i < out->assigned.count; i++)
        hl_names_add(&names, out->assigned.items[i].name);
    for (size_t i = 0; status == HL_OK && i < names.count; i++)
        status = add_topic(out, names.items[i], err);
    if (status == HL_OK && !names.count)
        status = hl_fail(err, HL_BAD_OPTION, "no Kafka topic is given: add --topic TOPIC");
    hl_names_free(&names);
    return status;
}

static bool is_word(const char *text, const char *word)
{
    hl_view trimmed = hl_view_trim(hl_view_of(text));
    return trimmed.size == strlen(word) && strncasecmp(trimmed.data, word, trimmed.size) == 0;
}

static hl_status read_json_offsets(const char *name, const char *words, const char *text, hl_offsets *out,
                                   hl_error *err)
{
    if (!strchr(text, '{'))
        return hl_fail(err, HL_BAD_OPTION, "--%s must be %s or JSON, not '%s'", name, words, text);
    return blame_option(name, hl_offsets_parse_spark(text, out, err), err);
}

static hl_status read_start(const hl_options *options, hl_subscription *out, hl_error *err)
{
    const char *text = hl_options_text(options, "starting-offsets");
    out->start = is_word(text, "latest") ? HL_OFFSET_LATEST : HL_OFFSET_EARLIEST;
    /* As in Spark, a timestamp wins. */
    if (hl_options_get(options, "starting-timestamp"))
        out->start = hl_options_number(options, "starting-timestamp");
    else if (!is_word(text, "latest") && !is_word(text, "earliest"))
        return read_json_offsets("starting-offsets", "earliest, latest", text, &out->starting, err);
    return HL_OK;
}

hl_status hl_subscription_read(const hl_options *options, hl_subscription *out, hl_error *err)
{
    const char *ending = hl_options_get(options, "ending-offsets");
    *out = (hl_subscription){
        .is_reset = hl_options_boolean(options, "reset-offsets"),
        .ends_when_caught_up = hl_options_boolean(options, "until-caught-up"),
        .fails_on_loss = hl_options_boolean(options, "fail-on-data-loss"),
    };
    out->has_end = out->ends_when_caught_up || ending;
    hl_status status = read_topics(options, out, err);
    if (status == HL_OK)
        status = read_start(options, out, err);
    if (status == HL_OK && ending && !is_word(ending, "latest"))
        status = read_json_offsets("ending-offsets", "latest", ending, &out->ending, err);
    return status;
}

bool hl_subscription_matches(const hl_subscription *subscription, const char *topic)
{
    if (!subscription->pattern_text)
        return hl_names_contain(&subscription->topics, topic);
    /* Kafka's own topics, which Java's consumer leaves out too. */
    if (strcmp(topic, "__consumer_offsets") == 0 || strcmp(topic, "__transaction_state") == 0 ||
        strcmp(topic, "__share_group_state") == 0)
        return false;
    return regexec(&subscription->pattern, topic, 0, NULL, 0) == 0;
}

void hl_subscription_free(hl_subscription *subscription)
{
    hl_names_free(&subscription->topics);
    if (subscription->pattern_text)
        regfree(&subscription->pattern);
    hl_offsets_free(&subscription->assigned);
    hl_offsets_free(&subscription->starting);
    hl_offsets_free(&subscription->ending);
}
