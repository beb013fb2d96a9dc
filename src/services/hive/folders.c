#include "services/hive/folders.h"

#include "base/intern.h"
#include "table/commit.h"
#include "table/file_name.h"

hl_hive_mark hl_hive_mark_of(const hl_timeline *timeline)
{
    hl_hive_mark mark = {0};
    for (size_t i = 0; i < timeline->count; i++) {
        const hl_instant *instant = &timeline->items[i];
        if (!hl_instant_is_completed_write(instant))
            continue;
        mark.instant = instant->time;
        if (hl_time_compare(&instant->completed, &mark.completed) > 0)
            mark.completed = instant->completed;
    }
    return mark;
}

bool hl_hive_mark_equal(const hl_hive_mark *a, const hl_hive_mark *b)
{
    return hl_time_compare(&a->instant, &b->instant) == 0 && hl_time_compare(&a->completed, &b->completed) == 0;
}

bool hl_hive_is_past_mark(const hl_instant *instant, const hl_hive_mark *mark)
{
    return hl_instant_is_completed_write(instant) &&
           (hl_time_compare(&instant->time, &mark->instant) > 0 ||
            (hl_time_is_set(&mark->completed) && hl_time_compare(&instant->completed, &mark->completed) > 0));
}

static hl_status sort_by_life(hl_table *table, const hl_timeline *timeline, const hl_names *folders,
                              const atomic_bool *is_cancelled, hl_hive_folders *out, hl_error *err)
{
    hl_file_view *view = NULL;
    hl_status status = folders->count ? hl_file_view_open(table, timeline, NULL, &view, err) : HL_OK;
    for (size_t i = 0; status == HL_OK && i < folders->count; i++) {
        hl_file_slices slices = {0};
        status = *is_cancelled ? hl_fail(err, HL_CANCELLED, "the run ended while the table was being listed")
                               : hl_file_view_latest(view, folders->items[i], &slices, err);
        hl_names_add(slices.count ? &out->live : &out->emptied, folders->items[i]);
        hl_file_slices_free(&slices);
    }
    hl_file_view_free(view);
    hl_names_sort(&out->live);
    return status;
}

static void add_folders(const json_t *commit, const char *member, hl_intern *out)
{
    const char *partition;
    json_t *files;
    json_object_foreach(json_object_get(commit, member), partition, files)
    {
        char *folder = hl_partition_normalize(partition);
        if (json_array_size(files))
            hl_intern_add(out, hl_view_of(folder));
        free(folder);
    }
}

/* Written folders go to `live`, unless files in them were also replaced: those are `doubtful`. */
static hl_status read_commits(hl_table *table, const hl_timeline *timeline, const hl_hive_mark *mark, hl_names *live,
                              hl_names *doubtful, hl_error *err)
{
    hl_intern written = {0};
    hl_intern replaced = {0};
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < timeline->count; i++) {
        if (!hl_hive_is_past_mark(&timeline->items[i], mark))
            continue;
        json_t *commit = NULL;
        status = hl_instant_read(table, &timeline->items[i], HL_STATE_COMPLETED, &commit, err);
        if (status == HL_OK && !hl_commit_is_service(commit)) {
            add_folders(commit, "partitionToWriteStats", &written);
            add_folders(commit, "partitionToReplaceFileIds", &replaced);
        }
        json_decref(commit);
    }
    for (size_t i = 0; i < written.ends.count; i++)
        if (hl_intern_find(&replaced, hl_intern_text(&written, i)) < 0)
            hl_vec_push(live, hl_text_of_view(hl_intern_text(&written, i)));
    for (size_t i = 0; i < replaced.ends.count; i++)
        hl_vec_push(doubtful, hl_text_of_view(hl_intern_text(&replaced, i)));
    hl_intern_free(&written);
    hl_intern_free(&replaced);
    return status;
}

hl_status hl_hive_folders_since(hl_table *table, const hl_timeline *timeline, const hl_hive_mark *mark,
                                const atomic_bool *is_cancelled, hl_hive_folders *out, hl_error *err)
{
    const hl_instant *marked = hl_timeline_find(timeline, &mark->instant);
    const hl_instant *first = hl_timeline_first_write(timeline);
    *out = (hl_hive_folders){.is_whole = !marked || !hl_instant_is_completed_write(marked) || !first ||
                                         hl_time_compare(&marked->time, &first->time) < 0};
    hl_names doubtful = {0};
    hl_status status = out->is_whole ? hl_table_list_partitions(table, &doubtful, err)
                                     : read_commits(table, timeline, mark, &out->live, &doubtful, err);
    if (status == HL_OK)
        status = sort_by_life(table, timeline, &doubtful, is_cancelled, out, err);
    hl_names_free(&doubtful);
    return status;
}

hl_status hl_hive_folders_recheck(hl_table *table, const hl_names *folders, const atomic_bool *is_cancelled,
                                  hl_hive_folders *out, hl_error *err)
{
    *out = (hl_hive_folders){0};
    hl_timeline timeline = {0};
    hl_status status = folders->count ? hl_timeline_load(table, &timeline, err) : HL_OK;
    if (status == HL_OK)
        status = sort_by_life(table, &timeline, folders, is_cancelled, out, err);
    hl_vec_free(&timeline);
    return status;
}

static int compare_to_name(const void *folder, const void *name)
{
    return strcmp(folder, *(char *const *)name);
}

bool hl_hive_folder_is_live(const hl_hive_folders *folders, const char *folder)
{
    const hl_names *live = &folders->live;
    return live->count && bsearch(folder, (const void *)live->items, live->count, sizeof(char *), compare_to_name);
}

void hl_hive_folders_free(hl_hive_folders *folders)
{
    hl_names_free(&folders->live);
    hl_names_free(&folders->emptied);
}
