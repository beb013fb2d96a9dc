#include "read/changes.h"

#include "table/file_name.h"
#include "table/schema.h"

static bool is_selected(const hl_changes *changes, const hl_time *time)
{
    return hl_time_is_set(&changes->after) ? hl_time_compare(time, &changes->after) > 0
                                           : hl_timeline_find(&changes->commits, time) != NULL;
}

static bool reaches_archive(const hl_changes *changes, const hl_timeline *timeline)
{
    const hl_instant *first = hl_timeline_first_write(timeline);
    if (hl_time_is_set(&changes->after))
        return first && hl_time_compare(&changes->after, &first->time) < 0;
    for (size_t i = 0; i < changes->commits.count; i++)
        if (!hl_timeline_find(timeline, &changes->commits.items[i].time))
            return true;
    return false;
}

static void add_groups(json_t *groups, const json_t *commit)
{
    hl_written_files files = {0};
    hl_commit_list_files(commit, &files);
    for (size_t i = 0; i < files.count; i++) {
        hl_file_name name;
        const char *partition = files.items[i].partition;
        if (!hl_file_name_parse(files.items[i].name, &name))
            continue;
        if (!json_object_get(groups, partition))
            json_object_set_new_nocheck(groups, partition, json_object());
        json_object_setn_new_nocheck(json_object_get(groups, partition), name.file_id.data, name.file_id.size,
                                     json_true());
    }
    hl_written_files_free(&files);
}

/* Services count like any commit: clustering takes selected rows into new file groups. */
hl_status hl_changes_locate(hl_changes *changes, hl_table *table, const hl_timeline *timeline, const hl_time *as_of,
                            hl_error *err)
{
    changes->has_all_groups = reaches_archive(changes, timeline);
    changes->groups = json_object();
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && !changes->has_all_groups && i < timeline->count; i++) {
        const hl_instant *instant = &timeline->items[i];
        if (!hl_instant_is_completed_write(instant) || !is_selected(changes, &instant->time) ||
            (as_of && hl_time_compare(&instant->time, as_of) > 0))
            continue;
        json_t *commit = NULL;
        status = hl_instant_read(table, instant, HL_STATE_COMPLETED, &commit, err);
        add_groups(changes->groups, commit);
        /* An empty file is a valid commit, whose files count although it names none. */
        changes->has_all_groups = status == HL_NOT_FOUND || (commit && json_object_size(commit) == 0);
        status = status == HL_NOT_FOUND ? HL_OK : status;
        json_decref(commit);
    }
    return status;
}

void hl_changes_list_partitions(const hl_changes *changes, hl_names *out)
{
    const char *partition;
    json_t *file_ids;
    json_object_foreach(changes->groups, partition, file_ids) hl_names_add(out, partition);
    hl_names_sort(out);
}

bool hl_changes_has_group(const hl_changes *changes, const hl_file_slice *slice)
{
    return changes->has_all_groups ||
           json_object_get(json_object_get(changes->groups, slice->partition), slice->file_id);
}

hl_predicate hl_changes_predicate(const hl_changes *changes, hl_scalar *value)
{
    bool is_listed = changes->commits.count > 0;
    const hl_time *bound = is_listed ? &changes->commits.items[0].time : &changes->after;
    *value = (hl_scalar){.type = HL_TYPE_STRING, .bytes = hl_view_of(bound->text)};
    return (hl_predicate){hl_meta_names[HL_META_COMMIT_TIME], is_listed ? HL_GREATER_OR_EQUAL : HL_GREATER, value, 1};
}

size_t hl_changes_select(const hl_changes *changes, const hl_column *commit_times, uint32_t *rows)
{
    size_t count = 0;
    hl_view last = {0};
    bool is_last_selected = false;
    for (size_t row = 0; row < commit_times->length; row++) {
        hl_view text = hl_column_is_null(commit_times, row) ? (hl_view){0} : hl_column_view(commit_times, row);
        if (!hl_view_equal(text, last)) {
            hl_time time;
            is_last_selected = hl_time_parse(text, &time) && is_selected(changes, &time);
            last = text;
        }
        rows[count] = (uint32_t)row;
        count += is_last_selected;
    }
    return count;
}

void hl_changes_free(hl_changes *changes)
{
    hl_vec_free(&changes->commits);
    json_decref(changes->groups);
    changes->groups = NULL;
}
