#include "services/going_back.h"

#include "table/archive.h"
#include "table/commit.h"
#include "table/member.h"
#include "table/retention.h"
#include "write/position.h"
#include "write/restore.h"
#include "write/rollback.h"

enum {
    MOST_NAMED = 40
};

static bool is_whole(const hl_timeline *timeline, const hl_time *time, const hl_time *earliest)
{
    return hl_time_compare(time, earliest) >= 0 || hl_timeline_is_savepointed(timeline, time);
}

static hl_status refuse_naming_whole_commits(const hl_timeline *timeline, const hl_time *earliest, const char *reason,
                                             hl_error *err)
{
    hl_names whole = {0};
    for (size_t i = 0; i < timeline->count; i++)
        if (hl_instant_is_completed_write(&timeline->items[i]) &&
            is_whole(timeline, &timeline->items[i].time, earliest))
            hl_names_add(&whole, timeline->items[i].time.text);
    const hl_names first = {.items = whole.items, .count = HL_MIN(whole.count, MOST_NAMED)};
    char *list = hl_names_join(&first, ", ");
    hl_error_set(err, HL_NOT_FOUND, "%s; the commits that would work are: %s%s", reason, *list ? list : "none",
                 first.count < whole.count ? " and all later ones" : "");
    free(list);
    hl_names_free(&whole);
    return HL_NOT_FOUND;
}

static hl_status list_slices(hl_journal *journal, const hl_time *time, hl_file_slices *out, hl_error *err)
{
    hl_file_view *view = NULL;
    hl_names partitions = {0};
    hl_status status = hl_file_view_open(journal->table, &journal->timeline, time, &view, err);
    if (status == HL_OK)
        status = hl_file_view_partitions(view, &partitions, err);
    for (size_t i = 0; status == HL_OK && i < partitions.count; i++)
        status = hl_file_view_latest(view, partitions.items[i], out, err);
    hl_names_free(&partitions);
    hl_file_view_free(view);
    return status;
}

hl_status hl_commit_find_slices(hl_journal *journal, const hl_time *time, hl_file_slices *out, hl_error *err)
{
    const hl_timeline *timeline = &journal->timeline;
    const hl_instant *commit = hl_timeline_find(timeline, time);
    hl_time earliest;
    hl_status status = hl_timeline_earliest_retained(journal->table, timeline, &earliest, err);
    if (status != HL_OK)
        return status;
    if (!commit || !hl_instant_is_completed_write(commit))
        return refuse_naming_whole_commits(timeline, &earliest,
                                           !commit && hl_timeline_is_committed(timeline, time)
                                               ? "it is older than the active timeline"
                                               : "it is not a completed commit",
                                           err);
    if (!is_whole(timeline, time, &earliest))
        return refuse_naming_whole_commits(timeline, &earliest, "files that it needs have been cleaned", err);
    return list_slices(journal, time, out, err);
}

static hl_status note_offsets(void *time, const hl_instant *instant, const json_t *content, hl_error *err)
{
    (void)err;
    if (hl_commit_has_offsets(content))
        *(hl_time *)time = instant->time;
    return HL_OK;
}

/* Another engine's commits do not repeat the offsets, so those that held for one may be in the archive. */
static hl_status check_offsets_stay(hl_journal *journal, const hl_time *time, hl_error *err)
{
    hl_time first_holder = {0};
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && !hl_time_is_set(&first_holder) && i < journal->timeline.count; i++) {
        const hl_instant *instant = &journal->timeline.items[i];
        json_t *commit = NULL;
        if (hl_instant_is_completed_write(instant))
            status = hl_journal_read_commit(journal, instant, &commit, err);
        if (hl_commit_has_offsets(commit))
            first_holder = instant->time;
        json_decref(commit);
    }
    hl_time archived = {0};
    if (status == HL_OK && hl_time_compare(&first_holder, time) > 0)
        status = hl_archive_visit(journal->table, &(hl_archive_visitor){note_offsets, &archived, .wants_content = true},
                                  err);
    if (status == HL_OK && hl_time_is_set(&archived))
        return hl_fail(err, HL_NOT_FOUND, "its Kafka offsets have been archived; commits from %s on would work",
                       first_holder.text);
    return status;
}

static hl_status check_target(hl_journal *journal, const hl_time *time, hl_error *err)
{
    hl_file_slices slices = {0};
    hl_status status = hl_commit_find_slices(journal, time, &slices, err);
    hl_file_slices_free(&slices);
    return status == HL_OK ? check_offsets_stay(journal, time, err) : status;
}

static hl_status list_writes_after(const hl_timeline *timeline, const hl_time *time, hl_timeline *out, hl_error *err)
{
    const hl_instant *savepoint = NULL;
    for (size_t i = 0; i < timeline->count; i++) {
        const hl_instant *instant = &timeline->items[i];
        if (hl_time_compare(&instant->time, time) > 0 && hl_action_writes_data(instant->action))
            hl_vec_push(out, *instant);
        if (hl_time_compare(&instant->time, time) > 0 && instant->action == HL_ACTION_SAVEPOINT)
            savepoint = instant;
    }
    if (savepoint)
        return hl_fail(err, HL_CONFLICT,
                       "that would undo the savepoint %s; go back no further than it, or delete it with hoodlet "
                       "savepoint --delete",
                       savepoint->time.text);
    return HL_OK;
}

hl_status hl_go_back_to(hl_journal *journal, const hl_time *time, size_t *undone, hl_error *err)
{
    hl_timeline writes = {0};
    hl_status status = check_target(journal, time, err);
    if (status == HL_OK)
        status = list_writes_after(&journal->timeline, time, &writes, err);
    if (status != HL_OK)
        hl_error_add_context(err, "cannot restore %s to %s", journal->table->storage->location, time->text);
    else if (writes.count)
        status = hl_restore_writes(journal, time, &writes, err);
    *undone = writes.count;
    hl_vec_free(&writes);
    return status;
}

/* The newest commit that is no table service's; not set if there is none. */
static hl_status find_last_change(hl_journal *journal, hl_time *out, hl_error *err)
{
    hl_status status = HL_OK;
    *out = (hl_time){0};
    for (size_t i = journal->timeline.count; status == HL_OK && !hl_time_is_set(out) && i-- > 0;) {
        const hl_instant *instant = &journal->timeline.items[i];
        json_t *commit = NULL;
        if (hl_instant_is_completed_write(instant))
            status = hl_journal_read_commit(journal, instant, &commit, err);
        if (commit && !hl_commit_is_service(commit))
            *out = instant->time;
        json_decref(commit);
    }
    return status;
}

static hl_time commit_before(const hl_timeline *timeline, const hl_time *time)
{
    hl_time previous = {0};
    for (size_t i = 0; i < timeline->count && hl_time_compare(&timeline->items[i].time, time) < 0; i++)
        if (hl_instant_is_completed_write(&timeline->items[i]))
            previous = timeline->items[i].time;
    return previous;
}

/* With no active commit left, the files of archived ones would no longer count. */
static hl_status check_may_empty(hl_journal *journal, hl_error *err)
{
    hl_timeline archive = {0};
    hl_time earliest = {0};
    hl_status status = hl_archive_load(journal->table, &archive, err);
    if (status == HL_OK)
        status = hl_timeline_earliest_retained(journal->table, &journal->timeline, &earliest, err);
    if (status == HL_OK && archive.count)
        status = refuse_naming_whole_commits(&journal->timeline, &earliest,
                                             "the commit before it is archived, so only a restore can be done", err);
    hl_vec_free(&archive);
    return status;
}

static hl_status check_rollback(hl_journal *journal, const hl_time *time, const hl_time *previous, hl_error *err)
{
    const hl_instant *write = hl_timeline_find(&journal->timeline, time);
    bool is_write = write && hl_action_writes_data(write->action);
    hl_time last_change;
    hl_status status = find_last_change(journal, &last_change, err);
    if (status != HL_OK)
        return status;
    if (!is_write || hl_time_compare(time, &last_change) < 0)
        return hl_fail(err, is_write ? HL_CONFLICT : HL_NOT_FOUND,
                       "%s; the commit that can be rolled back is %s, and hoodlet restore goes back further",
                       is_write ? "later commits build on it" : "it is not a write on the active timeline",
                       hl_time_is_set(&last_change) ? last_change.text : "none");
    if (!hl_time_is_set(previous))
        return check_may_empty(journal, err);
    status = check_target(journal, previous, err);
    if (status != HL_OK)
        hl_error_add_context(err, "that is a restore to %s", previous->text);
    return status;
}

/* Opening the table has rolled back whatever a dead writer left. */
static hl_status was_rolled_back(hl_journal *journal, const hl_time *time, bool *out, hl_error *err)
{
    hl_status status = HL_OK;
    *out = false;
    for (size_t i = journal->timeline.count; status == HL_OK && !*out && i-- > 0;) {
        const hl_instant *instant = &journal->timeline.items[i];
        json_t *plan = NULL;
        if (instant->action == HL_ACTION_ROLLBACK && hl_time_compare(&instant->time, time) > 0)
            status = hl_instant_read(journal->table, instant, HL_STATE_REQUESTED, &plan, err);
        *out = strcmp(hl_member_text(json_object_get(plan, "instantToRollback"), "commitTime"), time->text) == 0;
        json_decref(plan);
    }
    return status;
}

static hl_status undo_from(hl_journal *journal, const hl_time *time, size_t *undone, hl_error *err)
{
    const hl_time previous = commit_before(&journal->timeline, time);
    hl_timeline writes = {0};
    hl_status status = check_rollback(journal, time, &previous, err);
    if (status == HL_OK)
        status = list_writes_after(&journal->timeline, &previous, &writes, err);
    if (status != HL_OK)
        hl_error_add_context(err, "cannot roll back %s of %s", time->text, journal->table->storage->location);
    else if (writes.count == 1 && writes.items[0].state == HL_STATE_COMPLETED)
        status = hl_rollback(journal, &writes.items[0], err);
    else
        status = hl_restore_writes(journal, &previous, &writes, err);
    *undone = writes.count;
    hl_vec_free(&writes);
    return status;
}

hl_status hl_go_back_before(hl_journal *journal, const hl_time *time, size_t *undone, hl_error *err)
{
    const hl_instant *write = hl_timeline_find(&journal->timeline, time);
    *undone = 1;
    /* Nothing builds on a clustering until it completes. */
    if (write && write->action == HL_ACTION_CLUSTERING && write->state != HL_STATE_COMPLETED)
        return hl_rollback(journal, write, err);
    bool is_done = false;
    hl_status status = write ? HL_OK : was_rolled_back(journal, time, &is_done, err);
    return status != HL_OK || is_done ? status : undo_from(journal, time, undone, err);
}
