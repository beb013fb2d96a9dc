#include "table/log_damage.h"

#include <inttypes.h>

#include "table/commit.h"
#include "table/log_order.h"

/* Layout 2: the file is one commit's, which is completed. With no size on record, only what follows its last whole
 * block and does not claim to be a block of it is let pass. */
static bool is_damage_in_own_log(const hl_data_file *log, const hl_log_block *block, bool is_last)
{
    hl_time time;
    if (log->committed_size > 0)
        return block->offset < log->committed_size;
    return !is_last || block->offset == 0 || hl_log_block_time(block, &time);
}

/* Layout 1: commits may append to the file after a failed one, and so may a retry within one commit. Whatever went
 * before, the bytes that a commit ended with were whole. */
static bool is_damage_in_shared_log(const hl_timeline *timeline, const hl_data_file *log, const hl_log_block *block,
                                    bool is_last)
{
    hl_time time, next_time;
    bool has_time = hl_log_block_time(block, &time);
    if (block->offset >= log->committed_size || (has_time && !hl_timeline_is_committed(timeline, &time)))
        return false;
    if (is_last || block->offset + block->size >= log->committed_size)
        return true;
    bool is_retried = has_time && block[1].type != HL_BLOCK_DELETE && hl_log_block_time(&block[1], &next_time) &&
                      hl_time_compare(&time, &next_time) == 0;
    return has_time && !is_retried && hl_timeline_find(timeline, &time);
}

hl_status hl_log_check_damage(const hl_table *table, const hl_timeline *timeline, const char *partition,
                              const hl_data_file *log, const hl_log_blocks *blocks, hl_error *err)
{
    for (size_t i = 0; i < blocks->count; i++) {
        const hl_log_block *block = &blocks->items[i];
        bool is_last = i + 1 == blocks->count;
        if (block->type != HL_BLOCK_CORRUPT ||
            !(table->dialect.has_completion_times ? is_damage_in_own_log(log, block, is_last)
                                                  : is_damage_in_shared_log(timeline, log, block, is_last)))
            continue;
        return hl_fail(err, HL_CORRUPT,
                       "%s/%s%s%s is damaged: a completed commit wrote a block at byte %" PRIu64 " that is not whole",
                       table->storage->location, partition, *partition ? "/" : "", log->name, block->offset);
    }
    return HL_OK;
}

static bool is_announced(hl_table *table, const hl_instant *instant, const char *partition, const char *name)
{
    json_t *profile = NULL;
    hl_written_files files = {0};
    hl_error ignored; /* The log's own failure is then reported. */
    if (hl_instant_read(table, instant, HL_STATE_INFLIGHT, &profile, &ignored) == HL_OK)
        hl_commit_list_files(profile, &files);
    bool is_named = false;
    for (size_t i = 0; i < files.count; i++)
        is_named |= strcmp(files.items[i].name, name) == 0 && strcmp(files.items[i].partition, partition) == 0;
    hl_written_files_free(&files);
    json_decref(profile);
    return is_named;
}

bool hl_log_is_unfinished(hl_table *table, const hl_timeline *timeline, const char *partition, const hl_data_file *log)
{
    for (const hl_instant *at = timeline->items; !log->committed_size && at != timeline->items + timeline->count; at++)
        if (at->action == HL_ACTION_DELTACOMMIT && at->state == HL_STATE_INFLIGHT &&
            is_announced(table, at, partition, log->name))
            return true;
    return false;
}
