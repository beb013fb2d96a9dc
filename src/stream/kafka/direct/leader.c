#include "stream/kafka/direct/leader.h"

#include <stdio.h>

#include "base/clock.h"

#define SMALLEST_FETCH (4 * HL_KIB)
#define LARGEST_FETCH (3 * HL_MIB) /* With less, a busy stream waits for round trips. */
#define SMALLEST_READ (32 * HL_KIB)
#define LARGEST_READ (128 * HL_KIB)
#define MAX_BATCH_MEMORY (32 * HL_MIB)

enum {
    API_FETCH = 1,
    API_VERSIONS = 18,
    /* Of Kafka 3.1. It names topics by id, so a recreated one is not taken for the old. */
    FETCH_VERSION = 13,
    CONNECT_TIMEOUT_MS = 1000,
    WAIT_MS = 100,
    /* While a lane with a backlog rests: when it is taken up again, it must wait for the idle ones' reply. */
    SHORT_WAIT_MS = 5,
};

#define NONE UINT32_MAX

static void check_version(hl_wire *wire, hl_fetch_terms *terms)
{
    hl_wire_begin_request(wire, API_VERSIONS, 0, false, terms->client_id, &terms->request);
    hl_wire_send(wire, &terms->request);
    hl_wire_begin_reply(wire, false);
    bool is_known = false;
    int64_t code = hl_wire_integer(wire, 2);
    for (int64_t count = hl_wire_integer(wire, 4); count > 0 && wire->status == HL_OK; count--) {
        int64_t api = hl_wire_integer(wire, 2);
        int64_t oldest = hl_wire_integer(wire, 2);
        int64_t newest = hl_wire_integer(wire, 2);
        is_known |= api == API_FETCH && oldest <= FETCH_VERSION && newest >= FETCH_VERSION;
    }
    hl_wire_end_reply(wire);
    if (code || !is_known)
        hl_wire_fail(wire, "it lacks version %d of Fetch", FETCH_VERSION);
}

void hl_leader_connect(hl_leader *leader, const char *host, int port, hl_fetch_terms *terms)
{
    hl_wire *wire = &leader->wire;
    char service[16];
    snprintf(service, sizeof service, "%d", port);
    leader->fetch_bytes = HL_MAX(HL_MIN(terms->reply_memory / 2, LARGEST_FETCH), SMALLEST_FETCH);
    wire->status = hl_tcp_connect(host, service, (hl_tcp_patience){CONNECT_TIMEOUT_MS}, &wire->tcp, wire->err);
    if (wire->status == HL_OK)
        check_version(wire, terms);
}

static const hl_led_lane *asked_at(const hl_leader *leader, size_t index)
{
    return &leader->led.items[leader->asked.items[index]];
}

static bool starts_topic(const hl_leader *leader, size_t index)
{
    return !index ||
           asked_at(leader, index)->lane->partition->topic != asked_at(leader, index - 1)->lane->partition->topic;
}

/* Returns where the topic's lanes end. */
static size_t put_topic(const hl_leader *leader, size_t start, hl_buf *out)
{
    size_t end = start + 1;
    while (end < leader->asked.count && !starts_topic(leader, end))
        end++;
    hl_buf_append(out, asked_at(leader, start)->topic_id, sizeof leader->led.items->topic_id);
    hl_wire_put_varint(out, (uint32_t)(end - start + 1));
    for (size_t i = start; i < end; i++) {
        const hl_lane *lane = asked_at(leader, i)->lane;
        hl_buf_append_be32(out, (uint32_t)lane->partition->number);
        hl_buf_append_be32(out, NONE); /* The leader's present epoch. */
        hl_buf_append_be64(out, (uint64_t)lane->fetched);
        hl_buf_append_be32(out, (uint32_t)lane->epoch);
        hl_buf_append_be64(out, UINT64_MAX); /* The log's start, which only replicas give. */
        hl_buf_append_be32(out, (uint32_t)leader->fetch_bytes);
        hl_wire_put_varint(out, 0);
    }
    hl_wire_put_varint(out, 0);
    return end;
}

void hl_leader_ask(hl_leader *leader, hl_fetch_terms *terms)
{
    uint32_t wait_ms = WAIT_MS;
    uint32_t topics = 0;
    for (size_t i = 0; i < leader->led.count; i++) {
        size_t place = (leader->first_led + i) % leader->led.count;
        const hl_lane *lane = leader->led.items[place].lane;
        if (lane->is_fetching) {
            hl_vec_push(&leader->asked, place);
            topics += starts_topic(leader, leader->asked.count - 1);
        } else if (hl_lane_backlog(lane)) {
            wait_ms = SHORT_WAIT_MS;
        }
    }
    if (!leader->asked.count)
        return;
    hl_buf *out = &terms->request;
    hl_wire_begin_request(&leader->wire, API_FETCH, FETCH_VERSION, true, terms->client_id, out);
    hl_buf_append_be32(out, NONE); /* Not a replica. */
    hl_buf_append_be32(out, wait_ms);
    hl_buf_append_be32(out, 1); /* The fewest bytes to wait for. */
    hl_buf_append_be32(out, (uint32_t)leader->fetch_bytes);
    hl_buf_append_byte(out, terms->reads_committed);
    hl_buf_append_be32(out, 0);    /* No session, */
    hl_buf_append_be32(out, NONE); /* and none is wanted. */
    hl_wire_put_varint(out, topics + 1);
    for (size_t start = 0; start < leader->asked.count;)
        start = put_topic(leader, start, out);
    hl_wire_put_varint(out, 1); /* No topics to forget, */
    hl_wire_put_varint(out, 1); /* no rack, */
    hl_wire_put_varint(out, 0); /* and no tags. */
    hl_wire_send(&leader->wire, out);
    leader->asked_us = hl_monotonic_us();
}

typedef struct reply {
    hl_leader *leader;
    hl_fetch_terms *terms;
    size_t memory_end; /* Of the lanes' held bytes. */
    size_t next_asked;
    size_t used_bytes; /* Of batches that were read. */
    size_t messages;
    bool is_cut;
} reply;

/* A partition's bytes in a reply, of which `size` have been read. */
typedef struct record_set {
    char *data;
    size_t size;
    size_t total;
} record_set;

static bool read_up_to(hl_wire *wire, record_set *set, size_t end)
{
    if (end > set->total)
        return false;
    if (end > set->size) {
        size_t more = HL_MIN(HL_MAX(end + HL_BATCH_PREFIX_BYTES - set->size, SMALLEST_READ), set->total - set->size);
        hl_wire_read(wire, set->data + set->size, more);
        set->size += more;
    }
    return wire->status == HL_OK;
}

static bool receive_batch(hl_wire *wire, record_set *set, size_t start, hl_batch_reader *batch)
{
    for (size_t size = 0; size < batch->bytes.size;) {
        size = HL_MIN(size + LARGEST_READ, batch->bytes.size);
        if (!read_up_to(wire, set, start + size))
            return false;
        hl_batch_reader_advance(batch, size);
    }
    return true;
}

/* The last batch may be cut off by the size limit, and is never copied. */
static void read_batches(reply *self, hl_lane *lane, size_t total)
{
    hl_wire *wire = &self->leader->wire;
    hl_lanes *lanes = self->terms->lanes;
    record_set set = {hl_realloc(NULL, total + HL_BATCH_MARGIN, 1), .total = total};
    bool is_borrowed = false;
    for (size_t start = 0; !lane->is_over && read_up_to(wire, &set, start + HL_BATCH_PREFIX_BYTES);) {
        hl_batch_reader batch = {hl_view_at(set.data + start, hl_record_batch_size(set.data + start)), lane,
                                 MAX_BATCH_MEMORY};
        self->is_cut = self->used_bytes && lanes->held_bytes + (is_borrowed ? start : 0) >= self->memory_end;
        if (self->is_cut || start + batch.bytes.size > total)
            break;
        /* Growing batch by batch would copy the messages again and again. */
        if (!start)
            hl_lane_reserve(lane, total / lanes->message_bytes * 4 / 3);
        if (!receive_batch(wire, &set, start, &batch))
            break;
        size_t before = lane->messages.count;
        wire->status = hl_batch_reader_finish(&batch, &self->terms->unpacker, lanes, &is_borrowed, wire->err);
        self->messages += lane->messages.count - before;
        self->used_bytes += batch.bytes.size;
        start += batch.bytes.size;
    }
    if (is_borrowed)
        hl_lanes_hold(lanes, lane, set.data, set.size, false);
    else
        free(set.data);
    hl_wire_read(wire, NULL, total - set.size);
}

/* Brokers mostly answer in the order of the request. */
static const size_t *find_asked(reply *self, const char *topic_id, int64_t number)
{
    const hl_leader *leader = self->leader;
    for (size_t i = 0; i < leader->asked.count; i++) {
        size_t index = self->next_asked++ % leader->asked.count;
        const hl_led_lane *led = asked_at(leader, index);
        if (led->lane->partition->number == number && memcmp(led->topic_id, topic_id, sizeof led->topic_id) == 0)
            return &leader->asked.items[index];
    }
    return NULL;
}

static void read_partition(reply *self, const char *topic_id)
{
    hl_leader *leader = self->leader;
    hl_wire *wire = &leader->wire;
    const size_t *place = find_asked(self, topic_id, hl_wire_integer(wire, 4));
    int64_t code = hl_wire_integer(wire, 2);
    int64_t high_watermark = hl_wire_integer(wire, 8);
    int64_t last_stable = hl_wire_integer(wire, 8);
    hl_wire_integer(wire, 8); /* The log's start. */
    if (code)
        hl_wire_fail(wire, "%s", rd_kafka_err2str((rd_kafka_resp_err_t)code));
    if (hl_wire_length(wire))
        hl_wire_fail(wire, "a transaction was aborted");
    if (hl_wire_integer(wire, 4) != -1)
        hl_wire_fail(wire, "it prefers another replica");
    size_t size = hl_wire_length(wire);
    if (!place)
        hl_wire_fail(wire, "it answers for another partition");
    if (!place || wire->status != HL_OK)
        return;

    hl_lane *lane = leader->led.items[*place].lane;
    int64_t fetched = lane->fetched;
    if (size && !self->is_cut)
        read_batches(self, lane, size);
    else
        hl_wire_read(wire, NULL, size);
    if (hl_wire_skip_tags(wire))
        hl_wire_fail(wire, "its log no longer holds what was read");
    if (wire->status != HL_OK)
        return;
    hl_lane_note_high_watermark(lane, high_watermark);
    if (lane->fetched > fetched)
        leader->first_led = *place + 1;
    else if (!size && fetched >= (self->terms->reads_committed ? last_stable : high_watermark))
        hl_lane_reach_end(lane, fetched);
}

/* Compressed or tiny messages take many times their bytes on the wire. */
static void fit_fetch_size(const reply *self, size_t memory)
{
    hl_leader *leader = self->leader;
    if (self->is_cut)
        leader->fetch_bytes = HL_MAX(HL_MIN(self->used_bytes, leader->fetch_bytes), SMALLEST_FETCH);
    else if (memory && memory < self->terms->reply_memory / 2)
        leader->fetch_bytes =
            HL_MIN(HL_MIN(2 * leader->fetch_bytes, LARGEST_FETCH), HL_MAX(self->terms->reply_memory, SMALLEST_FETCH));
}

void hl_leader_read_reply(hl_leader *leader, hl_fetch_terms *terms)
{
    hl_wire *wire = &leader->wire;
    size_t held_bytes = terms->lanes->held_bytes;
    reply self = {leader, terms, .memory_end = held_bytes + terms->reply_memory};
    hl_wire_begin_reply(wire, true);
    hl_wire_integer(wire, 4); /* A broker enforces its quota itself, by answering the next request late. */
    int64_t code = hl_wire_integer(wire, 2);
    if (code)
        hl_wire_fail(wire, "%s", rd_kafka_err2str((rd_kafka_resp_err_t)code));
    hl_wire_integer(wire, 4); /* The session. */
    for (size_t topics = hl_wire_length(wire); topics && wire->status == HL_OK; topics--) {
        char id[sizeof leader->led.items->topic_id] = {0};
        hl_wire_read(wire, id, sizeof id);
        for (size_t partitions = hl_wire_length(wire); partitions && wire->status == HL_OK; partitions--)
            read_partition(&self, id);
        hl_wire_skip_tags(wire);
    }
    hl_wire_skip_tags(wire);
    hl_wire_end_reply(wire);
    leader->asked.count = 0;
    size_t memory = terms->lanes->held_bytes - held_bytes;
    if (self.messages)
        terms->lanes->message_bytes = memory / self.messages;
    fit_fetch_size(&self, memory);
}

void hl_leader_free(hl_leader *leader)
{
    hl_tcp_close(leader->wire.tcp);
    hl_vec_free(&leader->led);
    hl_vec_free(&leader->asked);
}
