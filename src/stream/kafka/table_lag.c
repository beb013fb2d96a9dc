#include "stream/kafka/table_lag.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/options.h"
#include "stream/checkpoint.h"
#include "stream/kafka/cluster.h"
#include "stream/kafka/settings.h"

#define LOOK_TIMEOUT_MS 10000

typedef struct inquiry {
    hl_checkpoint checkpoint;
    hl_subscription subscription;
    hl_offsets topics, firsts, ends;
} inquiry;

/* Those that the options name, or else those whose offsets the table holds. */
static hl_status choose_topics(const hl_options *options, inquiry *self, hl_error *err)
{
    const hl_offsets *stored = &self->checkpoint.offsets;
    if (!stored->count || hl_options_get(options, "topic") || hl_options_get(options, "topic-pattern") ||
        hl_options_get(options, "assign"))
        return hl_subscription_read(options, &self->subscription, err);
    for (size_t i = 0; i < stored->count; i++)
        hl_names_add(&self->subscription.topics, stored->items[i].name);
    return HL_OK;
}

static hl_status ask_kafka(const hl_options *options, inquiry *self, hl_error *err)
{
    hl_properties settings = {0};
    hl_kafka_client *client = NULL;
    hl_status status = hl_kafka_settings_read(options, &settings, err);
    if (status == HL_OK)
        status = hl_cluster_connect(&settings, &client, err);
    if (status == HL_OK)
        status = hl_cluster_find_topics(client, &self->subscription, LOOK_TIMEOUT_MS, &self->topics, err);
    bool is_committed = hl_kafka_reads_committed(&settings);
    if (status == HL_OK)
        status = hl_cluster_list_offsets(client, &self->topics, HL_OFFSET_EARLIEST, is_committed, &self->firsts, err);
    if (status == HL_OK)
        status = hl_cluster_list_offsets(client, &self->topics, HL_OFFSET_LATEST, is_committed, &self->ends, err);
    hl_kafka_client_free(client);
    hl_properties_free(&settings);
    return status;
}

/* A partition that the table does not know of is counted from its beginning. */
static hl_status add_topic(const inquiry *self, const hl_topic_offsets *topic, hl_table_lag *lag, hl_error *err)
{
    const hl_topic_offsets *stored = hl_offsets_find(&self->checkpoint.offsets, topic->name);
    if (stored && stored->id && topic->id && strcmp(stored->id, topic->id) != 0)
        return hl_fail(err, HL_CONFLICT, "topic %s was made anew since the table read it", topic->name);
    hl_buf_printf(&lag->by_partition, "%s%s", lag->by_partition.size ? " " : "", topic->name);
    for (int32_t partition = 0; partition < (int32_t)topic->offsets.count; partition++) {
        int64_t end = hl_topic_offset(hl_offsets_find(&self->ends, topic->name), partition);
        int64_t next = hl_topic_offset(stored, partition);
        if (end == HL_OFFSET_NONE)
            continue;
        if (next == HL_OFFSET_NONE)
            next = hl_topic_offset(hl_offsets_find(&self->firsts, topic->name), partition);
        if (next > end)
            return hl_fail(err, HL_CONFLICT,
                           "topic %s, partition %" PRId32 " ends at offset %" PRId64 ", before the table's %" PRId64,
                           topic->name, partition, end, next);
        lag->total += (uint64_t)(end - next);
        hl_buf_printf(&lag->by_partition, ",%" PRId32 ":%" PRId64, partition, end - next);
    }
    return HL_OK;
}

static hl_status find_lag(const hl_subject *subject, hl_table_lag *lag, hl_error *err)
{
    inquiry self = {0};
    hl_status status = hl_checkpoint_load(subject->table, subject->timeline, false, &self.checkpoint, err);
    if (status == HL_OK && self.checkpoint.spark_batch)
        status = hl_fail(err, HL_UNSUPPORTED, "Spark's streaming sink wrote last, and keeps its offsets elsewhere");
    if (status == HL_OK)
        status = choose_topics(subject->options, &self, err);
    if (status == HL_OK)
        status = ask_kafka(subject->options, &self, err);
    for (size_t i = 0; status == HL_OK && i < self.subscription.topics.count; i++)
        if (!hl_offsets_find(&self.topics, self.subscription.topics.items[i]))
            status = hl_fail(err, HL_NOT_FOUND, "topic %s does not exist", self.subscription.topics.items[i]);
    for (size_t i = 0; status == HL_OK && i < self.topics.count; i++)
        status = add_topic(&self, &self.topics.items[i], lag, err);
    hl_offsets_free(&self.ends);
    hl_offsets_free(&self.firsts);
    hl_offsets_free(&self.topics);
    hl_subscription_free(&self.subscription);
    hl_checkpoint_free(&self.checkpoint);
    return status;
}

hl_status hl_report_table_and_lag(const hl_subject *subject, hl_result *out, hl_error *err)
{
    hl_table_lag lag = {0};
    bool is_known = hl_options_get(subject->options, "brokers") != NULL;
    if (is_known && find_lag(subject, &lag, err) != HL_OK) {
        hl_log(HL_LOG_WARNING, "the lag is not known: %s", err->message);
        is_known = false;
    }
    hl_status status = hl_report_table(subject, is_known ? &lag : NULL, out, err);
    hl_buf_free(&lag.by_partition);
    return status;
}
