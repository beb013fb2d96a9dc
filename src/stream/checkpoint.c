#include "stream/checkpoint.h"

#include "table/commit.h"

#define LOST_KEY "hoodlet.kafka.lost"
#define RESET_KEY "deltastreamer.checkpoint.reset_key"
#define RESET_KEY_V2 "streamer.checkpoint.reset.key.v2"
#define IGNORE_KEY "deltastreamer.checkpoint.ignore_key"

static const char *get_either(const hl_properties *extra, const char *preferred_key, const char *other_key)
{
    const char *value = hl_properties_get(extra, preferred_key);
    return value && *value ? value : hl_properties_get(extra, other_key);
}

/* Streamer looks for the reset key of the same version as the checkpoint key that it reads, and we write both. */
static void carry_notes(const hl_properties *streamer, hl_properties *out)
{
    const char *reset = get_either(streamer, RESET_KEY_V2, RESET_KEY);
    hl_properties_set(out, RESET_KEY, reset);
    hl_properties_set(out, RESET_KEY_V2, reset);
    hl_properties_set(out, IGNORE_KEY, hl_properties_get(streamer, IGNORE_KEY));
}

/* Streamer may have moved its topic on since our last commit, so its offsets are laid over ours. */
static hl_status parse(const hl_properties *own, const hl_properties *streamer, hl_offsets *out, hl_error *err)
{
    const char *all_topics = hl_properties_get(own, HL_TOPIC_OFFSETS_KEY);
    const char *one_topic = get_either(streamer, HL_CHECKPOINT_KEY_V2, HL_CHECKPOINT_KEY);

    hl_status status = all_topics ? hl_offsets_parse(all_topics, out, err) : HL_OK;
    if (status == HL_OK && one_topic && *one_topic)
        status = hl_offsets_parse_streamer(one_topic, out, err);
    if (status != HL_OK)
        hl_error_add_context(err, "the table's checkpoint holds no usable Kafka offsets, so say where to start, with "
                                  "--reset-offsets and --starting-offsets");
    return status;
}

hl_status hl_checkpoint_load(hl_table *table, const hl_timeline *timeline, bool is_reset, hl_checkpoint *out,
                             hl_error *err)
{
    static const char *const own_keys[] = {HL_TOPIC_OFFSETS_KEY, NULL};
    static const char *const streamer_keys[] = {HL_CHECKPOINT_KEY, HL_CHECKPOINT_KEY_V2, NULL};
    static const char *const stream_keys[] = {HL_CHECKPOINT_KEY, HL_CHECKPOINT_KEY_V2, HL_SPARK_SINK_KEY, NULL};
    *out = (hl_checkpoint){0};
    if (!table)
        return HL_OK;

    hl_properties own = {0};
    hl_properties streamer = {0};
    hl_properties newest = {0};
    hl_status status = hl_timeline_find_extra(table, timeline, own_keys, &own, err);
    if (status == HL_OK)
        status = hl_timeline_find_extra(table, timeline, streamer_keys, &streamer, err);
    if (status == HL_OK)
        status = hl_timeline_find_extra(table, timeline, stream_keys, &newest, err);
    if (status != HL_OK)
        goto done;

    carry_notes(&streamer, &out->carried);
    status = parse(&own, &streamer, &out->offsets, err);
    if (is_reset)
        status = HL_OK;
    out->spark_batch = hl_text_copy(hl_properties_get(&newest, HL_SPARK_SINK_KEY));

done:
    hl_properties_free(&newest);
    hl_properties_free(&streamer);
    hl_properties_free(&own);
    return status;
}

void hl_checkpoint_encode(const hl_checkpoint *checkpoint, hl_properties *extra)
{
    hl_buf text = {0};
    hl_offsets_print(&checkpoint->offsets, &text);
    hl_properties_set(extra, HL_TOPIC_OFFSETS_KEY, hl_buf_text(&text));

    /* Some Streamer releases read only the second key from newer tables, and older releases ignore it. */
    text.size = 0;
    hl_offsets_print_streamer(hl_offsets_find(&checkpoint->offsets, checkpoint->main_topic), &text);
    hl_properties_set(extra, HL_CHECKPOINT_KEY, hl_buf_text(&text));
    hl_properties_set(extra, HL_CHECKPOINT_KEY_V2, hl_buf_text(&text));

    for (size_t i = 0; i < checkpoint->carried.count; i++)
        hl_properties_set(extra, checkpoint->carried.items[i].key, checkpoint->carried.items[i].value);
    text.size = 0;
    hl_buf_append_view(&text, hl_view_trim(hl_buf_view(&checkpoint->lost)));
    if (text.size)
        hl_properties_set(extra, LOST_KEY, hl_buf_text(&text));
    hl_buf_free(&text);
}

void hl_checkpoint_free(hl_checkpoint *checkpoint)
{
    hl_offsets_free(&checkpoint->offsets);
    free(checkpoint->main_topic);
    free(checkpoint->spark_batch);
    hl_properties_free(&checkpoint->carried);
    hl_buf_free(&checkpoint->lost);
    *checkpoint = (hl_checkpoint){0};
}
