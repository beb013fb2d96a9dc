#include "stream/kafka/library_fetch.h"

#include <stdio.h>

#include "base/text.h"

#define RECEIVE_COUNT 512
#define FETCH_API_KEY 1
/* What librdkafka and the lane allocate beside each message's bytes. */
#define MESSAGE_OVERHEAD 464
#define MAX_HEADER_BYTES 1024

/* What librdkafka knows of a lane. */
typedef struct tap {
    rd_kafka_topic_t *topic;
    bool is_started;
    bool has_answered;
} tap;

struct hl_library_fetch {
    hl_lanes *lanes;
    tap *taps; /* By lane. */
    hl_kafka_client *client;
    rd_kafka_queue_t *inbox;
    uint64_t received_bytes;
    _Atomic uint64_t reply_count; /* These two are counted on librdkafka's threads. */
    _Atomic uint64_t reply_bytes;
};

static rd_kafka_resp_err_t count_reply(rd_kafka_t *handle, int socket, const char *broker_name, int32_t broker_id,
                                       int16_t api_key, int16_t api_version, int32_t correlation_id, size_t size,
                                       int64_t round_trip_us, rd_kafka_resp_err_t code, void *context)
{
    (void)handle, (void)socket, (void)broker_name, (void)broker_id;
    (void)api_version, (void)correlation_id, (void)round_trip_us;
    hl_library_fetch *fetch = context;
    if (api_key == FETCH_API_KEY && !code) {
        fetch->reply_bytes += size;
        fetch->reply_count++;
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

static hl_status open_client(hl_library_fetch *fetch, const hl_properties *settings, hl_fetch_limits limits,
                             hl_error *err)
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
    return hl_kafka_client_new(settings, &(hl_kafka_role){RD_KAFKA_CONSUMER, own, watch_replies, fetch}, &fetch->client,
                               err);
}

static tap *tap_of(const hl_library_fetch *fetch, const hl_lane *lane)
{
    return &fetch->taps[lane - fetch->lanes->items];
}

/* A seek makes librdkafka ask the leader whether its log still holds that epoch up to this offset. */
static void have_epoch_checked(const hl_library_fetch *fetch, const hl_lane *lane)
{
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_t *place =
        rd_kafka_topic_partition_list_add(list, lane->partition->topic, lane->partition->number);
    place->offset = lane->fetched;
    rd_kafka_topic_partition_set_leader_epoch(place, lane->epoch);
    rd_kafka_error_destroy(rd_kafka_seek_partitions(hl_kafka_handle(fetch->client), list, 0));
    rd_kafka_topic_partition_list_destroy(list);
}

/* Starts or stops librdkafka, as the lane says. */
static void follow_lane(const hl_library_fetch *fetch, const hl_lane *lane)
{
    tap *own = tap_of(fetch, lane);
    if (own->is_started == lane->is_fetching)
        return;
    own->is_started = lane->is_fetching;
    if (!lane->is_fetching) {
        rd_kafka_consume_stop(own->topic, lane->partition->number);
        return;
    }
    /* It can fail only for a negative partition or offset. */
    HL_ASSERT(!rd_kafka_consume_start_queue(own->topic, lane->partition->number, lane->fetched, fetch->inbox));
    if (lane->epoch >= 0)
        have_epoch_checked(fetch, lane);
}

hl_status hl_library_fetch_open(const hl_properties *settings, hl_lanes *lanes, hl_fetch_limits limits,
                                hl_library_fetch **out, hl_error *err)
{
    hl_library_fetch *fetch = *out = hl_new(hl_library_fetch);
    fetch->lanes = lanes;
    fetch->taps = hl_alloc(lanes->count, sizeof *fetch->taps);
    hl_status status = open_client(fetch, settings, limits, err);
    if (status != HL_OK)
        return status;
    rd_kafka_t *handle = hl_kafka_handle(fetch->client);
    fetch->inbox = rd_kafka_queue_new(handle);
    for (size_t i = 0; i < lanes->count; i++) {
        const char *name = lanes->items[i].partition->topic;
        fetch->taps[i].topic = rd_kafka_topic_new(handle, name, NULL);
        if (!fetch->taps[i].topic)
            return hl_kafka_fail(fetch->client, rd_kafka_last_error(), err, "cannot read topic %s", name);
        follow_lane(fetch, &lanes->items[i]);
    }
    return HL_OK;
}

static bool is_for(const hl_library_fetch *fetch, const hl_lane *lane, const rd_kafka_message_t *message)
{
    return lane->partition->number == message->partition && tap_of(fetch, lane)->topic == message->rkt;
}

static hl_lane *find_lane(const hl_library_fetch *fetch, const rd_kafka_message_t *message)
{
    for (size_t i = 0; i < fetch->lanes->count; i++)
        if (is_for(fetch, &fetch->lanes->items[i], message))
            return &fetch->lanes->items[i];
    return NULL;
}

static void note_end(const hl_library_fetch *fetch, hl_lane *lane)
{
    int64_t first;
    int64_t end;
    if (!rd_kafka_get_watermark_offsets(hl_kafka_handle(fetch->client), lane->partition->topic, lane->partition->number,
                                        &first, &end))
        hl_lane_note_high_watermark(lane, end);
}

/* From its first answer on, librdkafka keeps the epoch itself. */
static void note_answer(const hl_library_fetch *fetch, hl_lane *lane)
{
    tap_of(fetch, lane)->has_answered = true;
    lane->epoch = -1;
}

static void take_event(const hl_library_fetch *fetch, hl_lane *lane, const rd_kafka_message_t *event)
{
    if (event->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
        note_answer(fetch, lane);
        hl_lane_reach_end(lane, event->offset);
    } else if (!hl_kafka_is_transient(event->err) && event->err != RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC) {
        /* After a batch that is damaged or cannot be unpacked, librdkafka would go on with the next. */
        lane->trouble = event->err;
        lane->trouble_text = hl_text_copy(rd_kafka_message_errstr(event));
        lane->is_over = true;
        lane->is_fetching = false;
    }
}

static bool shares_buffer(const hl_kafka_message *message, const hl_kafka_message *next)
{
    uintptr_t end = (uintptr_t)message->value.data + message->value.size;
    return (uintptr_t)next->value.data - end < next->key.size + MAX_HEADER_BYTES;
}

static void keep_message(hl_library_fetch *fetch, hl_lane *lane, rd_kafka_message_t *lent)
{
    const size_t overhead = MESSAGE_OVERHEAD - sizeof(hl_kafka_message);
    size_t bytes = lent->len + lent->key_len + overhead;
    fetch->received_bytes += bytes + sizeof(hl_kafka_message);
    hl_kafka_message message = {hl_view_at(lent->payload, lent->len), hl_view_at(lent->key, lent->key_len),
                                lent->offset, rd_kafka_message_timestamp(lent, NULL)};
    bool is_shared = lane->library_messages && shares_buffer(&lane->messages.items[lane->messages.count - 1], &message);
    hl_lane_reserve(lane, 1);
    lane->messages.items[lane->messages.count] = message;
    hl_lanes_add(fetch->lanes, lane, 1);
    hl_lanes_hold(fetch->lanes, lane, lent, bytes, true);
    if (is_shared) {
        hl_lane_hold *newest = &lane->holds.items[lane->holds.count - 1];
        newest->bytes += newest[-1].bytes - (uint32_t)overhead;
        newest[-1].bytes = (uint32_t)overhead;
    }
    note_answer(fetch, lane);
    hl_lane_reach(lane, message.offset + 1);
}

/* Takes `message`. */
static void take_message(hl_library_fetch *fetch, hl_lane *lane, rd_kafka_message_t *message)
{
    bool is_wanted = lane && lane->is_fetching;
    if (is_wanted && !message->err && message->offset >= lane->fetched && message->offset < lane->partition->stop) {
        keep_message(fetch, lane, message);
    } else {
        if (is_wanted && message->err)
            take_event(fetch, lane, message);
        else if (is_wanted)
            hl_lane_reach(lane, message->offset);
        rd_kafka_message_destroy(message);
    }
    if (is_wanted && lane->is_over)
        follow_lane(fetch, lane);
}

bool hl_library_fetch_receive(hl_library_fetch *fetch, int timeout_ms)
{
    /* Given a timeout, librdkafka would wait until the whole array is full. */
    rd_kafka_message_t *messages[RECEIVE_COUNT];
    ssize_t count = rd_kafka_consume_batch_queue(fetch->inbox, timeout_ms, messages, timeout_ms ? 1 : RECEIVE_COUNT);
    uint64_t bytes_before = fetch->received_bytes;
    hl_lane *lane = NULL;
    for (ssize_t i = 0; i < count; i++) {
        if (!lane || !is_for(fetch, lane, messages[i])) {
            lane = find_lane(fetch, messages[i]);
            if (lane)
                note_end(fetch, lane);
        }
        take_message(fetch, lane, messages[i]);
    }
    if (count > 0 && fetch->received_bytes > bytes_before)
        fetch->lanes->message_bytes = HL_MAX((fetch->received_bytes - bytes_before) / (size_t)count, MESSAGE_OVERHEAD);
    return count > 0;
}

void hl_library_fetch_set_fetching(hl_library_fetch *fetch, hl_lane *lane, bool is_fetching)
{
    size_t queued = is_fetching ? 0 : rd_kafka_queue_length(fetch->inbox);
    for (; queued; queued -= HL_MIN(queued, RECEIVE_COUNT))
        hl_library_fetch_receive(fetch, 0);
    lane->is_fetching = is_fetching;
    follow_lane(fetch, lane);
}

void hl_library_fetch_tend(hl_library_fetch *fetch)
{
    rd_kafka_poll(hl_kafka_handle(fetch->client), 0);
    for (size_t i = 0; i < fetch->lanes->count; i++)
        note_end(fetch, &fetch->lanes->items[i]);
}

bool hl_library_fetch_is_calm(const hl_library_fetch *fetch)
{
    for (size_t i = 0; i < fetch->lanes->count; i++) {
        const hl_lane *lane = &fetch->lanes->items[i];
        if (lane->trouble || !(lane->is_over || fetch->taps[i].has_answered))
            return false;
    }
    return true;
}

hl_fetch_totals hl_library_fetch_totals(const hl_library_fetch *fetch)
{
    hl_fetch_totals totals = {fetch->reply_count, fetch->reply_bytes, fetch->received_bytes};
    totals.memory_bytes += rd_kafka_queue_length(fetch->inbox) * fetch->lanes->message_bytes;
    return totals;
}

void hl_library_fetch_free(hl_library_fetch *fetch)
{
    if (!fetch)
        return;
    size_t count = fetch->lanes->count;
    for (size_t i = 0; i < count; i++) {
        fetch->lanes->items[i].is_fetching = false;
        follow_lane(fetch, &fetch->lanes->items[i]);
    }
    hl_lanes_free(fetch->lanes);
    for (size_t i = 0; i < count && fetch->taps[i].topic; i++)
        rd_kafka_topic_destroy(fetch->taps[i].topic);
    free(fetch->taps);
    if (fetch->inbox)
        rd_kafka_queue_destroy(fetch->inbox);
    hl_kafka_client_free(fetch->client);
    free(fetch);
}
