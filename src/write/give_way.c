#include "write/give_way.h"

#include "base/log.h"
#include "write/markers.h"
#include "write/rollback.h"
#include "write/state.h"

/* A group that has just changed is likely to change again. */
enum {
    BUSY_MS = 600000
};

hl_status hl_clustering_remove_files(hl_table *table, const hl_instant *instant, hl_error *err)
{
    hl_instant_files files = {0};
    hl_status status = instant->state == HL_STATE_INFLIGHT ? hl_instant_files_find(table, instant, &files, err) : HL_OK;
    if (status == HL_OK)
        status = hl_undo_files(table, &instant->time, NULL, &files, err);
    hl_instant_files_free(&files);
    return status == HL_OK ? hl_markers_remove(table, &instant->time, err) : status;
}

/* It opens their partitions, which the layout would otherwise read later with the plan still in force. */
static hl_status release_groups(hl_layout *layout, const hl_file_slices *slices, hl_error *err)
{
    for (size_t i = 0; i < slices->count; i++) {
        hl_partition *partition;
        hl_status status = hl_layout_partition(layout, slices->items[i].partition, &partition, err);
        if (status != HL_OK)
            return status;
        hl_file_group *group = hl_partition_find_group(partition, slices->items[i].file_id);
        if (group)
            group->slice.is_clustering = false;
    }
    return HL_OK;
}

hl_status hl_clustering_withdraw(hl_writer *writer, const hl_instant *instant, const hl_clustering_plan *plan,
                                 hl_error *err)
{
    const hl_instant withdrawn = *instant; /* A copy, as `instant` may lie in the timeline. */
    if (hl_time_compare(&writer->clustering.time, &withdrawn.time) == 0)
        writer->clustering.stop(writer->clustering.context);
    hl_status status = hl_clustering_remove_files(writer->journal.table, &withdrawn, err);
    if (status == HL_OK)
        status = hl_journal_retract(&writer->journal, &withdrawn, HL_STATE_REQUESTED, err);
    for (size_t i = 0; status == HL_OK && i < plan->groups.count; i++)
        status = release_groups(&writer->layout, &plan->groups.items[i].slices, err);
    return status;
}

static bool holds(const hl_clustering_plan *plan, const hl_file_slice *wanted)
{
    for (size_t i = 0; i < plan->groups.count; i++) {
        const hl_file_slices *slices = &plan->groups.items[i].slices;
        for (size_t j = 0; j < slices->count; j++)
            if (strcmp(slices->items[j].file_id, wanted->file_id) == 0 &&
                strcmp(slices->items[j].partition, wanted->partition) == 0)
                return true;
    }
    return false;
}

hl_status hl_give_way_to_change(hl_writer *writer, const hl_file_slice *changed, hl_error *err)
{
    hl_status status = HL_OK;
    for (size_t i = writer->journal.timeline.count; status == HL_OK && i-- > 0;) {
        const hl_instant instant = writer->journal.timeline.items[i];
        if (instant.action != HL_ACTION_CLUSTERING || instant.state == HL_STATE_COMPLETED)
            continue;
        hl_clustering_plan plan;
        status = hl_clustering_plan_read(writer->journal.table, &instant, &plan, err);
        bool is_in_the_way = status == HL_OK && holds(&plan, changed);
        if (is_in_the_way)
            status = hl_turn_yield_to(writer, HL_CLAIM_CLUSTERING, &instant.time, err);
        if (is_in_the_way && status == HL_OK) {
            hl_log(HL_LOG_INFO, "clustering %s gives way to a change of the file group %s", instant.time.text,
                   changed->file_id);
            status = hl_clustering_withdraw(writer, &instant, &plan, err);
        }
        hl_clustering_plan_free(&plan);
    }
    return status;
}

hl_status hl_give_way_to_pending_rows(hl_writer *writer, hl_error *err)
{
    const hl_file_groups *touched = &writer->index.touched;
    for (size_t i = 0; i < touched->count; i++)
        if (touched->items[i]->slice.is_clustering)
            touched->items[i]->busy_until_ms = writer->journal.clock->now_ms(writer->journal.clock) + BUSY_MS;
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < touched->count; i++)
        if (touched->items[i]->slice.is_clustering)
            status = hl_give_way_to_change(writer, &touched->items[i]->slice, err);
    return status;
}
