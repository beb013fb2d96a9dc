#include "stream/kafka/spark_resume.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/options.h"
#include "stream/spark_folder.h"
#include "table/commit.h"
#include "write/position.h"

#define OTHER_WAY "give the job's own folder, or say once where to go on, with --reset-offsets and --starting-offsets"

typedef struct resumption {
    const hl_subscription *subscription;
    const hl_checkpoint *stored;
    bool lacks_commits;
    hl_spark_folder folder;
    int64_t done_batch; /* The last whose rows are in the table; -1 if none. */
    hl_offsets next;
} resumption;

/* Whether rows were written without offsets, as `foreachBatch` does, since a stream last committed its own. */
static hl_status find_foreign_rows(hl_table *table, const hl_timeline *timeline, bool *out, hl_error *err)
{
    hl_status status = HL_OK;
    bool is_stream = false;
    *out = false;
    for (size_t i = table ? timeline->count : 0; status == HL_OK && !is_stream && !*out && i-- > 0;) {
        if (!hl_instant_is_completed_write(&timeline->items[i]))
            continue;
        json_t *commit = NULL;
        status = hl_instant_read(table, &timeline->items[i], HL_STATE_COMPLETED, &commit, err);
        is_stream = hl_commit_extra(commit, HL_MESSAGES_READ_KEY) != NULL;
        *out = status == HL_OK && !hl_commit_is_service(commit) && !hl_commit_has_offsets(commit);
        json_decref(commit);
    }
    return status;
}

/* {"WRITER":"BATCH"}; Hudi 0.12 has {"BATCH":"APPLICATION-QUERY"}. */
static hl_status parse_batch_id(const char *note, int64_t *out, hl_error *err)
{
    json_t *writers = json_loads(note, 0, NULL);
    void *only = json_object_size(writers) == 1 ? json_object_iter(writers) : NULL;
    const char *value = only ? json_string_value(json_object_iter_value(only)) : NULL;
    bool is_valid = value && (hl_parse_int64(hl_view_of(value), out) ||
                              hl_parse_int64(hl_view_of(json_object_iter_key(only)), out));
    json_decref(writers);
    return is_valid && *out >= 0
               ? HL_OK
               : hl_fail(err, HL_BAD_OPTION, "the table's %s, '%.200s', is not one job's batch id; %s",
                         HL_SPARK_SINK_KEY, note, OTHER_WAY);
}

static hl_status choose_by_batch_id(resumption *self, hl_error *err)
{
    int64_t last = self->folder.last_batch;
    int64_t written;
    hl_status status = parse_batch_id(self->stored->spark_batch, &written, err);
    if (status != HL_OK)
        return status;
    if (written > last || written < last - 1)
        return hl_fail(err, HL_BAD_OPTION,
                       "it is at batch %" PRId64 " and the table at batch %" PRId64
                       ", so it belongs to another table%s; " OTHER_WAY,
                       last, written,
                       written > last ? ", or was deleted and made anew" : ", or those between made no commit");
    self->done_batch = self->folder.is_last_committed ? last : written;
    if (self->done_batch > written)
        hl_log(HL_LOG_WARNING, "Spark finished batch %" PRId64 " without a commit to this table", last);
    return HL_OK;
}

static hl_status choose_by_folder(resumption *self, hl_error *err)
{
    const hl_spark_folder *folder = &self->folder;
    self->done_batch = folder->last_batch - !folder->is_last_committed;
    if (self->lacks_commits && self->done_batch >= 0)
        return hl_fail(err, HL_BAD_OPTION,
                       "it has finished batch %" PRId64 " and this table has no commit, so it belongs to another "
                       "table; leave it out, and say where to start with --starting-offsets",
                       self->done_batch);
    if (!folder->is_last_committed && !self->lacks_commits)
        hl_log(HL_LOG_WARNING,
               "Spark did not finish batch %" PRId64 ", and the table does not say whether it holds it. It is read "
               "again, as Spark would, which may repeat rows unless they are upserted",
               folder->last_batch);
    return HL_OK;
}

static hl_status check_topics(const resumption *self, hl_error *err)
{
    for (size_t i = 0; i < self->next.count; i++)
        if (!hl_subscription_matches(self->subscription, self->next.items[i].name))
            return hl_fail(err, HL_BAD_OPTION, "it belongs to a job on the topic %s, which this run does not read; %s",
                           self->next.items[i].name, OTHER_WAY);
    return HL_OK;
}

/* Whether the folder is further than the table's offsets in no partition, and so tells of an earlier turn. */
static bool is_outrun(const resumption *self)
{
    bool is_behind = false;
    for (size_t i = 0; i < self->next.count; i++) {
        const hl_topic_offsets *topic = &self->next.items[i];
        const hl_topic_offsets *stored = hl_offsets_find(&self->stored->offsets, topic->name);
        for (int32_t number = 0; number < (int32_t)topic->offsets.count; number++) {
            if (hl_topic_offset(topic, number) > hl_topic_offset(stored, number))
                return false;
            is_behind |= hl_topic_offset(topic, number) < hl_topic_offset(stored, number);
        }
    }
    return is_behind;
}

static hl_status find_offsets(resumption *self, hl_error *err)
{
    /* The topics come first, as the plainest sign of a wrong folder. */
    hl_status status = hl_spark_folder_offsets(&self->folder, self->folder.last_batch, &self->next, err);
    if (status == HL_OK)
        status = check_topics(self, err);
    if (status == HL_OK)
        status = self->stored->spark_batch ? choose_by_batch_id(self, err) : choose_by_folder(self, err);
    if (status == HL_OK && self->done_batch != self->folder.last_batch) {
        hl_offsets_free(&self->next);
        status = hl_spark_folder_offsets(&self->folder, self->done_batch, &self->next, err);
    }
    if (status == HL_OK && self->stored->spark_batch && is_outrun(self))
        return hl_fail(err, HL_BAD_OPTION, "its offsets are before those that the table held already; " OTHER_WAY);
    return status;
}

static void lay_over(const hl_offsets *next, hl_offsets *stored)
{
    for (size_t i = 0; i < next->count; i++) {
        const hl_topic_offsets *from = &next->items[i];
        hl_topic_offsets *to = hl_offsets_topic(stored, from->name);
        /* Spark does not record it. */
        hl_topic_set_id(to, NULL);
        for (int32_t number = 0; number < (int32_t)from->offsets.count; number++)
            if (hl_topic_offset(from, number) != HL_OFFSET_NONE)
                hl_topic_set_offset(to, number, hl_topic_offset(from, number));
    }
}

/* A job's pasted options may name a folder that was never made, or one out of reach, of which a new table has no need.
 */
static bool may_do_without(const resumption *self, hl_status status, const hl_error *err)
{
    if (status == HL_OK || self->stored->spark_batch)
        return false;
    if (status != HL_NOT_FOUND && self->lacks_commits)
        hl_log(HL_LOG_WARNING, "checkpointLocation is not used for this new table: %s", err->message);
    return status == HL_NOT_FOUND || self->lacks_commits;
}

hl_status hl_spark_resume(const hl_options *options, const hl_subscription *subscription, hl_table *table,
                          const hl_timeline *timeline, hl_checkpoint *checkpoint, bool *is_resumed, hl_error *err)
{
    const char *asked = hl_options_get(options, "from-spark-checkpoint");
    const char *pasted = hl_options_get(options, "checkpointLocation");
    bool is_console = hl_options_boolean(options, "console");
    const char *location = asked ? asked : pasted && *pasted && !is_console ? pasted : NULL;
    *is_resumed = false;
    if (subscription->is_reset)
        return asked ? hl_fail(err, HL_BAD_OPTION, "give only one of --from-spark-checkpoint and --reset-offsets")
                     : HL_OK;
    if (!location && checkpoint->spark_batch)
        return hl_fail(err, HL_BAD_OPTION,
                       "%s was last fed by Spark Structured Streaming, which keeps its Kafka offsets in its checkpoint "
                       "folder and not in the table; give --from-spark-checkpoint DIR, or say once where to go on, "
                       "with --reset-offsets and --starting-offsets",
                       table->storage->location);

    bool is_wanted = location && (checkpoint->spark_batch || !checkpoint->offsets.count);
    hl_status status = asked && !is_wanted ? find_foreign_rows(table, timeline, &is_wanted, err) : HL_OK;
    if (status != HL_OK || !is_wanted)
        return status;

    resumption self = {subscription, checkpoint, .lacks_commits = !is_console};
    for (size_t i = 0; table && i < timeline->count; i++)
        self.lacks_commits &= !hl_instant_is_completed_write(&timeline->items[i]);
    status = hl_spark_folder_open(location, options, &self.folder, err);
    if (!asked && may_do_without(&self, status, err)) {
        status = HL_OK;
        goto done;
    }
    if (status == HL_NOT_FOUND)
        status = hl_fail(err, HL_BAD_OPTION,
                         "it does not exist, or Spark Structured Streaming has left no offsets in it; give the job's "
                         "folder as --from-spark-checkpoint, or say once where to go on, with --reset-offsets and "
                         "--starting-offsets");
    if (status == HL_OK)
        status = find_offsets(&self, err);
    if (status != HL_OK) {
        hl_error_add_context(err, "the checkpoint folder %s",
                             self.folder.storage ? self.folder.storage->location : "of Spark");
    } else if (!is_outrun(&self)) {
        lay_over(&self.next, &checkpoint->offsets);
        *is_resumed = true;
        hl_log(HL_LOG_INFO, "taking over at Spark's batch %" PRId64 " of %s", self.done_batch + 1,
               self.folder.storage->location);
    }

done:
    hl_offsets_free(&self.next);
    hl_spark_folder_free(&self.folder);
    return status;
}
