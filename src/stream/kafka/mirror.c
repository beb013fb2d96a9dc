#include "stream/kafka/mirror.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"

#define REQUEST_TIMEOUT_MS 10000
#define CLOSING_TIMEOUT_MS 3000
#define RETRY_PAUSE_US (10 * 1000000)

struct hl_mirror {
    rd_kafka_t *handle;
    char *group;
    rd_kafka_queue_t *replies;
    rd_kafka_topic_partition_list_t *latest;
    bool is_unsent;
    bool is_in_flight; /* One request at a time, so that an older one cannot overtake. */
    bool is_failing;
    int64_t retry_us;
};

hl_mirror *hl_mirror_new(hl_kafka_client *client, const char *group)
{
    hl_mirror *mirror = hl_new(hl_mirror);
    mirror->handle = hl_kafka_handle(client);
    mirror->group = hl_text_copy(group);
    mirror->replies = rd_kafka_queue_new(mirror->handle);
    mirror->latest = rd_kafka_topic_partition_list_new(0);
    return mirror;
}

static void send_latest(hl_mirror *mirror)
{
    rd_kafka_AdminOptions_t *options =
        rd_kafka_AdminOptions_new(mirror->handle, RD_KAFKA_ADMIN_OP_ALTERCONSUMERGROUPOFFSETS);
    HL_ASSERT(!rd_kafka_AdminOptions_set_request_timeout(options, REQUEST_TIMEOUT_MS, NULL, 0));
    rd_kafka_AlterConsumerGroupOffsets_t *request =
        rd_kafka_AlterConsumerGroupOffsets_new(mirror->group, mirror->latest);
    rd_kafka_AlterConsumerGroupOffsets(mirror->handle, &request, 1, options, mirror->replies);
    rd_kafka_AlterConsumerGroupOffsets_destroy(request);
    rd_kafka_AdminOptions_destroy(options);
    mirror->is_unsent = false;
    mirror->is_in_flight = true;
}

static rd_kafka_resp_err_t error_of(rd_kafka_event_t *reply)
{
    rd_kafka_resp_err_t code = rd_kafka_event_error(reply);
    if (code)
        return code;
    size_t count;
    const rd_kafka_group_result_t **groups = rd_kafka_AlterConsumerGroupOffsets_result_groups(
        rd_kafka_event_AlterConsumerGroupOffsets_result(reply), &count);
    if (!count)
        return RD_KAFKA_RESP_ERR__BAD_MSG;
    code = rd_kafka_error_code(rd_kafka_group_result_error(groups[0]));
    const rd_kafka_topic_partition_list_t *partitions = rd_kafka_group_result_partitions(groups[0]);
    for (int i = 0; !code && partitions && i < partitions->cnt; i++)
        code = partitions->elems[i].err;
    return code;
}

static bool is_coordinator_moving(rd_kafka_resp_err_t code)
{
    return code == RD_KAFKA_RESP_ERR_NOT_COORDINATOR || code == RD_KAFKA_RESP_ERR_COORDINATOR_NOT_AVAILABLE ||
           code == RD_KAFKA_RESP_ERR_COORDINATOR_LOAD_IN_PROGRESS;
}

static void take_reply(hl_mirror *mirror, int timeout_ms)
{
    rd_kafka_event_t *reply = rd_kafka_queue_poll(mirror->replies, timeout_ms);
    if (!reply)
        return;
    rd_kafka_resp_err_t code = error_of(reply);
    rd_kafka_event_destroy(reply);
    mirror->is_in_flight = false;
    mirror->is_unsent |= code != RD_KAFKA_RESP_ERR_NO_ERROR;
    if (is_coordinator_moving(code)) {
        mirror->retry_us = hl_monotonic_us() + 100000;
        return;
    }
    if (code && !mirror->is_failing)
        hl_log(HL_LOG_WARNING, "consumer group %s does not show the offsets, so lag monitors will be wrong: %s",
               mirror->group,
               code == RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID ? "other consumers are using it" : rd_kafka_err2str(code));
    mirror->is_failing = code != RD_KAFKA_RESP_ERR_NO_ERROR;
    mirror->retry_us = code ? hl_monotonic_us() + RETRY_PAUSE_US : 0;
}

void hl_mirror_step(hl_mirror *mirror)
{
    if (mirror->is_in_flight)
        take_reply(mirror, 0);
    if (mirror->is_unsent && !mirror->is_in_flight && hl_monotonic_us() >= mirror->retry_us)
        send_latest(mirror);
}

void hl_mirror_show(hl_mirror *mirror, const hl_kafka_partitions *partitions)
{
    if (!partitions->count)
        return;
    rd_kafka_topic_partition_list_destroy(mirror->latest);
    mirror->latest = rd_kafka_topic_partition_list_new((int)partitions->count);
    for (size_t i = 0; i < partitions->count; i++) {
        const hl_kafka_partition *partition = &partitions->items[i];
        rd_kafka_topic_partition_list_add(mirror->latest, partition->topic, partition->number)->offset =
            partition->saved;
    }
    mirror->is_unsent = true;
    hl_mirror_step(mirror);
}

void hl_mirror_free(hl_mirror *mirror)
{
    if (!mirror)
        return;
    int64_t deadline_us = hl_monotonic_us() + CLOSING_TIMEOUT_MS * 1000;
    while (!mirror->is_failing && (mirror->is_unsent || mirror->is_in_flight) && hl_monotonic_us() < deadline_us) {
        hl_mirror_step(mirror);
        if (mirror->is_unsent || mirror->is_in_flight)
            take_reply(mirror, 50);
    }
    rd_kafka_topic_partition_list_destroy(mirror->latest);
    rd_kafka_queue_destroy(mirror->replies);
    free(mirror->group);
    free(mirror);
}
