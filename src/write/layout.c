#include "write/layout.h"

#include "table/file_name.h"

/* Takes `slice`. */
static hl_file_group *adopt(hl_layout *layout, hl_partition *partition, hl_file_slice slice)
{
    HL_ASSERT(layout->groups.count < HL_NO_GROUP);
    hl_file_group *group = hl_new(hl_file_group);
    *group = (hl_file_group){.slice = slice, .partition = partition, .number = (uint32_t)layout->groups.count};
    hl_vec_push(&layout->groups, group);
    hl_vec_push(&partition->groups, group);
    return group;
}

hl_file_group *hl_layout_add_named_group(hl_layout *layout, hl_partition *partition, char *file_id)
{
    return adopt(layout, partition, (hl_file_slice){.partition = hl_text_copy(partition->path), .file_id = file_id});
}

hl_file_group *hl_layout_add_group(hl_layout *layout, hl_partition *partition, ptrdiff_t bucket)
{
    return hl_layout_add_named_group(layout, partition, hl_file_id_new(bucket));
}

void hl_layout_retire_group(hl_layout *layout, hl_file_group *group, hl_file_group *successor)
{
    hl_file_groups *live = &group->partition->groups;
    size_t kept = 0;
    for (size_t i = 0; i < live->count; i++)
        if (live->items[i] != group)
            live->items[kept++] = live->items[i];
    live->count = kept;
    hl_file_slice_free(&group->slice);
    group->slice = (hl_file_slice){0};
    group->successor = successor;
    if (successor)
        successor->has_unread_keys |= group->has_unread_keys;
    layout->retired_count++;
}

/* A partition that is not open has not changed in this run, so one view serves until another writer commits. */
static hl_status open_view(hl_layout *layout, hl_error *err)
{
    hl_journal *journal = layout->journal;
    return layout->view ? HL_OK : hl_file_view_open(journal->table, &journal->timeline, NULL, &layout->view, err);
}

/* Not the hash that keys have, or key 1 in partition 2 would be key 2 in partition 1. That of the first reading must
 * never change, since remembered deletes are stored under it. */
static hl_key_hash salt_of(const char *path, uint32_t readings)
{
    XXH128_hash_t hash = XXH3_128bits_withSeed(path, strlen(path), 1 + (uint64_t)readings);
    return (hl_key_hash){hash.low64, hash.high64};
}

hl_status hl_layout_partition(hl_layout *layout, const char *path, hl_partition **out, hl_error *err)
{
    ptrdiff_t known = hl_intern_find(&layout->paths, hl_view_of(path));
    if (known >= 0) {
        *out = layout->partitions.items[known];
        return HL_OK;
    }
    hl_file_slices slices = {0};
    bool may_have_files = layout->journal->table && !layout->ignores_files;
    hl_status status = may_have_files ? open_view(layout, err) : HL_OK;
    if (may_have_files && status == HL_OK)
        status = hl_file_view_latest(layout->view, path, &slices, err);
    if (status != HL_OK) {
        hl_file_slices_free(&slices);
        return status;
    }
    hl_partition *partition = *out = hl_new(hl_partition);
    *partition = (hl_partition){.path = hl_text_copy(path), .salt = salt_of(path, 0), .has_files = slices.count > 0};
    for (size_t i = 0; i < slices.count; i++)
        adopt(layout, partition, slices.items[i]);
    hl_vec_free(&slices);
    hl_intern_add(&layout->paths, hl_view_of(path));
    hl_vec_push(&layout->partitions, partition);
    if (!layout->directory.slots)
        layout->directory = hl_directory_make(layout->directory_bytes);
    return HL_OK;
}

static hl_status reopen(hl_layout *layout, hl_partition *partition, hl_error *err)
{
    hl_file_slices slices = {0};
    hl_status status = open_view(layout, err);
    if (status == HL_OK)
        status = hl_file_view_latest(layout->view, partition->path, &slices, err);
    while (partition->groups.count)
        hl_layout_retire_group(layout, partition->groups.items[0], NULL);
    hl_vec_free(&partition->groups);
    hl_vec_free(&partition->by_bucket);
    *partition = (hl_partition){.path = partition->path,
                                .salt = salt_of(partition->path, partition->readings + 1),
                                .readings = partition->readings + 1,
                                .has_files = slices.count > 0};
    for (size_t i = 0; i < slices.count; i++)
        adopt(layout, partition, slices.items[i]);
    hl_vec_free(&slices);
    return status;
}

hl_status hl_layout_reopen(hl_layout *layout, const hl_names *paths, hl_error *err)
{
    hl_file_view_free(layout->view);
    layout->view = NULL;
    layout->has_all_partitions = layout->has_stored_paths = false;
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < paths->count; i++) {
        ptrdiff_t known = hl_intern_find(&layout->paths, hl_view_of(paths->items[i]));
        if (known >= 0)
            status = reopen(layout, layout->partitions.items[known], err);
    }
    return status;
}

static hl_status list_stored(hl_layout *layout, hl_names *out, hl_error *err)
{
    if (!layout->journal->table)
        return HL_OK;
    hl_status status = open_view(layout, err);
    return status == HL_OK ? hl_file_view_partitions(layout->view, out, err) : status;
}

hl_status hl_layout_open_all(hl_layout *layout, hl_error *err)
{
    hl_names paths = {0};
    hl_partition *partition;
    hl_status status = layout->has_all_partitions ? HL_OK : list_stored(layout, &paths, err);
    for (size_t i = 0; status == HL_OK && i < paths.count; i++)
        status = hl_layout_partition(layout, paths.items[i], &partition, err);
    layout->has_all_partitions = status == HL_OK;
    hl_names_free(&paths);
    return status;
}

static void note_path(hl_layout *layout, const char *path)
{
    hl_intern_add(&layout->stored_paths, hl_view_of(path));
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        hl_intern_add(&layout->parent_paths, hl_view_at(path, (size_t)(slash - path)));
}

static char *find_clash(const hl_layout *layout, const char *path)
{
    if (hl_intern_find(&layout->parent_paths, hl_view_of(path)) >= 0)
        return hl_format("%s/...", path);
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        if (hl_intern_find(&layout->stored_paths, hl_view_at(path, (size_t)(slash - path))) >= 0)
            return hl_text_of_view(hl_view_at(path, (size_t)(slash - path)));
    return NULL;
}

hl_status hl_layout_claim_path(hl_layout *layout, const char *path, char **clash, hl_error *err)
{
    hl_names paths = {0};
    hl_status status = layout->has_stored_paths ? HL_OK : list_stored(layout, &paths, err);
    for (size_t i = 0; i < paths.count; i++)
        note_path(layout, paths.items[i]);
    hl_names_free(&paths);
    layout->has_stored_paths = status == HL_OK;
    *clash = status == HL_OK ? find_clash(layout, path) : NULL;
    if (status == HL_OK && !*clash)
        note_path(layout, path);
    return status;
}

hl_file_group *hl_partition_find_group(const hl_partition *partition, const char *file_id)
{
    for (size_t i = 0; i < partition->groups.count; i++)
        if (strcmp(partition->groups.items[i]->slice.file_id, file_id) == 0)
            return partition->groups.items[i];
    return NULL;
}

void hl_file_group_set_base(hl_file_group *group, char *name, uint64_t size, const hl_time *time, size_t merged_logs)
{
    hl_file_slice *slice = &group->slice;
    free(slice->base.name);
    slice->base = (hl_data_file){.name = name, .size = size, .time = *time};
    slice->base_instant = *time;
    for (size_t i = 0; i < slice->logs.count; i++) {
        if (i < merged_logs)
            free(slice->logs.items[i].name);
        else
            slice->logs.items[i - merged_logs] = slice->logs.items[i];
    }
    slice->logs.count -= merged_logs;
    group->partition->has_files = true;
}

void hl_layout_reset(hl_layout *layout)
{
    for (size_t i = 0; i < layout->groups.count; i++) {
        hl_file_group *group = layout->groups.items[i];
        hl_file_slice_free(&group->slice);
        hl_pending_free(&group->pending);
        hl_vec_free(&group->picked);
        hl_buf_free(&group->picked_kinds);
        free(group);
    }
    for (size_t i = 0; i < layout->partitions.count; i++) {
        hl_partition *partition = layout->partitions.items[i];
        free(partition->path);
        hl_vec_free(&partition->groups);
        hl_vec_free(&partition->by_bucket);
        free(partition);
    }
    hl_vec_free(&layout->groups);
    hl_vec_free(&layout->partitions);
    hl_file_view_free(layout->view);
    hl_intern_free(&layout->paths);
    hl_intern_free(&layout->stored_paths);
    hl_intern_free(&layout->parent_paths);
    hl_directory_free(&layout->directory);
    *layout = (hl_layout){
        .journal = layout->journal, .directory_bytes = layout->directory_bytes, .ignores_files = layout->ignores_files};
}
