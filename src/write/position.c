#include "write/position.h"

#include "table/commit.h"

static const char *const streamer_keys[] = {
    HL_CHECKPOINT_KEY,
    HL_CHECKPOINT_KEY_V2,
    "deltastreamer.checkpoint.reset_key",
    "streamer.checkpoint.reset.key.v2",
    "deltastreamer.checkpoint.ignore_key",
};

static bool has(const json_t *commit, const char *key)
{
    const char *value = hl_commit_extra(commit, key);
    return value && *value;
}

static bool has_streamer_offsets(const json_t *commit)
{
    return has(commit, HL_CHECKPOINT_KEY) || has(commit, HL_CHECKPOINT_KEY_V2);
}

bool hl_commit_has_offsets(const json_t *commit)
{
    return has(commit, HL_TOPIC_OFFSETS_KEY) || has_streamer_offsets(commit);
}

static void take(const json_t *commit, const char *key, hl_properties *out)
{
    if (has(commit, key) && !hl_properties_get(out, key))
        hl_properties_set(out, key, hl_commit_extra(commit, key));
}

/* Each engine's keys come from the newest commit that has them. */
static hl_status find(hl_journal *journal, hl_properties *out, hl_error *err)
{
    hl_status status = HL_OK;
    bool has_streamer = false;
    for (size_t i = journal->timeline.count;
         status == HL_OK && !hl_properties_get(out, HL_TOPIC_OFFSETS_KEY) && i-- > 0;) {
        if (!hl_instant_is_completed_write(&journal->timeline.items[i]))
            continue;
        json_t *commit = NULL;
        status = hl_journal_read_commit(journal, &journal->timeline.items[i], &commit, err);
        take(commit, HL_TOPIC_OFFSETS_KEY, out);
        take(commit, HL_SPARK_BATCHES_KEY, out);
        if (!has_streamer) {
            take(commit, HL_SPARK_SINK_KEY, out);
            has_streamer = has_streamer_offsets(commit);
            for (size_t key = 0; has_streamer && key < HL_COUNT(streamer_keys); key++)
                take(commit, streamer_keys[key], out);
        }
        json_decref(commit);
    }
    return status;
}

hl_status hl_position_carry(hl_carried_position *carried, hl_journal *journal, json_t *commit, hl_error *err)
{
    if (hl_commit_has_offsets(commit)) {
        hl_properties_free(&carried->keys);
        carried->is_known = false;
        return HL_OK;
    }
    hl_status status = carried->is_known ? HL_OK : find(journal, &carried->keys, err);
    carried->is_known = status == HL_OK;
    for (size_t i = 0; i < carried->keys.count; i++)
        if (!has(commit, carried->keys.items[i].key))
            json_object_set_new(json_object_get(commit, "extraMetadata"), carried->keys.items[i].key,
                                json_string(carried->keys.items[i].value));
    return status;
}

/* Offsets that cannot be read count as none: the stream has been told where to start, or has stopped. */
static json_t *parse_topics(const char *text)
{
    json_t *topics = text ? json_loads(text, 0, NULL) : NULL;
    if (json_is_object(topics))
        return topics;
    json_decref(topics);
    return json_object();
}

static hl_status load_stored(hl_carried_position *carried, hl_journal *journal, hl_error *err)
{
    hl_properties keys = {0};
    hl_status status = find(journal, &keys, err);
    carried->stored = parse_topics(hl_properties_get(&keys, HL_TOPIC_OFFSETS_KEY));
    hl_properties_free(&keys);
    return status;
}

hl_status hl_position_begin(hl_carried_position *carried, hl_journal *journal, hl_error *err)
{
    hl_status status = load_stored(carried, journal, err);
    carried->own = json_deep_copy(carried->stored);
    return status;
}

static bool agree_on(const json_t *a, const json_t *b, const char *topic)
{
    const json_t *first = json_object_get(a, topic);
    const json_t *second = json_object_get(b, topic);
    return first == second || json_equal(first, second);
}

hl_status hl_position_merge(hl_carried_position *carried, hl_journal *journal, const hl_names *topics, json_t *commit,
                            hl_error *err)
{
    if (!carried->own || !has(commit, HL_TOPIC_OFFSETS_KEY))
        return HL_OK;
    hl_status status = carried->stored ? HL_OK : load_stored(carried, journal, err);
    json_t *next = parse_topics(hl_commit_extra(commit, HL_TOPIC_OFFSETS_KEY));
    for (void *at = json_object_iter(next); status == HL_OK && at; at = json_object_iter_next(next, at)) {
        const char *topic = json_object_iter_key(at);
        if (agree_on(next, carried->own, topic) && !hl_names_contain(topics, topic))
            continue;
        if (!agree_on(carried->stored, carried->own, topic))
            status = hl_fail(err, HL_CONFLICT, "another writer has moved the offsets of topic %s in %s", topic,
                             journal->table->storage->location);
        json_object_set(carried->stored, topic, json_object_iter_value(at));
    }
    json_decref(carried->own);
    carried->own = next;
    char *text = json_dumps(carried->stored, JSON_COMPACT);
    json_object_set_new(json_object_get(commit, "extraMetadata"), HL_TOPIC_OFFSETS_KEY, json_string(text));
    free(text);
    return status;
}

void hl_position_outdate(hl_carried_position *carried)
{
    hl_properties_free(&carried->keys);
    carried->is_known = false;
    json_decref(carried->stored);
    carried->stored = NULL;
}

void hl_position_free(hl_carried_position *carried)
{
    hl_position_outdate(carried);
    json_decref(carried->own);
}
