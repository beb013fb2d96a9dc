#include "write/restore.h"

#include "base/log.h"
#include "table/member.h"
#include "write/metadata/keeper.h"
#include "write/rollback.h"

/* Rolling back a pending compaction leaves its plan, on which nothing depends once all later writes are gone. */
static hl_status undo(hl_journal *journal, const hl_time *time, hl_error *err)
{
    hl_status status = HL_OK;
    for (const hl_instant *instant = hl_timeline_find(&journal->timeline, time);
         status == HL_OK && instant && hl_action_writes_data(instant->action);
         instant = hl_timeline_find(&journal->timeline, time))
        status = instant->state == HL_STATE_REQUESTED ? hl_journal_retract(journal, instant, HL_STATE_REQUESTED, err)
                                                      : hl_rollback(journal, instant, err);
    return status;
}

/* Plans list the newest write first. */
static hl_status carry_out(hl_journal *journal, hl_instant *restore, const json_t *plan, hl_error *err)
{
    json_t *writes = json_object_get(plan, "instantsToRollback");
    json_t *times = json_array();
    /* The metadata table's compactions may hold what is to be undone, so it is built again at the end. */
    hl_status status = hl_keeper_discard(journal->keeper, err);
    if (status == HL_OK)
        status = hl_journal_start(journal, restore, NULL, err);
    for (size_t i = 0; status == HL_OK && i < json_array_size(writes); i++) {
        hl_time time = hl_member_time(json_array_get(writes, i), "commitTime");
        json_array_append_new(times, json_string(time.text));
        status = undo(journal, &time, err);
    }
    json_t *metadata = json_pack("{s:s,s:i,s:o,s:{},s:O*}", "startRestoreTime", restore->time.text, "timeTakenInMillis",
                                 0, "instantsToRollback", times, "hoodieRestoreMetadata", "restoreInstantInfo", writes);
    if (status == HL_OK)
        status = hl_journal_complete(journal, restore, metadata, err);
    json_decref(metadata);
    return status;
}

hl_status hl_restore_writes(hl_journal *journal, const hl_time *target, const hl_timeline *writes, hl_error *err)
{
    json_t *infos = json_array();
    for (size_t i = writes->count; i-- > 0;) {
        const hl_instant *write = &writes->items[i];
        json_array_append_new(infos, json_pack("{s:s,s:s}", "commitTime", write->time.text, "action",
                                               hl_action_name(journal->table, write->action, write->state)));
    }
    json_t *plan = json_pack("{s:o,s:s}", "instantsToRollback", infos, "savepointToRestoreTimestamp", target->text);
    hl_instant restore;
    hl_status status = hl_journal_request(journal, HL_ACTION_RESTORE, plan, &restore, err);
    bool has_begun = status == HL_OK;
    if (has_begun)
        status = carry_out(journal, &restore, plan, err);
    if (has_begun && status != HL_OK)
        hl_error_add_context(err, "the restore to %s is unfinished, and goes on when the table is next written",
                             target->text);
    json_decref(plan);
    return status;
}

hl_status hl_restore_resume(hl_journal *journal, hl_error *err)
{
    const hl_instant *pending = hl_timeline_oldest_pending(&journal->timeline, HL_ACTION_RESTORE);
    if (!pending)
        return HL_OK;
    hl_instant restore = *pending;
    json_t *plan = NULL;
    hl_log(HL_LOG_INFO, "finishing the restore %s", restore.time.text);
    hl_status status = hl_instant_read(journal->table, &restore, HL_STATE_REQUESTED, &plan, err);
    if (status == HL_OK)
        status = carry_out(journal, &restore, plan, err);
    if (status != HL_OK)
        hl_error_add_context(err, "finishing the restore %s", restore.time.text);
    json_decref(plan);
    return status;
}
