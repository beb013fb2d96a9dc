#include "stream/kafka/position.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/log.h"

/* What the brokers say of every partition. */
typedef struct log_bounds {
    hl_offsets first;
    hl_offsets end;
    hl_offsets readable_end; /* Before any transaction that is still open. */
    hl_offsets at_start_time;
} log_bounds;

typedef struct placement {
    hl_kafka_position *position;
    const hl_subscription *subscription;
    log_bounds bounds;
    bool is_fresh; /* The table holds no offsets that count. */
    hl_kafka_partitions partitions;
} placement;

hl_status hl_kafka_report_loss(const hl_subscription *subscription, hl_error *err, const char *format, ...)
{
    char what[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    if (subscription->fails_on_loss)
        return hl_fail(err, HL_NOT_FOUND,
                       "%s; to go on with what Kafka has, use --fail-on-data-loss false, or once --reset-offsets",
                       what);
    hl_log(HL_LOG_WARNING, "%s; going on with what Kafka has", what);
    return HL_OK;
}

static int64_t offset_in(const hl_offsets *offsets, const hl_kafka_partition *partition)
{
    return hl_topic_offset(hl_offsets_find(offsets, partition->topic), partition->number);
}

static hl_status ask_for_bounds(placement *self, hl_kafka_client *client, const hl_offsets *topics,
                                bool reads_committed, hl_error *err)
{
    log_bounds *bounds = &self->bounds;
    int64_t start = self->subscription->start;
    /* In this order, each is at least the one before, however the log moves meanwhile. */
    hl_status status = hl_cluster_list_offsets(client, topics, HL_OFFSET_EARLIEST, false, &bounds->first, err);
    if (status == HL_OK)
        status = hl_cluster_list_offsets(client, topics, HL_OFFSET_LATEST, reads_committed, &bounds->readable_end, err);
    if (status == HL_OK && start >= 0 && !self->position->is_placed)
        status = hl_cluster_list_offsets(client, topics, start, reads_committed, &bounds->at_start_time, err);
    if (status == HL_OK)
        status = hl_cluster_list_offsets(client, topics, HL_OFFSET_LATEST, false, &bounds->end, err);
    return status;
}

static hl_status check_all_exist(const char *option, const hl_offsets *given, const hl_offsets *topics, hl_error *err)
{
    for (size_t i = 0; i < given->count; i++) {
        const hl_topic_offsets *topic = &given->items[i];
        const hl_topic_offsets *read = hl_offsets_find(topics, topic->name);
        for (int32_t number = 0; number < (int32_t)topic->offsets.count; number++)
            if (hl_topic_offset(topic, number) != HL_OFFSET_NONE && hl_topic_offset(read, number) == HL_OFFSET_NONE)
                return hl_fail(err, HL_BAD_OPTION,
                               "--%s names topic %s, partition %" PRId32 ", which is not among those to read", option,
                               topic->name, number);
    }
    return HL_OK;
}

/* From JSON that the user gave, where -1 and -2 stand for the log's ends. */
static hl_status look_up(const placement *self, const char *option, const hl_offsets *given,
                         const hl_kafka_partition *partition, int64_t *out, hl_error *err)
{
    *out = offset_in(given, partition);
    if (*out == HL_OFFSET_NONE)
        return hl_fail(err, HL_BAD_OPTION,
                       "--%s must name every partition, and lacks topic %s, partition %" PRId32
                       "; -2 stands for the earliest offset and -1 for the latest",
                       option, partition->topic, partition->number);
    if (*out < 0)
        *out = *out == HL_OFFSET_LATEST ? partition->end : offset_in(&self->bounds.first, partition);
    return HL_OK;
}

static hl_status start_as_asked(placement *self, hl_kafka_partition *partition, hl_error *err)
{
    const hl_subscription *subscription = self->subscription;
    self->position->is_unsaved |=
        subscription->is_reset || subscription->starting.count || subscription->start != HL_OFFSET_EARLIEST;
    if (subscription->starting.count)
        return look_up(self, "starting-offsets", &subscription->starting, partition, &partition->next, err);
    if (subscription->start != HL_OFFSET_EARLIEST) {
        int64_t at_time = offset_in(&self->bounds.at_start_time, partition);
        partition->next = at_time >= 0 ? at_time : partition->end;
    }
    return HL_OK;
}

static hl_status check_range(placement *self, hl_kafka_partition *partition, hl_error *err)
{
    int64_t wanted = partition->next;
    int64_t first = offset_in(&self->bounds.first, partition);
    int64_t end = offset_in(&self->bounds.end, partition);
    if (wanted >= first && wanted <= end)
        return HL_OK;
    partition->next = first;
    self->position->is_unsaved = true;
    if (wanted > end)
        return hl_kafka_report_loss(self->subscription, err,
                                    "topic %s, partition %" PRId32 ": offset %" PRId64
                                    " is wanted, but the log ends at %" PRId64 ", so it was cut short or made anew",
                                    partition->topic, partition->number, wanted, end);
    self->position->lost_offsets += (uint64_t)(first - wanted);
    hl_buf_printf(&self->position->checkpoint.lost, "%s,%" PRId32 ":%" PRId64 "-%" PRId64 " ", partition->topic,
                  partition->number, wanted, first - 1);
    return hl_kafka_report_loss(self->subscription, err,
                                "topic %s, partition %" PRId32 ": offset %" PRId64
                                " is wanted, but the earliest is %" PRId64 ", so the %" PRId64 " offsets %" PRId64
                                "-%" PRId64 " are lost",
                                partition->topic, partition->number, wanted, first, first - wanted, wanted, first - 1);
}

static hl_status find_stop(const placement *self, hl_kafka_partition *partition, hl_error *err)
{
    const hl_subscription *subscription = self->subscription;
    if (!subscription->has_end)
        return HL_OK;
    /* The end is fixed at the start: what appears later is for the next run. */
    partition->stop = self->position->is_placed ? partition->next : partition->end;
    if (self->position->is_placed || !subscription->ending.count)
        return HL_OK;
    int64_t asked;
    hl_status status = look_up(self, "ending-offsets", &subscription->ending, partition, &asked, err);
    if (status == HL_OK && asked > partition->end && !subscription->ends_when_caught_up)
        return hl_fail(err, HL_BAD_OPTION,
                       "--ending-offsets has %" PRId64 " for topic %s, partition %" PRId32 ", which ends at %" PRId64
                       "; add --until-caught-up to stop there",
                       asked, partition->topic, partition->number, partition->end);
    partition->stop = HL_MIN(asked, partition->end);
    return status;
}

static const hl_kafka_partition *find_placed(const hl_kafka_position *position, const hl_kafka_partition *partition)
{
    for (size_t i = 0; i < position->partitions.count; i++) {
        const hl_kafka_partition *placed = &position->partitions.items[i];
        if (placed->topic == partition->topic && placed->number == partition->number)
            return placed;
    }
    return NULL;
}

static hl_status place_partition(placement *self, const hl_topic_offsets *stored, int32_t number, bool starts_as_asked,
                                 hl_error *err)
{
    hl_kafka_partition partition = {.topic = stored->name, .number = number, .stop = INT64_MAX};
    partition.end = offset_in(&self->bounds.readable_end, &partition);
    partition.next = hl_topic_offset(stored, number);
    /* A partition that was added to a topic is read from its beginning. */
    if (starts_as_asked || partition.next == HL_OFFSET_NONE)
        partition.next = offset_in(&self->bounds.first, &partition);

    hl_status status = starts_as_asked ? start_as_asked(self, &partition, err) : HL_OK;
    if (status == HL_OK)
        status = check_range(self, &partition, err);
    if (status == HL_OK)
        status = find_stop(self, &partition, err);
    partition.sealed = partition.saved = partition.next;
    const hl_kafka_partition *before = find_placed(self->position, &partition);
    if (before) {
        partition.sealed = before->sealed;
        partition.saved = before->saved;
        partition.first_sealed_ms = before->first_sealed_ms;
        partition.first_taken_ms = before->first_taken_ms;
        partition.stop = HL_MIN(before->stop, self->subscription->has_end ? partition.end : INT64_MAX);
        partition.taken = before->taken;
    }
    hl_vec_push(&self->partitions, partition);
    return status;
}

static bool is_recreated(const hl_topic_offsets *stored, const hl_topic_offsets *present)
{
    return stored->id && present->id && strcmp(stored->id, present->id) != 0;
}

static hl_status place_topic(placement *self, const hl_topic_offsets *present, hl_error *err)
{
    const hl_subscription *subscription = self->subscription;
    hl_topic_offsets *stored = hl_offsets_topic(&self->position->checkpoint.offsets, present->name);
    /* A topic that has come to match a pattern is as new as an added partition. */
    bool is_new_choice = !stored->offsets.count && !subscription->pattern_text;
    bool starts_as_asked = !self->position->is_placed && (self->is_fresh || is_new_choice);

    hl_status status = HL_OK;
    if (is_recreated(stored, present)) {
        if (!starts_as_asked)
            status = hl_kafka_report_loss(subscription, err,
                                          "topic %s was deleted and made anew: the table's offsets are for topic id "
                                          "%s, and its id is now %s",
                                          present->name, stored->id, present->id);
        stored->offsets.count = 0;
        self->position->is_unsaved = true;
    }
    if (present->id)
        hl_topic_set_id(stored, present->id);
    for (int32_t number = 0; status == HL_OK && number < (int32_t)present->offsets.count; number++)
        if (hl_topic_offset(present, number) != HL_OFFSET_NONE)
            status = place_partition(self, stored, number, starts_as_asked, err);
    return status;
}

static hl_status check_none_deleted(const placement *self, const hl_offsets *topics, hl_error *err)
{
    const hl_kafka_partitions *before = &self->position->partitions;
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < before->count; i++) {
        const char *topic = before->items[i].topic;
        if ((i == 0 || before->items[i - 1].topic != topic) && !hl_offsets_find(topics, topic)) {
            status = hl_kafka_report_loss(self->subscription, err, "topic %s was deleted", topic);
            self->position->is_unsaved = true; /* Its last messages may still be waiting for their commit. */
        }
    }
    return status;
}

hl_status hl_kafka_position_place(hl_kafka_position *position, const hl_subscription *subscription,
                                  hl_kafka_client *client, const hl_offsets *topics, bool reads_committed,
                                  hl_error *err)
{
    placement self = {position, subscription};
    self.is_fresh = !position->is_placed && (subscription->is_reset || !position->checkpoint.offsets.count);
    hl_kafka_position_record(position);

    hl_status status = ask_for_bounds(&self, client, topics, reads_committed, err);
    if (status == HL_OK && self.is_fresh)
        status = check_all_exist("starting-offsets", &subscription->starting, topics, err);
    if (status == HL_OK && !position->is_placed)
        status = check_all_exist("ending-offsets", &subscription->ending, topics, err);
    if (status == HL_OK)
        status = check_none_deleted(&self, topics, err);
    for (size_t i = 0; status == HL_OK && i < topics->count; i++)
        status = place_topic(&self, &topics->items[i], err);

    if (status == HL_OK) {
        hl_vec_free(&position->partitions);
        position->partitions = self.partitions;
        position->is_placed = true;
        if (!position->checkpoint.main_topic)
            position->checkpoint.main_topic = hl_text_copy(topics->items[0].name);
        hl_kafka_position_record(position);
    } else {
        hl_vec_free(&self.partitions);
    }
    hl_offsets_free(&self.bounds.first);
    hl_offsets_free(&self.bounds.end);
    hl_offsets_free(&self.bounds.readable_end);
    hl_offsets_free(&self.bounds.at_start_time);
    return status;
}

bool hl_kafka_position_fits(const hl_kafka_position *position, const hl_offsets *topics)
{
    size_t count = 0;
    for (size_t i = 0; i < topics->count; i++) {
        const hl_topic_offsets *present = &topics->items[i];
        const hl_topic_offsets *stored = hl_offsets_find(&position->checkpoint.offsets, present->name);
        if (!stored || is_recreated(stored, present))
            return false;
        for (size_t number = 0; number < present->offsets.count; number++)
            count += present->offsets.items[number] != HL_OFFSET_NONE;
    }
    return count == position->partitions.count;
}

void hl_kafka_position_record(hl_kafka_position *position)
{
    for (size_t i = 0; i < position->partitions.count; i++) {
        const hl_kafka_partition *partition = &position->partitions.items[i];
        hl_topic_set_offset(hl_offsets_topic(&position->checkpoint.offsets, partition->topic), partition->number,
                            partition->next);
    }
}

void hl_kafka_position_free(hl_kafka_position *position)
{
    hl_checkpoint_free(&position->checkpoint);
    hl_vec_free(&position->partitions);
}
