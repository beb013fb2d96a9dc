#include "write/turn.h"

#include "base/log.h"
#include "base/options.h"
#include "metadata/indexes.h"
#include "write/news.h"
#include "write/rollback.h"
#include "write/state.h"
#include "write/streams.h"

#define JAVA_LOCK_FOLDER "hoodie.write.lock.filesystem.path"

enum {
    FRESH_LOOK_US = 250000 /* So a busy stream lists the timeline no more often for its batches' sake. */
};

static int64_t now_ms(const hl_writer *writer)
{
    return writer->journal.clock->now_ms(writer->journal.clock);
}

static hl_status fail_as_outdated(hl_writer *writer, const hl_time *instant, hl_error *err)
{
    writer->turn.is_outdated = true;
    return hl_fail(err, HL_CONFLICT, "another writer has changed %s under this one (instant %s)",
                   writer->storage->location, instant->text);
}

static bool needs_java_lock(const hl_writer *writer)
{
    return writer->turn.meets_java && !writer->turn.java_lock && !hl_turn_is_javas_lease(writer->storage);
}

static hl_status take_java_lock(hl_writer *writer, hl_error *err)
{
    hl_turn *turn = &writer->turn;
    const char *folder = hl_options_get(writer->options, JAVA_LOCK_FOLDER);
    hl_status status = HL_OK;
    if (folder && !turn->java_lock_folder)
        status = hl_storage_open(folder, writer->options, &turn->java_lock_folder, err);
    if (status != HL_OK)
        return status;
    return hl_java_lock_take(folder ? turn->java_lock_folder : writer->storage, folder ? "lock" : ".hoodie/lock",
                             hl_options_number(writer->options, "hoodie.write.lock.wait_time_ms"), &turn->java_lock,
                             err);
}

/* Those that a job of this process runs are its own, and others' are told by their claims. */
static bool is_in_doubt(const hl_instant *instant, const hl_timeline *known, const hl_time *own)
{
    if (instant->state == HL_STATE_COMPLETED || (own && hl_time_compare(&instant->time, own) == 0))
        return false;
    return instant->action <= HL_ACTION_REPLACECOMMIT || instant->action == HL_ACTION_ROLLBACK ||
           instant->action == HL_ACTION_RESTORE || !hl_timeline_find(known, &instant->time);
}

static bool has_doubts(const hl_writer *writer, const hl_timeline *stored, const hl_time *own)
{
    for (size_t i = 0; i < stored->count; i++)
        if (is_in_doubt(&stored->items[i], &writer->journal.timeline, own))
            return true;
    return hl_time_is_set(&writer->turn.java_instant);
}

static hl_beat beat_of(const hl_writer *writer, const hl_instant *instant)
{
    return hl_heartbeats_judge(&writer->turn.heartbeats, &instant->time, now_ms(writer));
}

static void find_java(hl_writer *writer, const hl_timeline *stored)
{
    hl_turn *turn = &writer->turn;
    turn->java_instant = (hl_time){0};
    for (size_t i = 0; i < stored->count; i++)
        if (stored->items[i].state != HL_STATE_COMPLETED && beat_of(writer, &stored->items[i]) == HL_BEAT_LIVE)
            turn->java_instant = stored->items[i].time;
    turn->meets_java |= hl_time_is_set(&turn->java_instant);
}

/* Lists the timeline during a turn. Java removes a heartbeat once its instant has completed, so the heartbeats count
 * only between two listings that agree. */
static hl_status look(hl_writer *writer, const hl_time *own, hl_timeline *out, hl_error *err)
{
    hl_status status = needs_java_lock(writer) ? take_java_lock(writer, err) : HL_OK;
    if (status == HL_OK)
        status = hl_journal_list(&writer->journal, out, err);
    for (bool is_steady = false; status == HL_OK && !is_steady && has_doubts(writer, out, own);) {
        hl_timeline earlier = hl_timeline_copy(out);
        status = hl_heartbeats_list(writer->storage, &writer->turn.heartbeats, err);
        find_java(writer, out);
        if (status == HL_OK && needs_java_lock(writer))
            status = take_java_lock(writer, err);
        if (status == HL_OK)
            status = hl_journal_list(&writer->journal, out, err);
        is_steady = hl_timelines_agree(&earlier, out);
        hl_vec_free(&earlier);
    }
    writer->turn.looked_us = hl_monotonic_us();
    return status;
}

/* A Java writer that is not set up for company has no heartbeat and looks for no conflict. One that is set up for it
 * removes its heartbeat when it gives up. */
static hl_status check_for_strangers(hl_writer *writer, const hl_timeline *stored, const hl_time *own, hl_error *err)
{
    for (size_t i = 0; !writer->turn.meets_java && i < stored->count; i++) {
        const hl_instant *instant = &stored->items[i];
        if (instant->action <= HL_ACTION_REPLACECOMMIT && is_in_doubt(instant, stored, own) &&
            beat_of(writer, instant) == HL_BEAT_NONE)
            return hl_fail(err, HL_CONFLICT,
                           "another engine is writing %s to %s without a heartbeat, so nothing more was committed; "
                           "run again once it has finished, or give both "
                           "hoodie.write.concurrency.mode=OPTIMISTIC_CONCURRENCY_CONTROL",
                           instant->time.text, writer->storage->location);
    }
    return HL_OK;
}

hl_status hl_turn_recover(hl_writer *writer, hl_error *err)
{
    hl_journal *journal = &writer->journal;
    /* Java may be rolling back too, and what is dead can wait. */
    if (hl_time_is_set(&writer->turn.java_instant))
        return HL_OK;
    hl_status status = hl_recover(journal, err);
    if (status == HL_OK)
        status =
            hl_heartbeats_sweep(writer->storage, &writer->turn.heartbeats, &journal->timeline, now_ms(writer), err);
    return status;
}

static bool has_leftovers(const hl_timeline *timeline)
{
    for (size_t i = 0; i < timeline->count; i++)
        if (is_in_doubt(&timeline->items[i], timeline, NULL))
            return true;
    return false;
}

/* Whether the table's rules and schema are still those that the writer and its callers are bound to. */
static hl_status check_shape(hl_writer *writer, bool *is_same, hl_error *err)
{
    hl_table *now = NULL;
    hl_table_schema schema = {0};
    hl_status status = hl_table_load(writer->storage, &now, err);
    if (status == HL_OK)
        status = hl_table_check_writable(now, err);
    if (status == HL_OK)
        status = hl_metadata_check_keepable(now, err);
    *is_same = status == HL_OK && now->config.version == writer->config.version &&
               now->config.is_merge_on_read == writer->config.is_merge_on_read;
    if (*is_same)
        status = hl_table_schema_load(now, &writer->journal.timeline, NULL, &schema, err);
    const char *known = writer->turn.stored_schema;
    *is_same = *is_same && strcmp(schema.avro_json ? schema.avro_json : "", known ? known : "") == 0;
    hl_table_schema_free(&schema);
    hl_table_free(now);
    return status;
}

static hl_status take_in(hl_writer *writer, const hl_news *news, bool is_unrelated, hl_error *err)
{
    hl_index *index = &writer->index;
    bool is_same = !is_unrelated;
    hl_status status = writer->journal.lock ? writer->journal.lock->check(writer->journal.lock, err) : HL_OK;
    if (status == HL_OK && is_same)
        status = check_shape(writer, &is_same, err);
    if (status != HL_OK)
        return status;
    bool has_rows = index->touched.count || index->applied || index->stale;
    if (!is_same || (has_rows && (writer->rewrites_all || hl_news_concern(news, index))))
        return fail_as_outdated(writer, &news->instant, err);

    hl_position_outdate(&writer->position);
    if (!has_rows)
        hl_index_end_commit(index);
    if (hl_news_are_confined(news, index)) {
        status = hl_layout_reopen(index->layout, &news->partitions, err);
    } else if (has_rows) {
        writer->turn.must_forget = true;
    } else {
        hl_index_forget(index);
        hl_graves_free(&index->graves);
    }
    hl_writer_refresh_files(writer);
    return status;
}

static bool has_commit_in_common(const hl_timeline *before, const hl_timeline *now)
{
    bool had_any = false;
    for (size_t i = 0; i < before->count; i++) {
        had_any |= hl_instant_is_completed_write(&before->items[i]);
        if (hl_instant_is_completed_write(&before->items[i]) && hl_timeline_find(now, &before->items[i].time))
            return true;
    }
    return !had_any;
}

static hl_status catch_up(hl_writer *writer, hl_error *err)
{
    hl_journal *journal = &writer->journal;
    hl_timeline other = {0};
    hl_news news = {0};
    hl_status status = look(writer, NULL, &other, err);
    if (status == HL_OK)
        status = check_for_strangers(writer, &other, NULL, err);
    if (status == HL_OK && (!hl_timelines_agree(&journal->timeline, &other) || has_leftovers(&other))) {
        hl_timeline before = journal->timeline;
        hl_keeper_doubt(journal->keeper);
        journal->timeline = other;
        other = before;
        /* It may have been overwritten by a table with other rules. */
        bool is_unrelated = !has_commit_in_common(&before, &journal->timeline);
        if (!is_unrelated && has_leftovers(&journal->timeline))
            status = hl_turn_recover(writer, err);
        if (status == HL_OK)
            status = hl_news_gather(journal->table, &before, &journal->timeline, &news, err);
        if (status == HL_OK && hl_time_is_set(&news.instant))
            status = take_in(writer, &news, is_unrelated, err);
        if (hl_turn_has_lost_file(writer, status)) {
            writer->turn.is_outdated = true;
            status = HL_CONFLICT;
        }
        /* What was not taken in must not pass for known. */
        writer->turn.is_broken = status != HL_OK;
    }
    hl_news_free(&news);
    hl_vec_free(&other);
    return status;
}

static void release(hl_writer *writer)
{
    hl_pulse_stop(&writer->journal.heartbeat, false);
    /* After a stall that cost us the turn, the file is another's. */
    hl_error ignored;
    hl_lock *lock = writer->journal.turn;
    hl_pulse_stop(&writer->turn.java_lock, writer->turn.java_lock && lock->check(lock, &ignored) == HL_OK);
    hl_lock_release(&writer->journal.turn);
    writer->turn.depth = 0;
    writer->turn.is_reserved = false;
}

hl_status hl_writer_take_turn(hl_writer *writer, hl_error *err)
{
    if (writer->turn.is_broken)
        return hl_fail(err, HL_CONFLICT, "another writer has changed %s under this one", writer->storage->location);
    if (hl_options_boolean(writer->options, "dry-run"))
        return hl_fail(err, HL_BAD_OPTION, "this command has no dry run; nothing is written");
    if (!writer->journal.table)
        return hl_writer_make_table(writer, err);
    if (writer->turn.depth++)
        return HL_OK;
    hl_status status = hl_turn_await(writer->storage, &writer->journal.turn, err);
    if (status == HL_OK)
        status = catch_up(writer, err);
    if (status != HL_OK)
        release(writer);
    return status;
}

void hl_writer_end_turn(hl_writer *writer)
{
    if (writer->turn.depth > 1)
        writer->turn.depth--;
    else if (writer->turn.depth)
        release(writer);
}

static hl_status claim_all(hl_writer *writer, hl_error *err)
{
    hl_status status = HL_OK;
    for (int claim = 0; status == HL_OK && claim < HL_CLAIM_COUNT; claim++)
        if (!writer->turn.claims[claim])
            status = hl_claim_await(writer->storage, (hl_claim)claim, &writer->turn.claims[claim], err);
    return status;
}

hl_status hl_writer_hold_still(hl_writer *writer, hl_error *err)
{
    hl_status status = claim_all(writer, err);
    if (status == HL_OK)
        status = hl_writer_take_turn(writer, err);
    if (status == HL_OK)
        status = hl_turn_check_no_java(writer, err);
    return status;
}

hl_status hl_turn_check_no_java(const hl_writer *writer, hl_error *err)
{
    if (!hl_time_is_set(&writer->turn.java_instant))
        return HL_OK;
    return hl_fail(err, HL_CONFLICT,
                   "another engine is writing %s to %s; if it has died, its heartbeat expires within two minutes",
                   writer->turn.java_instant.text, writer->storage->location);
}

/* A run removes the hidden letters that no commit names, which would include another run's newest. */
static hl_status lock_dead_letters(hl_writer *writer, hl_error *err)
{
    const char *location = hl_options_get(writer->options, "dead-letters");
    if (!location || writer->turn.letters_lock)
        return HL_OK;
    hl_storage *folder;
    hl_status status = hl_storage_open(location, writer->options, &folder, err);
    if (status != HL_OK)
        return status;
    char *path =
        hl_format(HL_LOCKS_DIR "/letters-%08x.lock", (unsigned)hl_key_hash_of(hl_view_of(folder->location)).low);
    status = writer->storage->ops->lock(writer->storage, path, &writer->turn.letters_lock, err);
    if (status == HL_CONFLICT)
        hl_error_add_context(err, "give each run a folder of its own for --dead-letters");
    free(path);
    hl_storage_free(folder);
    return status;
}

hl_status hl_turn_begin_first(hl_writer *writer, hl_error *err)
{
    const hl_options *options = writer->options;
    const char *unfit = hl_turn_is_javas_lease(writer->storage) ? "file-system" : "storage";
    if (hl_options_is(options, "hoodie.write.lock.provider", unfit))
        return hl_fail(err, HL_BAD_OPTION, "hoodie.write.lock.provider: the lock of %s is that of Hudi's %s",
                       writer->storage->location,
                       hl_turn_is_javas_lease(writer->storage) ? "StorageBasedLockProvider"
                                                               : "FileSystemBasedLockProvider");
    writer->turn.meets_java |= hl_options_is(options, "hoodie.write.concurrency.mode", "optimistic");
    hl_status status = writer->manner & HL_WRITER_EXCLUSIVE || writer->erases_first
                           ? hl_journal_lock(&writer->journal, writer->storage, err)
                           : HL_OK;
    if (status == HL_OK && writer->topics.count && !writer->journal.lock)
        status = hl_streams_join(writer->storage, &writer->topics, &writer->journal.lock, err);
    if (status == HL_OK)
        status = lock_dead_letters(writer, err);
    if (status == HL_OK && writer->erases_first)
        status = claim_all(writer, err);
    if (status == HL_OK)
        status = hl_turn_await(writer->storage, &writer->journal.turn, err);
    writer->turn.depth = status == HL_OK;
    if (status == HL_OK && writer->topics.count && !writer->erases_first)
        status = hl_streams_check_welcome(writer->storage, err);
    return status;
}

hl_status hl_turn_first_look(hl_writer *writer, hl_error *err)
{
    hl_timeline stored = {0};
    hl_status status = hl_heartbeats_list(writer->storage, &writer->turn.heartbeats, err);
    if (status == HL_OK)
        status = look(writer, NULL, &stored, err);
    if (status == HL_OK && writer->manner & HL_WRITER_RETRY)
        status = check_for_strangers(writer, &stored, NULL, err);
    hl_vec_free(&writer->journal.timeline);
    writer->journal.timeline = stored;
    return status;
}

static bool has_missed_changes(hl_writer *writer)
{
    hl_timeline stored = {0};
    hl_error ignored; /* The next turn will meet it again. */
    bool differs = hl_journal_list(&writer->journal, &stored, &ignored) == HL_OK &&
                   !hl_timelines_agree(&writer->journal.timeline, &stored);
    hl_vec_free(&stored);
    return differs;
}

/* Catching up now spares a retry later. Reading remembered deletes also tidies their files, which takes a turn. */
hl_status hl_turn_begin_batch(hl_writer *writer, hl_error *err)
{
    hl_turn *turn = &writer->turn;
    if (!writer->journal.table || hl_options_boolean(writer->options, "dry-run"))
        return hl_graves_refresh(&writer->index.graves, &writer->journal, false, err);
    bool needs_turn =
        turn->reserves || hl_graves_are_due(&writer->index.graves, now_ms(writer)) ||
        (!turn->depth && hl_monotonic_us() - turn->looked_us > FRESH_LOOK_US && has_missed_changes(writer));
    hl_status status = needs_turn ? hl_sealed_settle(writer, err) : HL_OK;
    if (status == HL_OK && needs_turn)
        status = hl_writer_take_turn(writer, err);
    if (status != HL_OK)
        return status;
    status = hl_graves_refresh(&writer->index.graves, &writer->journal, needs_turn, err);
    if (turn->reserves && !turn->is_reserved)
        turn->is_reserved = true;
    else if (needs_turn)
        hl_writer_end_turn(writer);
    return status;
}

void hl_turn_end_batch(hl_writer *writer, bool is_committed)
{
    hl_turn *turn = &writer->turn;
    if (is_committed) {
        free(turn->stored_schema);
        turn->stored_schema = hl_text_copy(writer->schema.avro_json);
        turn->has_committed = true;
    }
    if (turn->is_reserved)
        hl_writer_end_turn(writer);
    turn->is_reserved = false;
    hl_writer_end_turn(writer);
}

hl_status hl_turn_confirm(hl_writer *writer, const hl_time *own, hl_error *err)
{
    hl_journal *journal = &writer->journal;
    hl_timeline stored = {0};
    hl_news news = {0};
    hl_status status = look(writer, own, &stored, err);
    if (status == HL_OK && !hl_timelines_agree(&journal->timeline, &stored)) {
        hl_keeper_doubt(journal->keeper);
        /* Where the turn has been lost, its new holder is the one to name. */
        status = journal->turn->check(journal->turn, err);
        if (status == HL_OK)
            status = check_for_strangers(writer, &stored, own, err);
        if (status == HL_OK)
            status = hl_news_gather(journal->table, &journal->timeline, &stored, &news, err);
        if (status == HL_OK &&
            (hl_time_is_set(&news.instant) || hl_timeline_oldest_pending(&stored, HL_ACTION_ROLLBACK)))
            status = fail_as_outdated(writer, hl_time_is_set(&news.instant) ? &news.instant : own, err);
        if (status == HL_OK) {
            hl_vec_free(&journal->timeline);
            journal->timeline = hl_timeline_copy(&stored);
        }
    }
    hl_news_free(&news);
    hl_vec_free(&stored);
    return status;
}

/* Nobody starts a service without a turn, so the answer holds for the rest of this one. */
static hl_status find_running_elsewhere(hl_writer *writer, hl_claim claim, bool *out, hl_error *err)
{
    hl_lock *lock = NULL;
    bool is_ours = writer->turn.runs[claim] || writer->turn.claims[claim];
    hl_status status = is_ours ? HL_OK : hl_claim_try(writer->storage, claim, &lock, err);
    *out = !is_ours && !lock;
    hl_lock_release(&lock);
    return status;
}

hl_status hl_turn_yield_to(hl_writer *writer, hl_claim claim, const hl_time *instant, hl_error *err)
{
    if (hl_heartbeats_judge(&writer->turn.heartbeats, instant, now_ms(writer)) == HL_BEAT_LIVE)
        return hl_turn_check_no_java(writer, err);
    bool is_running;
    hl_status status = find_running_elsewhere(writer, claim, &is_running, err);
    if (status != HL_OK || !is_running)
        return status;
    release(writer);
    writer->turn.awaited = claim;
    writer->turn.has_yielded = true;
    return fail_as_outdated(writer, instant, err);
}

hl_status hl_turn_sweep_drafts(hl_writer *writer, hl_error *err)
{
    hl_entries drafts = {0};
    hl_status status = writer->storage->ops->list(writer->storage, HL_DRAFTS_DIR, &drafts, err);
    bool stays = drafts.count == 0;
    for (int claim = 0; status == HL_OK && !stays && claim < HL_CLAIM_COUNT; claim++)
        status = find_running_elsewhere(writer, (hl_claim)claim, &stays, err);
    hl_entries_free(&drafts);
    return status == HL_OK && !stays ? writer->storage->ops->remove_tree(writer->storage, HL_DRAFTS_DIR, err) : status;
}

void hl_turn_release_claims(hl_writer *writer)
{
    for (size_t i = 0; i < HL_CLAIM_COUNT; i++)
        hl_lock_release(&writer->turn.claims[i]);
}

void hl_writer_reserve(hl_writer *writer, bool reserves)
{
    writer->turn.reserves = reserves;
}

bool hl_turn_has_lost_file(hl_writer *writer, hl_status status)
{
    return (status == HL_NOT_FOUND || status == HL_CORRUPT) && writer->journal.timeline.count &&
           has_missed_changes(writer);
}

bool hl_writer_should_retry(hl_writer *writer, hl_status status, const hl_error *err)
{
    if (!writer || (writer->turn.has_committed && !writer->topics.count))
        return false;
    if (status == HL_CONFLICT ? !writer->turn.is_outdated : !hl_turn_has_lost_file(writer, status))
        return false;
    hl_log(HL_LOG_INFO, "%s; trying again on top of that", err->message);
    release(writer);
    hl_lock *claim = NULL;
    hl_error ignored; /* The next try will meet it again. */
    if (writer->turn.has_yielded && hl_claim_await(writer->storage, writer->turn.awaited, &claim, &ignored) == HL_OK)
        hl_lock_release(&claim);
    return true;
}

void hl_turn_free(hl_writer *writer)
{
    hl_turn *turn = &writer->turn;
    release(writer);
    hl_turn_release_claims(writer);
    hl_lock_release(&turn->letters_lock);
    hl_storage_free(turn->java_lock_folder);
    hl_entries_free(&turn->heartbeats);
    free(turn->stored_schema);
}
