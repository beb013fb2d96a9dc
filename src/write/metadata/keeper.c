#include "base/options.h"
#include "metadata/upkeep.h"
#include "write/metadata/keeping.h"
#include "write/metadata/options.h"

enum {
    NOTES_PER_MEMORY = 128,
    LONGEST_GRACE_MS = 60000, /* A query needs the metadata table only while it is planned. */
};

hl_keeper *hl_keeper_new(hl_writer *writer)
{
    hl_keeper *keeper = hl_new(hl_keeper);
    keeper->writer = writer;
    keeper->is_in_doubt = true;
    hl_notes_init(&keeper->notes, writer->runtime->memory_bytes / NOTES_PER_MEMORY);
    return keeper;
}

void hl_keeper_doubt(hl_keeper *keeper)
{
    keeper->is_in_doubt = true;
}

void hl_keeper_request_notes(hl_keeper *keeper, const hl_field *stored, hl_note_request *out)
{
    const hl_index_set wanted = hl_keeper_wanted(keeper);
    hl_stat_columns_free(&out->columns);
    *out = (hl_note_request){0};
    if (wanted <= HL_INDEX_BIT(HL_INDEX_FILES))
        return;
    hl_keeper_choose_columns(keeper, &keeper->writer->schema);
    *out = (hl_note_request){&keeper->notes, .edition = keeper->edition,
                             .wants_previous = hl_index_set_has(wanted, HL_INDEX_RECORDS)};
    for (size_t i = 0; i < keeper->columns.names.count; i++)
        hl_stat_columns_add(&out->columns, stored, keeper->columns.names.items[i]);
}

/* It comes before the instant's own deltacommit, so that either engine can still roll that back. */
static hl_status do_upkeep(hl_keeper *keeper, hl_error *err)
{
    const hl_writer *writer = keeper->writer;
    hl_metadata_editor *editor = keeper->editor;
    if (hl_keeper_meets_java(keeper) ||
        !hl_metadata_compaction_is_due(editor,
                                       (size_t)hl_options_number(writer->options, HL_OPTION_METADATA_COMPACT_EVERY)))
        return HL_OK;
    hl_status status = hl_metadata_compact(editor, writer->runtime->pool, err);
    if (status == HL_OK)
        status = hl_metadata_clean(editor, HL_MIN(writer->lifetimes.grace_ms, LONGEST_GRACE_MS), err);
    if (status == HL_OK)
        status = hl_metadata_archive(editor,
                                     HL_MAX(writer->lifetimes.most_commits - writer->lifetimes.fewest_commits, 1), err);
    return status == HL_OK ? HL_OK : hl_keeper_give_up(keeper, status, err);
}

static hl_status make_ready(hl_keeper *keeper, const hl_instant *own, hl_error *err)
{
    hl_status status = hl_keeper_sync(keeper, own ? &own->time : NULL, err);
    if (status != HL_OK || !hl_keeper_wanted(keeper))
        return status;
    if (own && own->action <= HL_ACTION_CLEAN && keeper->editor)
        status = do_upkeep(keeper, err);
    hl_keeper_choose_columns(keeper, &keeper->writer->schema);
    return status == HL_OK ? hl_keeper_build_if_due(keeper, own, err) : status;
}

/* A running stream looks again only when the timeline has changed, so beside one a build must be part of an instant. */
hl_status hl_keeper_settle(hl_keeper *keeper, bool may_commit_nothing, hl_error *err)
{
    hl_journal *journal = &keeper->writer->journal;
    bool is_due = may_commit_nothing && !journal->lock && hl_keeper_wanted(keeper) != keeper->announced.kept;
    hl_status status = HL_OK;
    if (is_due && hl_journal_lock(journal, keeper->writer->storage, err) == HL_OK)
        status = make_ready(keeper, NULL, err);
    if (is_due)
        hl_lock_release(&journal->lock);
    keeper->is_opening = false;
    return status;
}

static bool has_undefined_columns(const hl_keeper *keeper)
{
    const hl_announcement *announced = &keeper->announced;
    if (!announced->has_definitions || !hl_index_set_has(announced->kept, HL_INDEX_COLUMN_STATS) ||
        hl_keeper_lacks_columns(keeper))
        return false;
    for (size_t i = 0; i < keeper->columns.names.count; i++)
        if (!hl_names_contain(&announced->stat_columns, keeper->columns.names.items[i]))
            return true;
    return false;
}

static bool has_other_pending_write(const hl_timeline *timeline, const hl_instant *own)
{
    for (size_t i = 0; i < timeline->count; i++)
        if (timeline->items[i].state != HL_STATE_COMPLETED && hl_action_writes_data(timeline->items[i].action) &&
            hl_time_compare(&timeline->items[i].time, &own->time) != 0)
            return true;
    return false;
}

hl_status hl_keeper_commit(hl_keeper *keeper, const hl_instant *instant, const json_t *metadata, hl_time *earliest,
                           hl_error *err)
{
    *earliest = (hl_time){0};
    if (instant->action == HL_ACTION_SAVEPOINT)
        return HL_OK;
    hl_status status = make_ready(keeper, instant, err);
    if (status == HL_OK && keeper->editor && hl_action_writes_data(instant->action) && has_undefined_columns(keeper))
        status = hl_keeper_define(keeper, keeper->announced.kept, err);
    if (status == HL_OK && keeper->editor)
        status = hl_keeper_write_delta(keeper, instant, metadata, err);
    if (status == HL_OK && keeper->editor)
        status = hl_metadata_next_time(keeper->editor, earliest, err);
    hl_notes_tidy(&keeper->notes, has_other_pending_write(hl_keeper_timeline(keeper), instant));
    if (status != HL_OK) {
        hl_error_add_context(err, "keeping the metadata table of %s", keeper->writer->storage->location);
        hl_keeper_close(keeper);
        keeper->is_in_doubt = true;
    }
    return status;
}

hl_status hl_keeper_oldest_needed(hl_keeper *keeper, bool has_turn, hl_time *out, hl_error *err)
{
    const hl_journal *journal = &keeper->writer->journal;
    hl_metadata_editor *glance = NULL;
    hl_status status = has_turn ? hl_keeper_sync(keeper, NULL, err) : HL_OK;
    if (hl_options_boolean(keeper->writer->options, "dry-run") && hl_metadata_has_index(journal->table, HL_FILES_INDEX))
        status = hl_metadata_editor_open(journal->table, &journal->timeline, journal->clock, &glance, err);
    const hl_metadata_editor *editor = glance ? glance : keeper->editor;
    *out = editor ? hl_metadata_oldest_needed(editor) : (hl_time){0};
    hl_metadata_editor_free(glance);
    return status == HL_NOT_FOUND && !has_turn ? HL_OK : status;
}

void hl_keeper_free(hl_keeper *keeper)
{
    if (!keeper)
        return;
    hl_keeper_close(keeper);
    hl_announcement_free(&keeper->announced);
    hl_notes_free(&keeper->notes);
    hl_stat_columns_free(&keeper->columns);
    hl_field_free(&keeper->stored);
    free(keeper->columns_source);
    free(keeper);
}
