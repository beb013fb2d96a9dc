/* Kafka as a source. */

#include "stream/source.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/options.h"
#include "stream/kafka/intake.h"
#include "stream/kafka/mirror.h"
#include "stream/kafka/position.h"
#include "stream/kafka/settings.h"
#include "stream/kafka/spark_resume.h"

#define FIRST_LOOK_TIMEOUT_MS 10000
#define LOOK_TIMEOUT_MS 2000
#define TEND_PERIOD_US 100000

typedef struct kafka_source {
    hl_source base;
    const hl_options *options;
    const hl_runtime *runtime;
    hl_properties settings;
    hl_subscription subscription;
    hl_kafka_client *cluster;
    hl_mirror *mirror; /* NULL if there is no group. */
    hl_offsets topics; /* As last seen. */
    hl_kafka_position position;

    hl_intake intake;

    int64_t next_tend_us;
    int64_t next_look_us;
    int64_t waited_us; /* Since the last message. */
    bool is_cut_off;
} kafka_source;

static hl_status place(kafka_source *source, hl_error *err)
{
    hl_intake_drop(&source->intake);
    return hl_kafka_position_place(&source->position, &source->subscription, source->cluster, &source->topics,
                                   hl_kafka_reads_committed(&source->settings), err);
}

static void schedule_look(kafka_source *source)
{
    int64_t period_ms = HL_MIN(HL_MAX(hl_options_number(source->options, "trigger"), 1000), 5000);
    source->next_look_us = hl_monotonic_us() + period_ms * 1000;
}

static bool is_resting(const hl_lane *lane)
{
    return !lane->is_fetching && !lane->is_over;
}

/* A partition's end comes with its fetches, and under a limit a lane may rest for many batches. */
static void look_at_ends(kafka_source *source)
{
    hl_lanes *lanes = &source->intake.fetcher.lanes;
    hl_offsets resting = {0};
    hl_offsets ends = {0};
    for (const hl_lane *lane = lanes->items; lanes->count && lane != lanes->items + lanes->count; lane++)
        if (is_resting(lane))
            hl_topic_set_offset(hl_offsets_topic(&resting, lane->partition->topic), lane->partition->number, 0);
    if (resting.count)
        hl_cluster_glance_at_ends(source->cluster, &resting, hl_kafka_reads_committed(&source->settings), &ends);
    for (size_t i = 0; i < lanes->count; i++) {
        hl_lane *lane = &lanes->items[i];
        int64_t end = hl_topic_offset(hl_offsets_find(&ends, lane->partition->topic), lane->partition->number);
        hl_lane_note_high_watermark(lane, end);
        lane->is_at_end &= end <= lane->fetched;
    }
    hl_offsets_free(&ends);
    hl_offsets_free(&resting);
}

/* Finds added partitions, and topics that have come, gone or been made anew. */
static hl_status look_at_topics(kafka_source *source, bool is_in_trouble, hl_error *err)
{
    hl_offsets topics = {0};
    hl_status status = hl_cluster_find_topics(source->cluster, &source->subscription, LOOK_TIMEOUT_MS, &topics, err);
    if (status == HL_OK && (is_in_trouble || !hl_kafka_position_fits(&source->position, &topics))) {
        hl_offsets older = source->topics;
        source->topics = topics;
        topics = older;
        size_t before = source->position.partitions.count;
        status = place(source, err);
        if (status == HL_OK && source->position.partitions.count > before && !source->subscription.has_end)
            hl_log(HL_LOG_INFO, "now reading %zu partitions", source->position.partitions.count);
    }
    if (status == HL_OK && !source->subscription.has_end)
        look_at_ends(source);
    hl_offsets_free(&topics);
    schedule_look(source);
    source->is_cut_off = status == HL_UNREACHABLE;
    /* The client has warned of it, and keeps trying. */
    return status == HL_UNREACHABLE ? HL_OK : status;
}

/* Trouble waits until the messages before it are consumed. */
static hl_status deal_with_trouble(kafka_source *source, hl_error *err)
{
    for (size_t i = 0; i < source->intake.fetcher.lanes.count; i++) {
        const hl_lane *lane = &source->intake.fetcher.lanes.items[i];
        const hl_kafka_partition *partition = lane->partition;
        if (!lane->trouble || hl_lane_count(lane))
            continue;
        if (lane->trouble != RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET && lane->trouble != RD_KAFKA_RESP_ERR__LOG_TRUNCATION)
            return hl_fail(err, HL_IO, "cannot read topic %s, partition %" PRId32 ", offset %" PRId64 ": %s",
                           partition->topic, partition->number, partition->next, lane->trouble_text);
        /* A new leader has dropped messages that were read, and may since have used their offsets again. */
        hl_status status = HL_OK;
        if (strstr(lane->trouble_text, "truncation"))
            status = hl_kafka_report_loss(&source->subscription, err, "topic %s, partition %" PRId32 ": %s",
                                          partition->topic, partition->number, lane->trouble_text);
        return status == HL_OK ? look_at_topics(source, true, err) : status;
    }
    return HL_OK;
}

static hl_status tend(kafka_source *source, hl_error *err)
{
    int64_t now_us = hl_monotonic_us();
    if (now_us < source->next_tend_us)
        return HL_OK;
    source->next_tend_us = now_us + TEND_PERIOD_US;
    if (source->intake.fetcher.library)
        hl_library_fetch_tend(source->intake.fetcher.library);
    if (source->mirror)
        hl_mirror_step(source->mirror);
    hl_status status = deal_with_trouble(source, err);
    return status == HL_OK && now_us >= source->next_look_us ? look_at_topics(source, false, err) : status;
}

/* A stream waits for Kafka for as long as it takes, but a run that is to exit must do so. */
static hl_status check_patience(kafka_source *source, int64_t waited_us, hl_error *err)
{
    source->waited_us += waited_us;
    int64_t timeout_ms = hl_options_number(source->options, "kafkaConsumer.pollTimeoutMs");
    if (!source->subscription.has_end || source->waited_us / 1000 < timeout_ms)
        return HL_OK;
    for (size_t i = 0; i < source->position.partitions.count; i++) {
        const hl_kafka_partition *partition = &source->position.partitions.items[i];
        if (partition->next < partition->stop)
            return hl_fail(err, HL_UNREACHABLE,
                           "Kafka has sent nothing for %" PRId64 " ms, and topic %s, partition %" PRId32
                           " is at offset %" PRId64 " of %" PRId64,
                           timeout_ms, partition->topic, partition->number, partition->next, partition->stop);
    }
    return HL_OK;
}

static hl_status kafka_peek(hl_source *self, size_t limit, int timeout_ms, hl_messages *out, hl_error *err)
{
    kafka_source *source = (kafka_source *)self;
    int64_t start_us = hl_monotonic_us();
    hl_status status = tend(source, err);
    if (status == HL_OK)
        status = hl_intake_keep_up(&source->intake, err);
    if (status != HL_OK)
        return status;
    hl_round_pick(&source->intake.round, &source->intake.fetcher, limit, timeout_ms);
    const hl_round *round = &source->intake.round;
    *out = (hl_messages){round->values.items, round->values.count, round->have_margins};
    if (!out->count)
        return check_patience(source, hl_monotonic_us() - start_us, err);
    source->waited_us = 0;
    return HL_OK;
}

static void kafka_read_ahead(hl_source *self)
{
    hl_intake *intake = &((kafka_source *)self)->intake;
    hl_round_read_ahead(&intake->round, &intake->fetcher);
}

static bool kafka_stock_up(hl_source *self, size_t limit)
{
    hl_intake *intake = &((kafka_source *)self)->intake;
    return hl_round_stock_up(&intake->round, &intake->fetcher, limit);
}

static hl_origin kafka_origin(const hl_source *self, size_t index)
{
    const kafka_source *source = (const kafka_source *)self;
    const hl_kafka_partition *partition;
    const hl_kafka_message *message =
        hl_round_message(&source->intake.round, &source->intake.fetcher, index, &partition);
    return (hl_origin){partition->topic, partition->number, message->offset, message->timestamp_ms, message->key};
}

static void kafka_consume(hl_source *self, size_t count)
{
    kafka_source *source = (kafka_source *)self;
    hl_round_consume(&source->intake.round, &source->intake.fetcher, count);
}

static const hl_lane *lane_at(const kafka_source *source, size_t index)
{
    return source->intake.fetcher.lanes.count ? &source->intake.fetcher.lanes.items[index] : NULL;
}

/* `lane` may be NULL. */
static uint64_t count_unread(const hl_kafka_partition *partition, const hl_lane *lane)
{
    int64_t unread = HL_MAX(HL_MIN(partition->end, partition->stop) - partition->next, 0);
    return lane && lane->is_at_end ? hl_lane_count(lane) : (uint64_t)unread;
}

static hl_source_state kafka_state(const hl_source *self)
{
    const kafka_source *source = (const kafka_source *)self;
    bool has_end = source->subscription.has_end;
    hl_source_state state = {.has_moved = source->position.is_unsaved,
                             .has_end = has_end,
                             .is_finished = has_end,
                             .is_cut_off = source->is_cut_off,
                             .lost_offsets = source->position.lost_offsets};
    for (size_t i = 0; i < source->position.partitions.count; i++) {
        const hl_kafka_partition *partition = &source->position.partitions.items[i];
        state.lag += count_unread(partition, lane_at(source, i));
        state.has_moved |= partition->next != partition->sealed;
        state.is_finished &= partition->next >= partition->stop;
    }
    return state;
}

static void kafka_save(hl_source *self, hl_properties *extra)
{
    kafka_source *source = (kafka_source *)self;
    hl_kafka_position *position = &source->position;
    hl_kafka_position_record(position);
    hl_checkpoint_encode(&position->checkpoint, extra);
    for (size_t i = 0; i < position->partitions.count; i++) {
        hl_kafka_partition *partition = &position->partitions.items[i];
        source->intake.round.first_lane += partition->taken;
        partition->sealed = partition->next;
        partition->first_sealed_ms = partition->taken ? partition->first_taken_ms : 0;
        partition->taken = 0;
    }
    position->is_unsaved = false;
    position->checkpoint.lost.size = 0;
}

static void kafka_confirm(hl_source *self)
{
    kafka_source *source = (kafka_source *)self;
    hl_kafka_position *position = &source->position;
    for (size_t i = 0; i < position->partitions.count; i++) {
        position->partitions.items[i].saved = position->partitions.items[i].sealed;
        position->partitions.items[i].first_sealed_ms = 0;
    }
    if (source->mirror)
        hl_mirror_show(source->mirror, &position->partitions);
}

static void kafka_list_ranges(const hl_source *self, hl_offset_ranges *out)
{
    const kafka_source *source = (const kafka_source *)self;
    const hl_kafka_partitions *partitions = &source->position.partitions;
    for (size_t i = 0; i < partitions->count; i++) {
        const hl_kafka_partition *each = &partitions->items[i];
        int64_t end = HL_MAX(HL_MIN(each->end, each->stop), each->next);
        const hl_lane *lane = lane_at(source, i);
        hl_offset_range range = {each->topic, each->number, each->next, end, each->saved};
        range.lag = count_unread(each, lane) + (uint64_t)HL_MAX(each->next - each->saved, 0);
        if (each->first_sealed_ms)
            range.oldest_ms = each->first_sealed_ms;
        else if (each->taken)
            range.oldest_ms = each->first_taken_ms;
        else if (lane && hl_lane_count(lane))
            range.oldest_ms = lane->messages.items[lane->first].timestamp_ms;
        hl_vec_push(out, range);
    }
}

static void log_start(const kafka_source *source, bool had_offsets, bool follows_spark)
{
    const hl_offsets *topics = &source->topics;
    size_t count = source->position.partitions.count;
    const char *from = follows_spark                                   ? "Spark's offsets"
                       : had_offsets && !source->subscription.is_reset ? "the table's offsets"
                                                                       : "the starting offsets";
    char *names =
        topics->count == 1 ? hl_format("topic %s", topics->items[0].name) : hl_format("%zu topics", topics->count);
    hl_log(HL_LOG_INFO, "reading %s (%zu partition%s) from %s, %" PRIu64 " behind", names, count, count == 1 ? "" : "s",
           from, kafka_state(&source->base).lag);
    free(names);
    if (had_offsets && source->subscription.is_reset)
        hl_log(HL_LOG_WARNING, "the table's offsets are reset; leave --reset-offsets out of the next run");
}

static hl_status kafka_start(hl_source *self, hl_table *table, const hl_timeline *timeline, hl_error *err)
{
    kafka_source *source = (kafka_source *)self;
    hl_checkpoint *checkpoint = &source->position.checkpoint;
    hl_status status = hl_checkpoint_load(table, timeline, source->subscription.is_reset, checkpoint, err);
    bool follows_spark = false;
    if (status == HL_OK)
        status =
            hl_spark_resume(source->options, &source->subscription, table, timeline, checkpoint, &follows_spark, err);
    source->position.is_unsaved |= follows_spark;
    bool had_offsets = false;
    for (size_t i = 0; i < source->topics.count; i++)
        had_offsets |= hl_offsets_find(&checkpoint->offsets, source->topics.items[i].name) != NULL;
    if (status == HL_OK)
        status = place(source, err);
    if (status != HL_OK)
        return status;
    size_t limit = (size_t)hl_options_number(source->options, "max-offsets-per-trigger");
    hl_intake_cluster cluster = {&source->settings, source->cluster, &source->topics, &source->position.partitions};
    source->intake =
        hl_intake_make(source->runtime, cluster, limit, hl_options_boolean(source->options, "direct-fetch"));
    schedule_look(source);
    log_start(source, had_offsets, follows_spark);
    if (source->mirror && had_offsets && !source->position.is_unsaved)
        hl_mirror_show(source->mirror, &source->position.partitions);
    return HL_OK;
}

static void kafka_destroy(hl_source *self)
{
    kafka_source *source = (kafka_source *)self;
    hl_intake_free(&source->intake);
    hl_mirror_free(source->mirror);
    hl_kafka_client_free(source->cluster);
    hl_kafka_position_free(&source->position);
    hl_offsets_free(&source->topics);
    hl_names_free(&self->topics);
    hl_subscription_free(&source->subscription);
    hl_properties_free(&source->settings);
    free(source);
}

static hl_status check_topics_exist(kafka_source *source, hl_error *err)
{
    const hl_subscription *subscription = &source->subscription;
    const char *brokers = hl_options_get(source->options, "brokers");
    if (subscription->pattern_text && !source->topics.count)
        return hl_fail(err, HL_NOT_FOUND, "no topic at %s matches %s", brokers, subscription->pattern_text);
    for (size_t i = 0; i < subscription->topics.count; i++) {
        const char *name = subscription->topics.items[i];
        if (hl_offsets_find(&source->topics, name))
            continue;
        char *near = hl_cluster_find_near_topic(source->cluster, name);
        hl_error_set(err, HL_NOT_FOUND, "topic %s does not exist at %s%s%s%s", name, brokers,
                     near ? "; did you mean " : "", near ? near : "", near ? "?" : "");
        free(near);
        return HL_NOT_FOUND;
    }
    return HL_OK;
}

static hl_mirror *open_mirror(const kafka_source *source, const char *table_location)
{
    const char *given = hl_options_get(source->options, "group");
    const char *slash = strrchr(table_location, '/');
    char *group = given ? hl_text_copy(given) : hl_format("hoodlet-%s", slash ? slash + 1 : table_location);
    hl_mirror *mirror = *group ? hl_mirror_new(source->cluster, group) : NULL;
    free(group);
    return mirror;
}

hl_status hl_kafka_source_open(const hl_options *options, const hl_runtime *runtime, const char *table_location,
                               hl_source **out, hl_error *err)
{
    static const hl_source_ops ops = {kafka_start,   kafka_peek,       kafka_origin,  kafka_consume,
                                      kafka_state,   kafka_save,       kafka_confirm, kafka_list_ranges,
                                      kafka_destroy, kafka_read_ahead, kafka_stock_up};
    kafka_source *source = hl_new(kafka_source);
    source->base = (hl_source){&ops, .is_kafka = true};
    source->options = options;
    source->runtime = runtime;

    hl_status status = hl_kafka_settings_read(options, &source->settings, err);
    if (status == HL_OK)
        status = hl_subscription_read(options, &source->subscription, err);
    if (status == HL_OK)
        status = hl_cluster_connect(&source->settings, &source->cluster, err);
    if (status == HL_OK)
        status =
            hl_cluster_find_topics(source->cluster, &source->subscription, FIRST_LOOK_TIMEOUT_MS, &source->topics, err);
    if (status == HL_OK)
        status = check_topics_exist(source, err);
    for (size_t i = 0; i < source->topics.count; i++)
        hl_names_add(&source->base.topics, source->topics.items[i].name);
    *out = status == HL_OK ? &source->base : NULL;
    if (status != HL_OK)
        kafka_destroy(&source->base);
    else if (table_location)
        source->mirror = open_mirror(source, table_location);
    return status;
}
