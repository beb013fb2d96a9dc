#include "stream/kafka/direct/fetch.h"

#include <poll.h>
#include <strings.h>

#include "base/base64.h"
#include "base/clock.h"
#include "base/log.h"
#include "stream/kafka/cluster.h"
#include "stream/kafka/direct/leader.h"
#include "stream/kafka/settings.h"

#define METADATA_TIMEOUT_MS 2000
#define REPLY_TIMEOUT_US (10 * 1000000)
#define BACKLOG_FOR_TWO_CONNECTIONS 20000

struct hl_direct_fetch {
    hl_fetch_terms terms;
    HL_VEC(hl_leader) leaders;
    struct pollfd *polls; /* By leader. */
    size_t next_leader;   /* To be heard first. */
    bool has_failed;
    hl_error failure;
};

bool hl_direct_fetch_suits(const hl_properties *settings)
{
    /* Heeded here, or of no meaning for a fetch. */
    static const char *const harmless[] = {
        "bootstrap.servers",  "client.id",          "isolation.level",        "auto.offset.reset",
        "enable.auto.commit", "session.timeout.ms", "heartbeat.interval.ms",  "max.poll.interval.ms",
        "request.timeout.ms", "group.id",           "auto.commit.interval.ms"};
    for (size_t i = 0; i < settings->count; i++) {
        const hl_property *setting = &settings->items[i];
        bool is_harmless =
            strcmp(setting->key, "security.protocol") == 0 && strcasecmp(setting->value, "plaintext") == 0;
        for (size_t j = 0; j < HL_COUNT(harmless); j++)
            is_harmless |= strcmp(setting->key, harmless[j]) == 0;
        if (!is_harmless)
            return false;
    }
    return true;
}

/* `text` is in the alphabet for URLs, without padding. */
static bool parse_topic_id(const char *text, hl_led_lane *out)
{
    char *padded = hl_format("%s==", text ? text : "");
    for (char *at = padded; *at; at++)
        if (*at == '-' || *at == '_')
            *at = *at == '-' ? '+' : '/';
    hl_buf id = {0};
    bool is_id = hl_base64_decode(hl_view_of(padded), &id) && id.size == sizeof out->topic_id;
    if (is_id)
        memcpy(out->topic_id, id.data, id.size);
    hl_buf_free(&id);
    free(padded);
    return is_id;
}

static int32_t find_leader_id(const rd_kafka_metadata_t *metadata, const hl_kafka_partition *partition)
{
    for (int i = 0; i < metadata->topic_cnt; i++) {
        const rd_kafka_metadata_topic_t *topic = &metadata->topics[i];
        for (int j = 0; j < topic->partition_cnt && (j || strcmp(topic->topic, partition->topic) == 0); j++)
            if (topic->partitions[j].id == partition->number)
                return topic->partitions[j].leader;
    }
    return -1;
}

static hl_status check_leader(hl_direct_fetch *fetch, const hl_leader *leader)
{
    if (leader->wire.status != HL_OK && !fetch->has_failed) {
        hl_error_add_context(&fetch->failure, "broker %d", (int)leader->id);
        fetch->has_failed = true;
    }
    return leader->wire.status;
}

/* A broker works on one request of a connection at a time. With a second, a lone one prepares a reply while the last is
 * read. */
static size_t connections_per_broker(const rd_kafka_metadata_t *metadata, const hl_lanes *lanes)
{
    size_t backlog = 0;
    for (size_t i = 0; i < lanes->count; i++)
        backlog += HL_MIN(hl_lane_backlog(&lanes->items[i]), BACKLOG_FOR_TWO_CONNECTIONS);
    return metadata->broker_cnt == 1 && backlog >= BACKLOG_FOR_TWO_CONNECTIONS ? 2 : 1;
}

/* `connection` counts among those of the lane's broker. */
static hl_status assign_lane(hl_direct_fetch *fetch, const rd_kafka_metadata_t *metadata, const hl_offsets *topics,
                             hl_lane *lane, size_t connection)
{
    const hl_kafka_partition *partition = lane->partition;
    const hl_topic_offsets *topic = hl_offsets_find(topics, partition->topic);
    hl_led_lane led = {lane};
    if (!topic || !parse_topic_id(topic->id, &led))
        return hl_fail(&fetch->failure, HL_UNSUPPORTED, "topic %s has no id", partition->topic);
    int32_t id = find_leader_id(metadata, partition);
    for (size_t i = 0; i < fetch->leaders.count; i++) {
        if (fetch->leaders.items[i].id == id && connection-- == 0) {
            hl_vec_push(&fetch->leaders.items[i].led, led);
            return HL_OK;
        }
    }
    for (int i = 0; i < metadata->broker_cnt; i++) {
        if (metadata->brokers[i].id != id)
            continue;
        hl_leader leader = {.id = id, .wire.err = &fetch->failure};
        hl_vec_push(&leader.led, led);
        hl_leader_connect(&leader, metadata->brokers[i].host, metadata->brokers[i].port, &fetch->terms);
        hl_vec_push(&fetch->leaders, leader);
        return check_leader(fetch, &leader);
    }
    return hl_fail(&fetch->failure, HL_UNREACHABLE, "partition %d of topic %s has no leader", (int)partition->number,
                   partition->topic);
}

hl_direct_fetch *hl_direct_fetch_open(const hl_properties *settings, hl_kafka_client *cluster, const hl_offsets *topics,
                                      size_t reply_memory, hl_lanes *lanes)
{
    hl_direct_fetch *fetch = hl_new(hl_direct_fetch);
    const char *client_id = hl_properties_get(settings, "client.id");
    fetch->terms = (hl_fetch_terms){lanes, client_id ? client_id : HL_KAFKA_CLIENT_ID,
                                    hl_kafka_reads_committed(settings), reply_memory};
    const rd_kafka_metadata_t *metadata = NULL;
    const char *only = topics->count == 1 ? topics->items[0].name : NULL;
    rd_kafka_resp_err_t code = hl_cluster_get_metadata(cluster, only, METADATA_TIMEOUT_MS, &metadata);
    hl_status status = code ? hl_kafka_fail(cluster, code, &fetch->failure, "cannot find the leaders") : HL_OK;
    size_t connections = code ? 1 : connections_per_broker(metadata, lanes);
    for (size_t i = 0, assigned = 0; status == HL_OK && i < lanes->count; i++)
        if (!lanes->items[i].is_over)
            status = assign_lane(fetch, metadata, topics, &lanes->items[i], assigned++ % connections);
    if (!code)
        rd_kafka_metadata_destroy(metadata);
    fetch->has_failed = status != HL_OK;
    if (status == HL_OK)
        hl_log(HL_LOG_DEBUG, "fetching directly; connections: %zu", fetch->leaders.count);
    fetch->polls = hl_alloc(fetch->leaders.count, sizeof *fetch->polls);
    return fetch;
}

static void ask_the_idle(hl_direct_fetch *fetch)
{
    for (size_t i = 0; i < fetch->leaders.count && !fetch->has_failed; i++) {
        hl_leader *leader = &fetch->leaders.items[i];
        if (!leader->asked.count)
            hl_leader_ask(leader, &fetch->terms);
        check_leader(fetch, leader);
        fetch->polls[i] = (struct pollfd){leader->asked.count ? hl_tcp_socket(leader->wire.tcp) : -1, POLLIN};
    }
}

bool hl_direct_fetch_receive(hl_direct_fetch *fetch, int timeout_ms)
{
    ask_the_idle(fetch);
    if (fetch->has_failed || poll(fetch->polls, fetch->leaders.count, timeout_ms) < 0)
        return false;
    for (size_t i = 0; i < fetch->leaders.count && !fetch->has_failed; i++) {
        size_t index = fetch->next_leader++ % fetch->leaders.count;
        hl_leader *leader = &fetch->leaders.items[index];
        bool has_answered = fetch->polls[index].revents;
        if (has_answered)
            hl_leader_read_reply(leader, &fetch->terms);
        else if (leader->asked.count && hl_monotonic_us() - leader->asked_us > REPLY_TIMEOUT_US)
            hl_wire_fail(&leader->wire, "it does not answer");
        check_leader(fetch, leader);
        if (has_answered) {
            /* The next reply waits in the socket's buffer, which is all the prefetching there is. */
            ask_the_idle(fetch);
            return true;
        }
    }
    return false;
}

const char *hl_direct_fetch_failure(const hl_direct_fetch *fetch)
{
    return fetch->has_failed ? fetch->failure.message : NULL;
}

void hl_direct_fetch_free(hl_direct_fetch *fetch)
{
    if (!fetch)
        return;
    for (size_t i = 0; i < fetch->leaders.count; i++)
        hl_leader_free(&fetch->leaders.items[i]);
    hl_vec_free(&fetch->leaders);
    free(fetch->polls);
    hl_unpacker_free(&fetch->terms.unpacker);
    hl_buf_free(&fetch->terms.request);
    free(fetch);
}
