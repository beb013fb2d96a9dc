#include "stream/kafka/cluster.h"

#include <inttypes.h>

#include "base/clock.h"
#include "hoodlet/unstable/text.h"

/* Leaders of a new topic, or after a restart, take a moment. */
#define LIST_OFFSETS_TIMEOUT_MS 10000
#define GLANCE_TIMEOUT_MS 500
#define RETRY_PAUSE_MS 100

hl_status hl_cluster_connect(const hl_properties *settings, hl_kafka_client **out, hl_error *err)
{
    static const hl_kafka_setting own[] = {{"allow.auto.create.topics", "false", true}, {NULL}};
    static const hl_kafka_role role = {RD_KAFKA_CONSUMER, own};
    hl_status status = hl_kafka_client_new(settings, &role, out, err);
    return status == HL_OK ? hl_kafka_client_connect(*out, err) : status;
}

typedef struct admin_call {
    rd_kafka_AdminOptions_t *options;
    rd_kafka_queue_t *replies;
    rd_kafka_event_t *reply;
} admin_call;

static admin_call call_begin(hl_kafka_client *client, rd_kafka_admin_op_t operation, int timeout_ms)
{
    rd_kafka_t *handle = hl_kafka_handle(client);
    admin_call call = {rd_kafka_AdminOptions_new(handle, operation), rd_kafka_queue_new(handle)};
    HL_ASSERT(!rd_kafka_AdminOptions_set_request_timeout(call.options, timeout_ms, NULL, 0));
    return call;
}

/* librdkafka always replies, if only to say that the time is up. */
static rd_kafka_resp_err_t call_wait(admin_call *call)
{
    while (!call->reply)
        call->reply = rd_kafka_queue_poll(call->replies, -1);
    return rd_kafka_event_error(call->reply);
}

static void call_end(admin_call *call)
{
    rd_kafka_event_destroy(call->reply);
    rd_kafka_queue_destroy(call->replies);
    rd_kafka_AdminOptions_destroy(call->options);
}

rd_kafka_resp_err_t hl_cluster_get_metadata(hl_kafka_client *client, const char *topic, int timeout_ms,
                                            const rd_kafka_metadata_t **out)
{
    rd_kafka_t *handle = hl_kafka_handle(client);
    rd_kafka_topic_t *only = topic ? rd_kafka_topic_new(handle, topic, NULL) : NULL;
    rd_kafka_resp_err_t code = rd_kafka_metadata(handle, !only, only, out, timeout_ms);
    if (only)
        rd_kafka_topic_destroy(only);
    rd_kafka_poll(handle, 0);
    return code;
}

static hl_status add_topic(hl_kafka_client *client, const hl_subscription *subscription,
                           const rd_kafka_TopicDescription_t *description, hl_offsets *out, hl_error *err)
{
    const char *name = rd_kafka_TopicDescription_name(description);
    rd_kafka_resp_err_t code = rd_kafka_error_code(rd_kafka_TopicDescription_error(description));
    if (code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART)
        return HL_OK;
    size_t count = 0;
    rd_kafka_TopicDescription_partitions(description, &count);
    if (code || !count)
        return hl_kafka_fail(client, code ? code : RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE, err, "cannot read topic %s",
                             name);
    if (count > HL_MAX_PARTITIONS)
        return hl_fail(err, HL_UNSUPPORTED, "topic %s has %zu partitions; the limit is %d", name, count,
                       HL_MAX_PARTITIONS);
    const hl_topic_offsets *assigned = hl_offsets_find(&subscription->assigned, name);
    if (assigned && assigned->offsets.count > count)
        return hl_fail(err, HL_BAD_OPTION, "--assign names partition %zu of topic %s, whose last is %zu",
                       assigned->offsets.count - 1, name, count - 1);

    hl_topic_offsets *topic = hl_offsets_topic(out, name);
    /* Brokers before Kafka 2.8 give zeroes. */
    const rd_kafka_Uuid_t *id = rd_kafka_TopicDescription_topic_id(description);
    if (rd_kafka_Uuid_most_significant_bits(id) || rd_kafka_Uuid_least_significant_bits(id))
        hl_topic_set_id(topic, rd_kafka_Uuid_base64str(id));
    /* Kafka's own tools print ids in the alphabet for URLs. */
    for (char *at = topic->id; at && *at; at++)
        if (*at == '+' || *at == '/')
            *at = *at == '+' ? '-' : '_';
    for (int32_t partition = 0; partition < (int32_t)count; partition++)
        if (!assigned || hl_topic_offset(assigned, partition) != HL_OFFSET_NONE)
            hl_topic_set_offset(topic, partition, HL_OFFSET_EARLIEST);
    return HL_OK;
}

static hl_status describe(hl_kafka_client *client, const hl_subscription *subscription, const hl_names *names,
                          int32_t broker, int timeout_ms, hl_offsets *out, hl_error *err)
{
    admin_call call = call_begin(client, RD_KAFKA_ADMIN_OP_DESCRIBETOPICS, timeout_ms);
    /* Any broker can answer, while the default, the controller, may be away. */
    if (broker >= 0)
        HL_ASSERT(!rd_kafka_AdminOptions_set_broker(call.options, broker, NULL, 0));
    rd_kafka_TopicCollection_t *topics =
        rd_kafka_TopicCollection_of_topic_names((const char **)names->items, names->count);
    rd_kafka_DescribeTopics(hl_kafka_handle(client), topics, call.options, call.replies);
    rd_kafka_TopicCollection_destroy(topics);

    rd_kafka_resp_err_t code = call_wait(&call);
    hl_status status = code ? hl_kafka_fail(client, code, err, "cannot look up topic %s", names->items[0]) : HL_OK;
    if (status == HL_OK) {
        size_t count;
        const rd_kafka_TopicDescription_t **descriptions =
            rd_kafka_DescribeTopics_result_topics(rd_kafka_event_DescribeTopics_result(call.reply), &count);
        /* Brokers answer in any order. */
        for (size_t i = 0; i < names->count; i++)
            for (size_t j = 0; status == HL_OK && j < count; j++)
                if (strcmp(rd_kafka_TopicDescription_name(descriptions[j]), names->items[i]) == 0)
                    status = add_topic(client, subscription, descriptions[j], out, err);
    }
    call_end(&call);
    return status;
}

hl_status hl_cluster_find_topics(hl_kafka_client *client, const hl_subscription *subscription, int timeout_ms,
                                 hl_offsets *out, hl_error *err)
{
    const hl_names *listed = &subscription->topics;
    const rd_kafka_metadata_t *metadata;
    rd_kafka_resp_err_t code =
        hl_cluster_get_metadata(client, listed->count ? listed->items[0] : NULL, timeout_ms, &metadata);
    if (code)
        return hl_kafka_fail(client, code, err, "cannot list Kafka's topics");
    int32_t broker = metadata->orig_broker_id;
    if (broker < 0 && metadata->broker_cnt)
        broker = metadata->brokers[0].id;
    hl_names matching = {0};
    for (int i = 0; i < metadata->topic_cnt; i++)
        if (hl_subscription_matches(subscription, metadata->topics[i].topic))
            hl_names_add(&matching, metadata->topics[i].topic);
    hl_names_sort(&matching);
    rd_kafka_metadata_destroy(metadata);

    const hl_names *names = listed->count ? listed : &matching;
    hl_status status = names->count ? describe(client, subscription, names, broker, timeout_ms, out, err) : HL_OK;
    hl_names_free(&matching);
    return status;
}

char *hl_cluster_find_near_topic(hl_kafka_client *client, const char *name)
{
    const rd_kafka_metadata_t *metadata;
    if (hl_cluster_get_metadata(client, NULL, 2000, &metadata))
        return NULL;
    char *near = NULL;
    for (int i = 0; !near && i < metadata->topic_cnt; i++)
        if (hl_option_is_near(name, metadata->topics[i].topic))
            near = hl_text_copy(metadata->topics[i].topic);
    rd_kafka_metadata_destroy(metadata);
    return near;
}

static hl_status ask_for_offsets(hl_kafka_client *client, rd_kafka_topic_partition_list_t *wanted, bool is_committed,
                                 int timeout_ms, hl_offsets *out, hl_error *err)
{
    admin_call call = call_begin(client, RD_KAFKA_ADMIN_OP_LISTOFFSETS, timeout_ms);
    HL_ASSERT(!rd_kafka_AdminOptions_set_isolation_level(call.options,
                                                         is_committed ? RD_KAFKA_ISOLATION_LEVEL_READ_COMMITTED
                                                                      : RD_KAFKA_ISOLATION_LEVEL_READ_UNCOMMITTED));
    rd_kafka_ListOffsets(hl_kafka_handle(client), wanted, call.options, call.replies);

    const rd_kafka_topic_partition_t *failed = wanted->elems;
    rd_kafka_resp_err_t code = call_wait(&call);
    size_t count = 0;
    const rd_kafka_ListOffsetsResultInfo_t **results =
        code ? NULL : rd_kafka_ListOffsets_result_infos(rd_kafka_event_ListOffsets_result(call.reply), &count);
    for (size_t i = 0; !code && i < count; i++) {
        const rd_kafka_topic_partition_t *result = rd_kafka_ListOffsetsResultInfo_topic_partition(results[i]);
        code = result->err;
        if (code)
            failed = result;
        else
            hl_topic_set_offset(hl_offsets_topic(out, result->topic), result->partition, result->offset);
    }
    if (!code && count != (size_t)wanted->cnt)
        code = RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE;
    hl_status status = HL_OK;
    if (code)
        status = hl_kafka_fail(client, code, err, "cannot get the offsets of topic %s, partition %" PRId32,
                               failed->topic, failed->partition);
    call_end(&call);
    return status;
}

static rd_kafka_topic_partition_list_t *list_wanted(const hl_offsets *partitions, int64_t when)
{
    rd_kafka_topic_partition_list_t *wanted = rd_kafka_topic_partition_list_new(0);
    for (size_t i = 0; i < partitions->count; i++) {
        const hl_topic_offsets *topic = &partitions->items[i];
        for (int32_t number = 0; number < (int32_t)topic->offsets.count; number++)
            if (hl_topic_offset(topic, number) != HL_OFFSET_NONE)
                rd_kafka_topic_partition_list_add(wanted, topic->name, number)->offset = when;
    }
    return wanted;
}

void hl_cluster_glance_at_ends(hl_kafka_client *client, const hl_offsets *partitions, bool is_committed,
                               hl_offsets *out)
{
    rd_kafka_topic_partition_list_t *wanted = list_wanted(partitions, HL_OFFSET_LATEST);
    hl_error ignored;
    ask_for_offsets(client, wanted, is_committed, GLANCE_TIMEOUT_MS, out, &ignored);
    rd_kafka_topic_partition_list_destroy(wanted);
}

hl_status hl_cluster_list_offsets(hl_kafka_client *client, const hl_offsets *partitions, int64_t when,
                                  bool is_committed, hl_offsets *out, hl_error *err)
{
    rd_kafka_topic_partition_list_t *wanted = list_wanted(partitions, when);
    int64_t deadline_us = hl_monotonic_us() + LIST_OFFSETS_TIMEOUT_MS * 1000;
    hl_status status = HL_OK;
    while (wanted->cnt &&
           (status = ask_for_offsets(client, wanted, is_committed, LIST_OFFSETS_TIMEOUT_MS, out, err)) ==
               HL_UNREACHABLE &&
           hl_monotonic_us() < deadline_us)
        hl_sleep_ms(RETRY_PAUSE_MS);
    rd_kafka_topic_partition_list_destroy(wanted);
    return status;
}
