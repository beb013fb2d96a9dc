/* The coordinator of a split write. It keeps its turn while the parts write, so no other writer takes the instant for
 * dead, and the parts all see one table. */

#include "base/log.h"
#include "base/options.h"
#include "columns/arrow.h"
#include "decode/records.h"
#include "services/compaction.h"
#include "services/runner.h"
#include "services/services.h"
#include "stream/split/batches.h"
#include "stream/split/plan.h"
#include "write/markers.h"

enum {
    MOST_PARTS = 100000
};

struct hl_split {
    hl_runtime runtime;
    hl_storage *storage;
    hl_writer *writer;
    size_t parts;
    bool has_messages;
    hl_properties extra;
    hl_instant instant; /* Of the rows. */
    hl_runner compaction;

    hl_split_plan plan;
    char *plan_text; /* NULL while no step is open. */
    hl_split_step step;
};

static hl_status open_step(hl_split *self, const hl_time *time, hl_split_input input, size_t parts,
                           const hl_split_step **out, hl_error *err)
{
    self->plan = (hl_split_plan){.time = *time, .input = input, .parts = parts, .has_messages = self->has_messages};
    hl_uuid_new(self->plan.id);
    hl_status status = hl_split_plan_print(&self->plan, self->writer, &self->plan_text, err);
    self->step = (hl_split_step){self->plan_text, input, parts};
    *out = status == HL_OK ? &self->step : NULL;
    return status;
}

/* By the rules of hl_write. `arrow` is NULL for messages, which the driver never sees, and so cannot infer from. */
static hl_status settle_schema(hl_writer *writer, const struct ArrowSchema *arrow, hl_error *err)
{
    hl_input_rules rules;
    hl_field given = {0};
    hl_field schema = {0};
    hl_status status = hl_input_rules_init(writer->options, &rules, err);
    if (status == HL_OK && arrow)
        status = hl_field_import(arrow, &given, err);
    if (status == HL_OK)
        status = hl_input_known_schema(writer->options, &rules, hl_writer_schema(writer), &schema, err);
    if (status == HL_OK && !arrow && !schema.name)
        status =
            hl_fail(err, HL_BAD_OPTION, "messages for a new table need --schema, since executors cannot infer one");
    if (status == HL_OK && arrow && (!schema.name || rules.evolves))
        hl_input_schema_merge(&rules, &given, &schema);
    if (status == HL_OK)
        status = schema.child_count ? hl_writer_set_schema(writer, &schema, err)
                                    : hl_fail(err, HL_BAD_INPUT, "the rows have no columns");
    if (status == HL_OK && writer->rewrites_all)
        status = hl_fail(err, HL_BAD_OPTION,
                         "widening a type rewrites every file of a version %d table, which one process must do; widen "
                         "it with hoodlet write --evolve first",
                         writer->config.version);
    hl_field_free(&schema);
    hl_field_free(&given);
    hl_input_rules_free(&rules);
    return status;
}

static hl_status check_message_options(const hl_options *options, hl_error *err)
{
    if (hl_options_is(options, "tombstones", "delete"))
        return hl_fail(
            err, HL_BAD_OPTION,
            "--tombstones delete cannot be obeyed from several executors; flag deletes in _hoodie_is_deleted");
    return hl_input_check_options(options, err);
}

/* Unless it is a dry run, there are then a table and a turn. */
static hl_status open_writer(hl_split *self, const hl_options *options, const struct ArrowSchema *schema, hl_error *err)
{
    hl_writer_free(self->writer);
    hl_status status = hl_writer_open_in_manner(self->storage, options, &self->runtime,
                                                HL_WRITER_SPLIT | HL_WRITER_KEEPS_TURN, &self->writer, err);
    bool only_checks = hl_options_boolean(options, "dry-run");
    if (status == HL_OK && self->has_messages)
        status = check_message_options(self->writer->options, err);
    if (status == HL_OK && (self->has_messages || !only_checks))
        status = settle_schema(self->writer, schema, err);
    return status == HL_OK && !only_checks && !hl_writer_table(self->writer) ? hl_writer_take_turn(self->writer, err)
                                                                             : status;
}

static hl_split *new_split(size_t parts, bool has_messages)
{
    hl_split *self = hl_new(hl_split);
    *self = (hl_split){.parts = parts, .has_messages = has_messages, .compaction.service = &hl_compaction_service};
    return self;
}

static hl_status begin(hl_split *self, const char *location, const hl_options *options,
                       const struct ArrowSchema *schema, const hl_split_batch *batch, const hl_split_step **step,
                       hl_error *err)
{
    size_t parts = self->parts;
    *step = NULL;
    bool only_checks = hl_options_boolean(options, "dry-run");
    if (parts < 1 || parts > MOST_PARTS)
        return hl_fail(err, HL_BAD_OPTION, "a write has from 1 to %d parts, not %zu", MOST_PARTS, parts);
    if ((!schema && !only_checks && !self->has_messages) || (batch && !batch->query))
        return hl_fail(err, HL_BAD_OPTION, "a split write needs a schema, and a batch needs its query");
    hl_runtime_init(&self->runtime, options);
    hl_status status = hl_storage_open(location, options, &self->storage, err);
    if (status != HL_OK)
        return status;
    do
        status = open_writer(self, options, schema, err);
    while (hl_writer_should_retry(self->writer, status, err));

    bool is_taken = false;
    if (status == HL_OK && batch && !only_checks)
        status = hl_batches_admit(self->writer, batch, &is_taken, &self->extra, err);
    if (status == HL_OK && !is_taken && !only_checks)
        status = hl_writer_request(self->writer, &self->instant, err);
    if (status == HL_OK && !is_taken && !only_checks)
        return open_step(self, &self->instant.time,
                         self->writer->settings.buckets ? HL_SPLIT_ROUTED_ROWS : HL_SPLIT_ANY_ROWS, parts, step, err);
    if (self->writer)
        hl_writer_end_turn(self->writer);
    return status;
}

hl_status hl_split_begin(const char *location, const hl_options *options, const struct ArrowSchema *schema,
                         size_t parts, const hl_split_batch *batch, hl_split **out, const hl_split_step **step,
                         hl_error *err)
{
    *out = new_split(parts, false);
    return begin(*out, location, options, schema, batch, step, err);
}

hl_status hl_split_begin_messages(const char *location, const hl_options *options, size_t parts,
                                  const hl_split_batch *batch, hl_split **out, const hl_split_step **step,
                                  hl_error *err)
{
    *out = new_split(parts, true);
    return begin(*out, location, options, NULL, batch, step, err);
}

/* Once its instant has ended. What stays, the next writer sweeps up. */
static void remove_stages(const hl_split *self, const hl_time *time)
{
    hl_error err;
    if (hl_markers_remove(hl_writer_table(self->writer), time, &err) != HL_OK)
        hl_log(HL_LOG_WARNING, "%s", err.message);
}

static hl_status commit_rows(hl_split *self, const hl_receipts *receipts, const hl_write_observer *observer,
                             hl_error *err)
{
    hl_writer *writer = self->writer;
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < receipts->partitions.count; i++)
        status = hl_index_admit(&writer->index, receipts->partitions.items[i], false, err);
    writer->index.applied = receipts->applied;
    writer->index.stale = receipts->stale;
    writer->index.dropped_deletes = receipts->dropped_deletes;
    hl_commit_summary summary;
    if (status == HL_OK)
        status = hl_writer_commit_staged(writer, &self->instant, &receipts->files, &self->extra, &summary, err);
    if (status != HL_OK)
        return status;
    hl_writer_end_turn(writer);
    if (observer)
        observer->report(observer->context, &(hl_write_progress){.stage = HL_WRITE_COMMITTED,
                                                                 .fraction_done = 1,
                                                                 .records = receipts->records,
                                                                 .nulled = receipts->nulled,
                                                                 .stale = summary.stale,
                                                                 .instant = summary.instant.text});
    return HL_OK;
}

static hl_status commit_compaction(hl_split *self, const hl_receipts *receipts, hl_error *err)
{
    hl_status status = hl_compaction_place(self->compaction.job, &receipts->files, err);
    if (status == HL_OK)
        status = hl_runner_complete(&self->compaction, err);
    hl_runner_clear(&self->compaction);
    return status;
}

/* Clustering would take every small file through this one process, so it must be asked for. */
static hl_status keep_up(hl_split *self, const hl_split_step **step, hl_error *err)
{
    hl_writer *writer = self->writer;
    const hl_service_request request = {.writer = writer, .is_finishing = true};
    hl_status status = hl_runner_plan(&self->compaction, &request, err);
    const hl_job *job = self->compaction.job;
    if (status != HL_OK)
        return status;
    if (job)
        return open_step(self, &job->time, HL_SPLIT_NO_ROWS, HL_MAX(HL_MIN(self->parts, job->units), 1), step, err);
    hl_properties_set(&writer->options->values, "auto-compact", "false");
    if (!hl_options_get(writer->options, "auto-cluster"))
        hl_properties_set(&writer->options->values, "auto-cluster", "false");
    hl_services *services = hl_services_new(writer);
    status = hl_services_finish(services, err);
    hl_services_free(services);
    return status;
}

hl_status hl_split_commit(hl_split *self, const char *const *receipts, size_t count, const hl_write_observer *observer,
                          const hl_split_step **step, hl_error *err)
{
    *step = NULL;
    if (!self->plan_text)
        return hl_fail(err, HL_BAD_OPTION, "the split write has no step to commit");
    free(self->plan_text);
    self->plan_text = NULL;
    hl_receipts sum = {0};
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < count; i++)
        status = hl_receipts_add(&sum, &self->plan, receipts[i], err);
    bool is_upkeep = self->plan.input == HL_SPLIT_NO_ROWS;
    if (status == HL_OK)
        status = is_upkeep ? commit_compaction(self, &sum, err) : commit_rows(self, &sum, observer, err);
    hl_receipts_free(&sum);
    if (status == HL_OK)
        remove_stages(self, &self->plan.time);
    if (status != HL_OK && !is_upkeep)
        return status;
    if (status == HL_OK)
        status = keep_up(self, step, err);
    if (status == HL_CONFLICT && self->writer->turn.is_outdated)
        return HL_OK; /* The upkeep is left to the writer that has come between. */
    if (status != HL_OK)
        hl_error_add_context(err, "the rows are committed as %s, but the upkeep after it failed",
                             self->instant.time.text);
    return status;
}

/* An instant that is only requested has no file in the table, so it needs no rollback. */
static void withdraw(hl_split *self)
{
    hl_journal *journal = &self->writer->journal;
    const hl_instant *instant = hl_timeline_find(&journal->timeline, &self->instant.time);
    if (!instant || instant->state != HL_STATE_REQUESTED || !journal->turn)
        return;
    hl_error err;
    hl_status status = hl_journal_retract(journal, instant, HL_STATE_REQUESTED, &err);
    hl_pulse_stop(&journal->heartbeat, status == HL_OK);
    if (status == HL_OK)
        remove_stages(self, &self->instant.time);
    else
        hl_log(HL_LOG_WARNING, "%s", err.message);
}

void hl_split_free(hl_split *self)
{
    if (!self)
        return;
    if (hl_time_is_set(&self->instant.time))
        withdraw(self);
    hl_runner_clear(&self->compaction);
    hl_writer_free(self->writer);
    hl_storage_free(self->storage);
    hl_runtime_free(&self->runtime);
    hl_properties_free(&self->extra);
    free(self->plan_text);
    free(self);
}
