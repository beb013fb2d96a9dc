/* Learning what state the metadata table is in, and mending what a dead writer left. */

#include "base/log.h"
#include "metadata/upkeep.h"
#include "write/markers.h"
#include "write/metadata/keeping.h"
#include "write/rollback.h"

void hl_keeper_close(hl_keeper *keeper)
{
    hl_partition_totals_free(&keeper->totals);
    hl_metadata_editor_free(keeper->editor);
    keeper->editor = NULL;
}

hl_status hl_keeper_announce(hl_keeper *keeper, hl_error *err)
{
    hl_table *own = NULL;
    hl_status status = keeper->is_opening ? HL_OK : hl_table_load(keeper->writer->storage, &own, err);
    if (status == HL_OK)
        status = hl_announcement_write(own ? own : hl_keeper_table(keeper), &keeper->announced, err);
    hl_table_free(own);
    return status;
}

hl_status hl_keeper_define(hl_keeper *keeper, hl_index_set indexes, hl_error *err)
{
    hl_names *defined = &keeper->announced.stat_columns;
    for (size_t i = 0; keeper->announced.has_definitions && i < keeper->columns.names.count; i++)
        if (!hl_names_contain(defined, keeper->columns.names.items[i]))
            hl_names_add(defined, keeper->columns.names.items[i]);
    return hl_announcement_define(hl_keeper_table(keeper), &keeper->announced, indexes, err);
}

/* Beside a writer that holds a lock for life, nobody builds without a change to the timeline. */
static hl_status reread_announcement(hl_keeper *keeper, hl_error *err)
{
    if (!keeper->is_in_doubt && (keeper->is_opening || keeper->writer->journal.lock))
        return HL_OK;
    const hl_index_set before = keeper->announced.kept;
    hl_table *now = NULL;
    hl_status status = hl_table_load(keeper->writer->storage, &now, err);
    if (status == HL_OK)
        status = hl_announcement_read(now, &keeper->announced, err);
    if (status == HL_OK && keeper->announced.foreign.count)
        status = hl_metadata_check_keepable(now, err);
    if (keeper->announced.kept != before)
        hl_keeper_close(keeper);
    keeper->is_in_doubt = status != HL_OK;
    hl_table_free(now);
    return status;
}

static hl_status discard(hl_keeper *keeper, hl_error *err)
{
    hl_keeper_close(keeper);
    keeper->announced.owed |= keeper->announced.kept;
    keeper->announced.kept = 0;
    hl_status status = hl_keeper_announce(keeper, err);
    keeper->is_in_doubt |= status != HL_OK;
    return status == HL_OK ? hl_metadata_remove(hl_keeper_table(keeper), err) : status;
}

hl_status hl_keeper_discard(hl_keeper *keeper, hl_error *err)
{
    hl_status status = reread_announcement(keeper, err);
    return status == HL_OK && keeper->announced.kept ? discard(keeper, err) : status;
}

/* Hudi 0.12 builds under the time of a commit, whose logs then hold everything. */
static bool can_erase(const hl_metadata_editor *editor, const hl_instant *instant)
{
    return hl_metadata_is_in_logs(editor, instant) && instant != hl_timeline_first_write(editor->timeline);
}

/* It leaves no rollback instant, so that to Java the deltacommit never was. */
static hl_status erase(hl_metadata_editor *editor, hl_instant instant, hl_error *err)
{
    hl_instant_files files = {0};
    hl_status status = hl_instant_files_find(editor->table, &instant, &files, err);
    if (status == HL_OK)
        status = hl_metadata_retract(editor, &instant, HL_STATE_COMPLETED, err);
    if (status == HL_OK)
        status = hl_undo_files(editor->table, &instant.time, &instant.time, &files, err);
    if (status == HL_OK)
        status = hl_markers_remove(editor->table, &instant.time, err);
    hl_instant_files_free(&files);
    return status == HL_OK ? hl_metadata_retract(editor, &instant, HL_STATE_REQUESTED, err) : status;
}

/* The newest that is pending here, or complete here and pending in the table. Beside Java, any but ours may be live. */
static const hl_instant *find_unfinished(const hl_keeper *keeper, const hl_time *own)
{
    const hl_timeline *timeline = keeper->editor->timeline;
    for (size_t i = timeline->count; i-- > 0;) {
        const hl_instant *instant = &timeline->items[i];
        const hl_instant *origin = hl_timeline_find(hl_keeper_timeline(keeper), &instant->time);
        bool is_unfinished = instant->state != HL_STATE_COMPLETED || (instant->action == HL_ACTION_DELTACOMMIT &&
                                                                      origin && origin->state != HL_STATE_COMPLETED);
        if (is_unfinished && (!hl_keeper_meets_java(keeper) || (own && hl_time_compare(own, &instant->time) == 0)))
            return instant;
    }
    return NULL;
}

/* HL_CORRUPT if only building it again would help. */
static hl_status mend(hl_keeper *keeper, const hl_instant *instant, hl_error *err)
{
    hl_metadata_editor *editor = keeper->editor;
    if (can_erase(editor, instant))
        return erase(editor, *instant, err);
    if (instant->action == HL_ACTION_CLEAN) /* The next one finds what is left. */
        return hl_metadata_retract(editor, instant, HL_STATE_REQUESTED, err);
    if (instant->action == HL_ACTION_COMPACTION)
        return hl_metadata_finish_compaction(editor, *instant, keeper->announced.kept, keeper->writer->runtime->pool,
                                             err);
    return hl_fail(err, HL_CORRUPT, "its %s %s cannot be taken back",
                   hl_action_name(editor->table, instant->action, instant->state), instant->time.text);
}

static hl_status open_editor(hl_keeper *keeper, const hl_time *own, hl_error *err)
{
    const hl_journal *journal = &keeper->writer->journal;
    hl_status status =
        hl_metadata_editor_open(journal->table, &journal->timeline, journal->clock, &keeper->editor, err);
    while (status == HL_OK && find_unfinished(keeper, own)) {
        status = mend(keeper, find_unfinished(keeper, own), err);
        if (status == HL_OK)
            status = hl_metadata_editor_load(keeper->editor, 0, err);
    }
    if (status != HL_OK)
        return status;
    const hl_instant *missed = hl_metadata_missed_write(keeper->editor->store);
    if (missed)
        return hl_fail(err, HL_CORRUPT, "it lacks the commit %s", missed->time.text);
    if (keeper->editor->table->dialect.has_completion_times != journal->table->dialect.has_completion_times)
        return hl_fail(err, HL_CORRUPT, "it is of table version %d", keeper->editor->table->config.version);
    return hl_metadata_editor_load(keeper->editor, keeper->announced.kept | HL_INDEX_BIT(HL_INDEX_FILES), err);
}

hl_status hl_keeper_give_up(hl_keeper *keeper, hl_status status, hl_error *err)
{
    hl_keeper_close(keeper);
    if ((status != HL_CORRUPT && status != HL_NOT_FOUND) || hl_keeper_meets_java(keeper))
        return status;
    hl_log(HL_LOG_WARNING, "the metadata table will be built again: %s", err->message);
    return discard(keeper, err);
}

hl_status hl_keeper_sync(hl_keeper *keeper, const hl_time *own, hl_error *err)
{
    bool is_current = false;
    hl_status status = reread_announcement(keeper, err);
    if (status == HL_OK && keeper->editor)
        status = hl_metadata_editor_follow(keeper->editor, hl_keeper_timeline(keeper), &is_current, err);
    if (status != HL_OK || (is_current && !find_unfinished(keeper, own)))
        return status;
    keeper->is_in_doubt |= keeper->editor != NULL;
    hl_keeper_close(keeper);
    status = keeper->is_in_doubt ? reread_announcement(keeper, err) : HL_OK;
    if (status != HL_OK || !keeper->announced.kept)
        return status;
    status = open_editor(keeper, own, err);
    return status == HL_OK ? HL_OK : hl_keeper_give_up(keeper, status, err);
}

/* A later write's records may build on this one's, as the statistics of a partition do. */
static bool is_last_word(const hl_keeper *keeper, const hl_instant *echo)
{
    const hl_timeline *timeline = keeper->editor->timeline;
    for (const hl_instant *other = timeline->items; other != timeline->items + timeline->count; other++) {
        const hl_instant *origin = hl_timeline_find(hl_keeper_timeline(keeper), &other->time);
        if (other != echo && origin && hl_action_writes_data(origin->action) &&
            hl_time_compare(&other->completed, &echo->completed) >= 0)
            return false;
    }
    return true;
}

/* A completed write is first made pending, and syncing then erases it. */
hl_status hl_keeper_retract(hl_keeper *keeper, const hl_instant *instant, hl_error *err)
{
    if (!hl_action_writes_data(instant->action))
        return HL_OK;
    hl_status status = hl_keeper_sync(keeper, &instant->time, err);
    const hl_instant *listed = hl_timeline_find(hl_keeper_timeline(keeper), &instant->time);
    if (status != HL_OK || !keeper->editor || !listed || listed->state != HL_STATE_COMPLETED)
        return status;
    const hl_instant *echo = hl_timeline_find(keeper->editor->timeline, &instant->time);
    return echo && can_erase(keeper->editor, echo) && is_last_word(keeper, echo) ? HL_OK : discard(keeper, err);
}
