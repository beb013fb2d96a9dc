#include "stream/kafka/fetcher.h"

#include <stdio.h>

#include "base/text.h"

#define RECEIVE_COUNT 512
#define FETCH_API_KEY 1
/* What librdkafka allocates beside each message's bytes. */
#define MESSAGE_OVERHEAD 400
#define MAX_HEADER_BYTES 1024

static size_t memory_of(const rd_kafka_message_t *message)
{
    return message->len + message->key_len + MESSAGE_OVERHEAD;
}

static rd_kafka_resp_err_t count_reply(rd_kafka_t *handle, int socket, const char *broker_name, int32_t broker_id,
                                       int16_t api_key, int16_t api_version, int32_t correlation_id, size_t size,
                                       int64_t round_trip_us, rd_kafka_resp_err_t code, void *context)
{
    (void)handle, (void)socket, (void)broker_name, (void)broker_id;
    (void)api_version, (void)correlation_id, (void)round_trip_us;
    hl_fetcher *fetcher = context;
    if (api_key == FETCH_API_KEY && !code) {
        fetcher->reply_bytes += size;
        fetcher->reply_count++;
    }
    return RD_KAFKA_RESP_ERR_NO_ERROR;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is librdkafka's. */
static rd_kafka_resp_err_t on_new_handle(rd_kafka_t *handle, const rd_kafka_conf_t *conf, void *context, char *reason,
                                         size_t reason_size)
{
    (void)conf, (void)reason, (void)reason_size;
    return rd_kafka_interceptor_add_on_response_received(handle, "hoodlet", count_reply, context);
}

static void watch_replies(rd_kafka_conf_t *conf, void *context)
{
    HL_ASSERT(!rd_kafka_conf_interceptor_add_on_new(conf, "hoodlet", on_new_handle, context));
}

static hl_status open_client(hl_fetcher *fetcher, const hl_properties *settings, hl_fetch_limits limits, hl_error *err)
{
    char fetch_bytes[24];
    char queue_kib[24];
    char queue_messages[24];
    snprintf(fetch_bytes, sizeof fetch_bytes, "%zu", limits.fetch_bytes);
    snprintf(queue_kib, sizeof queue_kib, "%zu", limits.queue_bytes / HL_KIB);
    snprintf(queue_messages, sizeof queue_messages, "%zu", limits.queue_messages);
    const hl_kafka_setting own[] = {
        {"enable.partition.eof", "true", true}, /* Tells of offsets at the end that hold no message. */
        {"auto.offset.reset", "error", true},
        {"enable.auto.commit", "false", true},
        {"enable.auto.offset.store", "false", true},
        {"allow.auto.create.topics", "false", true},
        {"check.crcs", "true"},
        /* A partition whose queue has drained waits this long for a fetch of idle ones to return. */
        {"fetch.wait.max.ms", "100"},
        {"fetch.queue.backoff.ms", "3"},
        {"queued.max.messages.kbytes", queue_kib},
        {"queued.min.messages", queue_messages},
        /* In a consumer, the least that fetch.max.bytes may be, and the first guess at an unpacked batch's size. */
        {"message.max.bytes", limits.fetch_bytes ? fetch_bytes : "1000", true},
        /* Brokers always send at least one batch, however large. */
        {limits.fetch_bytes ? "fetch.max.bytes" : NULL, fetch_bytes},
        {"max.partition.fetch.bytes", fetch_bytes},
        {NULL},
    };
    return hl_kafka_client_new(settings, &(hl_kafka_role){RD_KAFKA_CONSUMER, own, watch_replies, fetcher},
                               &fetcher->client, err);
}

static void start_lane(hl_fetcher *fetcher, hl_lane *lane)
{
    /* It can fail only for a negative partition or offset. */
    HL_ASSERT(!rd_kafka_consume_start_queue(lane->topic, lane->partition->number, lane->fetched, fetcher->inbox));
    lane->is_fetching = true;
}

static void stop_lane(hl_lane *lane)
{
    if (lane->is_fetching)
        rd_kafka_consume_stop(lane->topic, lane->partition->number);
    lane->is_fetching = false;
}

static void end_lane(hl_lane *lane)
{
    stop_lane(lane);
    lane->is_over = true;
}

hl_status hl_fetcher_open(const hl_properties *settings, hl_kafka_partitions *partitions, hl_fetch_limits limits,
                          hl_fetcher **out, hl_error *err)
{
    hl_fetcher *fetcher = *out = hl_new(hl_fetcher);
    fetcher->message_bytes = MESSAGE_OVERHEAD;
    hl_status status = open_client(fetcher, settings, limits, err);
    if (status != HL_OK)
        return status;
    rd_kafka_t *handle = hl_kafka_handle(fetcher->client);
    fetcher->inbox = rd_kafka_queue_new(handle);
    for (size_t i = 0; i < partitions->count; i++) {
        hl_kafka_partition *partition = &partitions->items[i];
        hl_lane lane = {.partition = partition, .fetched = partition->next};
        lane.is_over = partition->next >= partition->stop;
        lane.topic = rd_kafka_topic_new(handle, partition->topic, NULL);
        if (!lane.topic)
            return hl_kafka_fail(fetcher->client, rd_kafka_last_error(), err, "cannot read topic %s", partition->topic);
        if (!lane.is_over)
            start_lane(fetcher, &lane);
        hl_vec_push(&fetcher->lanes, lane);
    }
    return HL_OK;
}

static hl_lane *find_lane(const hl_fetcher *fetcher, const rd_kafka_message_t *message)
{
    for (size_t i = 0; message->rkt && i < fetcher->lanes.count; i++) {
        hl_lane *lane = &fetcher->lanes.items[i];
        if (lane->partition->number == message->partition && lane->topic == message->rkt)
            return lane;
    }
    return NULL;
}

static void note_end(const hl_fetcher *fetcher, hl_lane *lane)
{
    hl_kafka_partition *partition = lane->partition;
    int64_t first;
    int64_t end;
    if (rd_kafka_get_watermark_offsets(hl_kafka_handle(fetcher->client), partition->topic, partition->number, &first,
                                       &end) ||
        end <= partition->end)
        return;
    partition->end = end;
    lane->has_grown = true;
}

/* Transaction markers, aborted messages and compacted ones take offsets too. */
static void skip_empty_offsets(hl_lane *lane)
{
    if (!hl_lane_count(lane))
        lane->partition->next = lane->fetched;
}

static void reach(hl_lane *lane, int64_t offset)
{
    lane->fetched = HL_MAX(lane->fetched, HL_MIN(offset, lane->partition->stop));
    skip_empty_offsets(lane);
    if (lane->fetched >= lane->partition->stop)
        end_lane(lane);
}

static void take_event(hl_lane *lane, const rd_kafka_message_t *event)
{
    if (event->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
        lane->is_at_end = true;
        lane->has_grown = false;
        reach(lane, event->offset);
    } else if (!hl_kafka_is_transient(event->err) && event->err != RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC) {
        /* After a batch that is damaged or cannot be unpacked, librdkafka would go on with the next. */
        lane->trouble = event->err;
        lane->trouble_text = hl_text_copy(rd_kafka_message_errstr(event));
        end_lane(lane);
    }
}

/* Takes `message`. */
static void take_message(hl_fetcher *fetcher, hl_lane *lane, rd_kafka_message_t *message)
{
    bool is_wanted = lane && lane->is_fetching;
    if (is_wanted && !message->err && message->offset >= lane->fetched && message->offset < lane->partition->stop) {
        hl_vec_push(&lane->messages, message);
        lane->is_at_end = false;
        size_t bytes = memory_of(message);
        fetcher->held_bytes += bytes;
        fetcher->received_bytes += bytes;
        lane->turn_bytes += bytes;
        lane->excused_until_us = 0;
        reach(lane, message->offset + 1);
        return;
    }
    if (is_wanted && message->err)
        take_event(lane, message);
    else if (is_wanted)
        reach(lane, message->offset);
    rd_kafka_message_destroy(message);
}

bool hl_fetcher_receive(hl_fetcher *fetcher, int timeout_ms)
{
    /* Given a timeout, librdkafka would wait until the whole array is full. */
    rd_kafka_message_t *messages[RECEIVE_COUNT];
    ssize_t count = rd_kafka_consume_batch_queue(fetcher->inbox, timeout_ms, messages, timeout_ms ? 1 : RECEIVE_COUNT);
    uint64_t bytes_before = fetcher->received_bytes;
    hl_lane *lane = NULL;
    for (ssize_t i = 0; i < count; i++) {
        rd_kafka_message_t *message = messages[i];
        if (!lane || lane->topic != message->rkt || lane->partition->number != message->partition) {
            lane = find_lane(fetcher, message);
            if (lane)
                note_end(fetcher, lane);
        }
        take_message(fetcher, lane, message);
    }
    if (count > 0 && fetcher->received_bytes > bytes_before)
        fetcher->message_bytes = (fetcher->received_bytes - bytes_before) / (size_t)count;
    return count > 0;
}

/* Messages lie end to end in the buffer of their batch, which is freed only with the last of them. */
static bool shares_buffer(const rd_kafka_message_t *message, const rd_kafka_message_t *next)
{
    return (uintptr_t)next->payload - ((uintptr_t)message->payload + message->len) < next->key_len + MAX_HEADER_BYTES;
}

static void release(hl_fetcher *fetcher, hl_lane *lane, size_t count)
{
    fetcher->held_bytes -= lane->pinned_bytes;
    for (; count; count--) {
        rd_kafka_message_t *message = lane->messages.items[lane->first++];
        bool stays = hl_lane_count(lane) && shares_buffer(message, lane->messages.items[lane->first]);
        lane->pinned_bytes = stays ? lane->pinned_bytes + message->len : 0;
        fetcher->held_bytes -= memory_of(message);
        rd_kafka_message_destroy(message);
    }
    fetcher->held_bytes += lane->pinned_bytes;
}

void hl_fetcher_consume(hl_fetcher *fetcher, hl_lane *lane, size_t count)
{
    if (!count)
        return;
    lane->partition->next = lane->messages.items[lane->first + count - 1]->offset + 1;
    lane->partition->taken += count;
    release(fetcher, lane, count);
    skip_empty_offsets(lane);
    size_t left = hl_lane_count(lane);
    if (left <= lane->first) {
        memmove((void *)lane->messages.items, (void *)(lane->messages.items + lane->first), left * sizeof(void *));
        lane->messages.count = left;
        lane->first = 0;
    }
}

void hl_fetcher_set_fetching(hl_fetcher *fetcher, hl_lane *lane, bool is_fetching)
{
    if (lane->is_over || lane->is_fetching == is_fetching)
        return;
    if (is_fetching) {
        start_lane(fetcher, lane);
        return;
    }
    for (size_t queued = rd_kafka_queue_length(fetcher->inbox); queued; queued -= HL_MIN(queued, RECEIVE_COUNT))
        hl_fetcher_receive(fetcher, 0);
    stop_lane(lane);
}

void hl_fetcher_tend(hl_fetcher *fetcher)
{
    rd_kafka_poll(hl_kafka_handle(fetcher->client), 0);
    for (size_t i = 0; i < fetcher->lanes.count; i++)
        note_end(fetcher, &fetcher->lanes.items[i]);
}

size_t hl_fetcher_message_bytes(const hl_fetcher *fetcher)
{
    return HL_MAX(fetcher->message_bytes, MESSAGE_OVERHEAD);
}

hl_fetch_totals hl_fetcher_totals(const hl_fetcher *fetcher)
{
    hl_fetch_totals totals = {fetcher->reply_count, fetcher->reply_bytes, fetcher->received_bytes};
    totals.memory_bytes += rd_kafka_queue_length(fetcher->inbox) * hl_fetcher_message_bytes(fetcher);
    return totals;
}

void hl_fetcher_free(hl_fetcher *fetcher)
{
    if (!fetcher)
        return;
    for (size_t i = 0; i < fetcher->lanes.count; i++) {
        hl_lane *lane = &fetcher->lanes.items[i];
        stop_lane(lane);
        release(fetcher, lane, hl_lane_count(lane));
        hl_vec_free(&lane->messages);
        free(lane->trouble_text);
        rd_kafka_topic_destroy(lane->topic);
    }
    hl_vec_free(&fetcher->lanes);
    if (fetcher->inbox)
        rd_kafka_queue_destroy(fetcher->inbox);
    hl_kafka_client_free(fetcher->client);
    free(fetcher);
}
