#include "stream/offsets.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>

#include "base/text.h"

hl_topic_offsets *hl_offsets_find(const hl_offsets *offsets, const char *topic)
{
    for (size_t i = 0; i < offsets->count; i++)
        if (strcmp(offsets->items[i].name, topic) == 0)
            return &offsets->items[i];
    return NULL;
}

hl_topic_offsets *hl_offsets_topic(hl_offsets *offsets, const char *topic)
{
    hl_topic_offsets *found = hl_offsets_find(offsets, topic);
    if (found)
        return found;
    hl_vec_push(offsets, (hl_topic_offsets){.name = hl_text_copy(topic)});
    return &offsets->items[offsets->count - 1];
}

int64_t hl_topic_offset(const hl_topic_offsets *topic, int32_t partition)
{
    return topic && (size_t)partition < topic->offsets.count ? topic->offsets.items[partition] : HL_OFFSET_NONE;
}

void hl_topic_set_offset(hl_topic_offsets *topic, int32_t partition, int64_t offset)
{
    while (topic->offsets.count <= (size_t)partition)
        hl_vec_push(&topic->offsets, HL_OFFSET_NONE);
    topic->offsets.items[partition] = offset;
}

void hl_topic_set_id(hl_topic_offsets *topic, const char *id)
{
    char *copy = hl_text_copy(id);
    free(topic->id);
    topic->id = copy;
}

void hl_offsets_free(hl_offsets *offsets)
{
    for (size_t i = 0; i < offsets->count; i++) {
        free(offsets->items[i].name);
        free(offsets->items[i].id);
        hl_vec_free(&offsets->items[i].offsets);
    }
    hl_vec_free(offsets);
}

/* As Kafka has it. */
static bool is_topic_name(const char *name)
{
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-");
    return length && !name[length];
}

static bool set_checked(hl_topic_offsets *topic, int64_t partition, int64_t offset, int64_t lowest_offset)
{
    if (partition < 0 || partition >= HL_MAX_PARTITIONS || offset < lowest_offset)
        return false;
    hl_topic_set_offset(topic, (int32_t)partition, offset);
    return true;
}

hl_status hl_offsets_parse_streamer(const char *text, hl_offsets *out, hl_error *err)
{
    hl_names pieces = {0};
    hl_names_split(text, ',', &pieces);
    bool is_valid = pieces.count > 1 && is_topic_name(pieces.items[0]);
    for (size_t i = 1; is_valid && i < pieces.count; i++) {
        const char *piece = pieces.items[i];
        const char *colon = strchr(piece, ':');
        int64_t partition;
        int64_t offset;
        is_valid = colon && hl_parse_int64(hl_view_at(piece, (size_t)(colon - piece)), &partition) &&
                   hl_parse_int64(hl_view_of(colon + 1), &offset) &&
                   set_checked(hl_offsets_topic(out, pieces.items[0]), partition, offset, 0);
    }
    hl_names_free(&pieces);
    return is_valid ? HL_OK
                    : hl_fail(err, HL_BAD_INPUT, "'%.200s' is not of the form TOPIC,PARTITION:OFFSET,...", text);
}

void hl_offsets_print_streamer(const hl_topic_offsets *topic, hl_buf *out)
{
    hl_buf_append_text(out, topic->name);
    for (size_t i = 0; i < topic->offsets.count; i++)
        if (topic->offsets.items[i] != HL_OFFSET_NONE)
            hl_buf_printf(out, ",%zu:%" PRId64, i, topic->offsets.items[i]);
}

static bool read_offsets(json_t *object, int64_t lowest_offset, hl_topic_offsets *topic)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const json_t *offset = json_object_iter_value(at);
        int64_t partition;
        if (!json_is_integer(offset) || !hl_parse_int64(hl_view_of(json_object_iter_key(at)), &partition) ||
            !set_checked(topic, partition, json_integer_value(offset), lowest_offset))
            return false;
    }
    return json_is_object(object);
}

static bool read_spark_topic(json_t *value, hl_topic_offsets *topic)
{
    return read_offsets(value, HL_OFFSET_EARLIEST, topic);
}

static bool read_assigned_topic(json_t *value, hl_topic_offsets *topic)
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        const json_t *partition = json_array_get(value, i);
        if (!json_is_integer(partition) ||
            !set_checked(topic, json_integer_value(partition), HL_OFFSET_EARLIEST, HL_OFFSET_EARLIEST))
            return false;
    }
    return json_array_size(value) > 0;
}

static bool read_own_topic(json_t *value, hl_topic_offsets *topic)
{
    hl_topic_set_id(topic, json_string_value(json_object_get(value, "id")));
    return read_offsets(json_object_get(value, "offsets"), 0, topic);
}

static hl_status parse_topics(const char *text, bool (*read_topic)(json_t *, hl_topic_offsets *), const char *form,
                              hl_offsets *out, hl_error *err)
{
    json_t *topics = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    bool is_valid = json_object_size(topics) > 0;
    /* Gaps take memory too, so a few high numbers could ask for gigabytes. */
    size_t partitions = 0;
    for (void *at = json_object_iter(topics); is_valid && at; at = json_object_iter_next(topics, at)) {
        hl_topic_offsets *topic = hl_offsets_topic(out, json_object_iter_key(at));
        is_valid = is_topic_name(topic->name) && read_topic(json_object_iter_value(at), topic) &&
                   (partitions += topic->offsets.count) <= HL_MAX_PARTITIONS_IN_ALL;
    }
    json_decref(topics);
    return is_valid ? HL_OK : hl_fail(err, HL_BAD_INPUT, "'%.200s' is not JSON of the form %s", text, form);
}

hl_status hl_offsets_parse_spark(const char *text, hl_offsets *out, hl_error *err)
{
    return parse_topics(text, read_spark_topic, "{\"topic\":{\"0\":23,\"1\":-1}}", out, err);
}

hl_status hl_offsets_parse_assignment(const char *text, hl_offsets *out, hl_error *err)
{
    return parse_topics(text, read_assigned_topic, "{\"topic\":[0,1]}", out, err);
}

hl_status hl_offsets_parse(const char *text, hl_offsets *out, hl_error *err)
{
    return parse_topics(text, read_own_topic, "{\"topic\":{\"offsets\":{\"0\":23}}}", out, err);
}

void hl_offsets_print(const hl_offsets *offsets, hl_buf *out)
{
    json_t *topics = json_object();
    for (size_t t = 0; t < offsets->count; t++) {
        const hl_topic_offsets *topic = &offsets->items[t];
        json_t *partitions = json_object();
        for (size_t i = 0; i < topic->offsets.count; i++) {
            char number[24];
            snprintf(number, sizeof number, "%zu", i);
            if (topic->offsets.items[i] != HL_OFFSET_NONE)
                json_object_set_new(partitions, number, json_integer(topic->offsets.items[i]));
        }
        json_object_set_new(topics, topic->name, json_pack("{s:s*,s:o}", "id", topic->id, "offsets", partitions));
    }
    char *text = json_dumps(topics, JSON_COMPACT);
    HL_ASSERT(text);
    hl_buf_append_text(out, text);
    free(text);
    json_decref(topics);
}
