#include "services/inventory.h"

#include "services/backlog.h"
#include "storage/overlap.h"
#include "table/archive.h"
#include "table/clean_plan.h"
#include "table/commit.h"
#include "table/file_name.h"
#include "table/member.h"

enum {
    AT_ONCE = 64 /* Commits or listings in memory. */
};

static const hl_time long_ago = {"0"};

static hl_stored_partition *partition_at(hl_inventory *inventory, const char *path)
{
    size_t number = hl_intern_add(&inventory->paths, hl_view_of(path));
    if (number == inventory->partitions.count) {
        hl_vec_push(&inventory->partitions, hl_new(hl_stored_partition));
        inventory->partitions.items[number]->path = hl_text_copy(path);
    }
    return inventory->partitions.items[number];
}

static size_t place_of(const hl_stored_groups *groups, hl_view file_id)
{
    size_t low = 0;
    for (size_t high = groups->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (hl_view_compare(hl_view_of(groups->items[middle]->file_id), file_id) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static hl_stored_group *find_group(const hl_stored_partition *partition, hl_view file_id)
{
    size_t at = place_of(&partition->groups, file_id);
    hl_stored_group *group = at < partition->groups.count ? partition->groups.items[at] : NULL;
    return group && hl_view_equal(hl_view_of(group->file_id), file_id) ? group : NULL;
}

static hl_stored_group *group_at(hl_stored_partition *partition, hl_view file_id)
{
    hl_stored_group *group = find_group(partition, file_id);
    if (group)
        return group;
    hl_stored_groups *groups = &partition->groups;
    size_t place = place_of(groups, file_id);
    group = hl_new(hl_stored_group);
    *group = (hl_stored_group){.partition = partition, .file_id = hl_text_of_view(file_id)};
    hl_vec_push(groups, group);
    for (size_t at = groups->count - 1; at > place; at--)
        groups->items[at] = groups->items[at - 1];
    groups->items[place] = group;
    return group;
}

static void watch(hl_inventory *inventory, hl_stored_group *group)
{
    if (!group->is_watched)
        hl_vec_push(&inventory->watched, group);
    group->is_watched = true;
}

static void doubt(hl_inventory *inventory, hl_stored_partition *partition, const hl_time *since)
{
    if (partition->is_listed)
        return;
    if (!hl_time_is_set(&partition->superseded))
        hl_vec_push(&inventory->unlisted, partition);
    if (!hl_time_is_set(&partition->superseded) || hl_time_compare(since, &partition->superseded) < 0)
        partition->superseded = *since;
}

static int compare_files(const hl_stored_file *a, const hl_stored_file *b)
{
    int order = hl_time_compare(&a->time, &b->time);
    order = order ? order : a->is_log - b->is_log;
    return order ? order : strcmp(a->name, b->name);
}

/* `write` is the instant that the name bears, if it is known. From version 8, a log belongs to the base file that was
 * begun before its commit completed. */
static void add_file(hl_inventory *inventory, hl_stored_partition *partition, const hl_entry *entry,
                     const hl_file_name *name, const hl_instant *write)
{
    hl_stored_file file = {entry->name, entry->size, name->time, name->is_log};
    if (name->is_log && write && write->is_completion_stored)
        file.time = write->completed;
    hl_stored_group *group = group_at(partition, name->file_id);
    size_t place = group->files.count;
    while (place > 0 && compare_files(&group->files.items[place - 1], &file) > 0)
        place--;
    if (place > 0 && compare_files(&group->files.items[place - 1], &file) == 0)
        return;
    file.name = hl_text_copy(entry->name);
    hl_vec_reserve(&group->files, group->files.count + 1);
    memmove(group->files.items + place + 1, group->files.items + place, (group->files.count++ - place) * sizeof file);
    group->files.items[place] = file;
    if (group->files.count > 1 && (!file.is_log || place == 0))
        watch(inventory, group);
}

static void note_stats(hl_inventory *inventory, const hl_instant *write, bool is_service,
                       hl_stored_partition *partition, const json_t *stats)
{
    for (size_t i = 0; i < json_array_size(stats); i++) {
        const json_t *stat = json_array_get(stats, i);
        const hl_entry entry = {(char *)hl_name_in_path(hl_member_text(stat, "path")),
                                hl_member_count(stat, "fileSizeInBytes")};
        hl_file_name name;
        if (!hl_file_name_parse(entry.name, &name))
            continue;
        if (partition->is_listed)
            add_file(inventory, partition, &entry, &name, write);
        /* Java calls the first base file of a group of logs new. */
        else if (!name.is_log && (is_service || strcmp(hl_member_text(stat, "prevCommit"), "null") != 0))
            doubt(inventory, partition, &write->time);
    }
}

static void note_replaced(hl_inventory *inventory, const hl_instant *write, hl_stored_partition *partition,
                          const json_t *file_ids)
{
    for (size_t i = 0; i < json_array_size(file_ids); i++) {
        const char *file_id = json_string_value(json_array_get(file_ids, i));
        hl_stored_group *group = group_at(partition, hl_view_of(file_id ? file_id : ""));
        group->replaced = write->time;
        watch(inventory, group);
        doubt(inventory, partition, &write->time);
    }
}

static void note_holder(hl_inventory *inventory, hl_keepsake keepsake, const hl_instant *write, const char *value)
{
    if (value && *value && hl_time_compare(&write->time, &inventory->holders[keepsake]) > 0)
        inventory->holders[keepsake] = write->time;
}

static hl_stored_partition *partition_named(hl_inventory *inventory, const char *in_metadata)
{
    char *path = hl_partition_normalize(in_metadata);
    hl_stored_partition *partition = partition_at(inventory, path);
    free(path);
    return partition;
}

static void note_commit(hl_inventory *inventory, const hl_instant *write, const json_t *commit)
{
    bool is_service = hl_commit_is_service(commit);
    json_t *map = json_object_get(commit, "partitionToWriteStats");
    for (void *at = json_object_iter(map); at; at = json_object_iter_next(map, at))
        note_stats(inventory, write, is_service, partition_named(inventory, json_object_iter_key(at)),
                   json_object_iter_value(at));
    map = json_object_get(commit, "partitionToReplaceFileIds");
    for (void *at = json_object_iter(map); at; at = json_object_iter_next(map, at))
        note_replaced(inventory, write, partition_named(inventory, json_object_iter_key(at)),
                      json_object_iter_value(at));
    note_holder(inventory, HL_KEEPSAKE_OWN_OFFSETS, write, hl_commit_extra(commit, HL_TOPIC_OFFSETS_KEY));
    note_holder(inventory, HL_KEEPSAKE_STREAMER_OFFSETS, write, hl_commit_extra(commit, HL_CHECKPOINT_KEY));
    note_holder(inventory, HL_KEEPSAKE_STREAMER_OFFSETS, write, hl_commit_extra(commit, HL_CHECKPOINT_KEY_V2));
    note_holder(inventory, HL_KEEPSAKE_SCHEMA, write, is_service ? NULL : hl_commit_extra(commit, "schema"));
    hl_timeline_put(&inventory->noted, write);
}

typedef struct reading {
    const hl_journal *journal;
    const hl_instant *writes[AT_ONCE];
    json_t *commits[AT_ONCE];
} reading;

static hl_status read_commit(void *context, size_t number, hl_error *err)
{
    reading *self = context;
    return hl_journal_read_commit(self->journal, self->writes[number], &self->commits[number], err);
}

static hl_status note_new_commits(hl_inventory *inventory, const hl_journal *journal, hl_error *err)
{
    const hl_timeline *timeline = &journal->timeline;
    hl_status status = HL_OK;
    for (size_t next = 0; status == HL_OK && next < timeline->count;) {
        reading self = {journal};
        size_t count = 0;
        for (; next < timeline->count && count < AT_ONCE; next++)
            if (hl_instant_is_completed_write(&timeline->items[next]) &&
                !hl_timeline_find(&inventory->noted, &timeline->items[next].time))
                self.writes[count++] = &timeline->items[next];
        status = hl_storage_each(journal->table->storage, count, read_commit, &self, err);
        for (size_t i = 0; i < count; i++) {
            if (status == HL_OK)
                note_commit(inventory, self.writes[i], self.commits[i]);
            json_decref(self.commits[i]);
        }
    }
    return status;
}

/* A write that was undone may have left names here that would one day pass for a newer slice. */
static void drop_departed(hl_inventory *inventory, const hl_timeline *timeline)
{
    hl_timeline *noted = &inventory->noted;
    size_t kept = 0;
    for (size_t i = 0; i < noted->count; i++) {
        if (!hl_timeline_is_committed(timeline, &noted->items[i].time)) {
            hl_inventory_free(inventory);
            return;
        }
        if (hl_timeline_find(timeline, &noted->items[i].time))
            noted->items[kept++] = noted->items[i];
    }
    noted->count = kept;
}

/* Frees `paths`. */
static void doubt_paths(hl_inventory *inventory, hl_names *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        doubt(inventory, partition_at(inventory, paths->items[i]), &long_ago);
    hl_names_free(paths);
}

hl_status hl_inventory_refresh(hl_inventory *inventory, hl_journal *journal, hl_error *err)
{
    drop_departed(inventory, &journal->timeline);
    hl_names backlog = {0};
    hl_status status =
        inventory->is_started ? HL_OK : hl_backlog_read(journal->table, &journal->timeline, &backlog, err);
    inventory->is_started = status == HL_OK;
    doubt_paths(inventory, &backlog);
    return status == HL_OK ? note_new_commits(inventory, journal, err) : status;
}

hl_status hl_inventory_doubt_all(hl_inventory *inventory, hl_journal *journal, hl_error *err)
{
    hl_names paths = {0};
    hl_status status = hl_table_list_partitions(journal->table, &paths, err);
    doubt_paths(inventory, &paths);
    return status;
}

typedef struct listing {
    const hl_journal *journal;
    hl_stored_partition *partitions[AT_ONCE];
    hl_entries entries[AT_ONCE];
    size_t count;
    hl_timeline archive; /* As far back as the logs' commits go. */
} listing;

static hl_status list_partition(void *context, size_t number, hl_error *err)
{
    listing *self = context;
    hl_storage *storage = self->journal->table->storage;
    return storage->ops->list(storage, self->partitions[number]->path, &self->entries[number], err);
}

static hl_status load_completion_times(listing *self, hl_error *err)
{
    hl_table *table = self->journal->table;
    const hl_instant *first = hl_timeline_first_write(&self->journal->timeline);
    if (!first || !table->dialect.has_completion_times)
        return HL_OK;
    hl_time oldest = first->time;
    for (const hl_entries *entries = self->entries; entries != self->entries + self->count; entries++)
        for (size_t i = 0; i < entries->count; i++) {
            hl_file_name name;
            if (hl_file_name_parse(entries->items[i].name, &name) && name.is_log &&
                hl_time_compare(&name.time, &oldest) < 0)
                oldest = name.time;
        }
    return hl_time_compare(&oldest, &first->time) < 0 ? hl_archive_load_since(table, &oldest, &self->archive, err)
                                                      : HL_OK;
}

/* The metadata table lists them until their clean completes, so the commits that replaced them must stay as long. */
static hl_status add_files_being_cleaned(listing *self, hl_error *err)
{
    const hl_instant *clean = hl_timeline_oldest_pending(&self->journal->timeline, HL_ACTION_CLEAN);
    if (!clean || !self->count)
        return HL_OK;
    json_t *plan = NULL;
    hl_written_files files = {0};
    hl_status status = hl_instant_read(self->journal->table, clean, HL_STATE_REQUESTED, &plan, err);
    hl_clean_plan_list_files(plan, &files);
    for (const hl_written_file *file = files.items; file != files.items + files.count; file++)
        for (size_t i = 0; i < self->count; i++)
            if (strcmp(self->partitions[i]->path, file->partition) == 0)
                hl_vec_push(&self->entries[i], (hl_entry){hl_text_copy(file->name)});
    hl_written_files_free(&files);
    json_decref(plan);
    return status;
}

/* The files of a pending write come with its commit. Before version 8 a log bears the time of its slice, which may be
 * that of a pending compaction. */
static void take_listing(hl_inventory *inventory, const listing *self, size_t number)
{
    const hl_timeline *timeline = &self->journal->timeline;
    const hl_entries *entries = &self->entries[number];
    for (size_t i = 0; i < entries->count; i++) {
        hl_file_name name;
        if (entries->items[i].is_dir || !hl_file_name_parse(entries->items[i].name, &name))
            continue;
        const hl_instant *write = hl_timeline_find(timeline, &name.time);
        if (hl_timeline_is_committed(timeline, &name.time) ||
            (name.is_log && write && write->action == HL_ACTION_COMPACTION))
            add_file(inventory, self->partitions[number], &entries->items[i], &name,
                     write ? write : hl_timeline_find(&self->archive, &name.time));
    }
    self->partitions[number]->is_listed = true;
}

hl_status hl_inventory_list(hl_inventory *inventory, hl_journal *journal, const hl_time *time, hl_error *err)
{
    hl_status status = HL_OK;
    for (size_t next = 0; status == HL_OK && next < inventory->unlisted.count;) {
        listing self = {journal};
        for (; next < inventory->unlisted.count && self.count < AT_ONCE; next++)
            if (!time || hl_time_compare(&inventory->unlisted.items[next]->superseded, time) < 0)
                self.partitions[self.count++] = inventory->unlisted.items[next];
        status = hl_storage_each(journal->table->storage, self.count, list_partition, &self, err);
        if (status == HL_OK)
            status = add_files_being_cleaned(&self, err);
        if (status == HL_OK)
            status = load_completion_times(&self, err);
        for (size_t i = 0; i < self.count; i++) {
            if (status == HL_OK)
                take_listing(inventory, &self, i);
            hl_entries_free(&self.entries[i]);
        }
        hl_vec_free(&self.archive);
    }
    size_t kept = 0;
    for (size_t i = 0; i < inventory->unlisted.count; i++)
        if (!inventory->unlisted.items[i]->is_listed)
            inventory->unlisted.items[kept++] = inventory->unlisted.items[i];
    inventory->unlisted.count = kept;
    return status;
}

void hl_inventory_forget_file(hl_inventory *inventory, const char *partition, const char *name)
{
    hl_file_name parts;
    hl_stored_group *group =
        hl_file_name_parse(name, &parts) ? find_group(partition_at(inventory, partition), parts.file_id) : NULL;
    for (size_t i = 0; group && i < group->files.count; i++) {
        hl_stored_file *file = &group->files.items[i];
        if (strcmp(file->name, name) == 0) {
            free(file->name);
            memmove(file, file + 1, (--group->files.count - i) * sizeof *file);
            return;
        }
    }
}

size_t hl_stored_group_slice_end(const hl_stored_group *group, size_t start)
{
    const hl_stored_file *files = group->files.items;
    size_t end = start + 1;
    /* Retries may leave two base files of one time. */
    while (end < group->files.count &&
           (files[end].is_log || hl_time_compare(&files[end].time, &files[start].time) == 0))
        end++;
    return end;
}

static void free_group(hl_stored_group *group)
{
    for (size_t i = 0; i < group->files.count; i++)
        free(group->files.items[i].name);
    hl_vec_free(&group->files);
    free(group->file_id);
    free(group);
}

static void remove_group(hl_stored_group *group)
{
    hl_stored_groups *groups = &group->partition->groups;
    groups->count--;
    for (size_t at = 0, gap = 0; at < groups->count; at++) {
        gap |= groups->items[at] == group;
        groups->items[at] = groups->items[at + gap];
    }
    free_group(group);
}

static bool has_more_slices_than(const hl_stored_group *group, size_t count)
{
    size_t at = 0;
    for (; count > 0 && at < group->files.count; count--)
        at = hl_stored_group_slice_end(group, at);
    return at < group->files.count;
}

void hl_inventory_tidy(hl_inventory *inventory, size_t kept_slices)
{
    size_t kept = 0;
    for (size_t i = 0; i < inventory->watched.count; i++) {
        hl_stored_group *group = inventory->watched.items[i];
        group->is_watched = hl_time_is_set(&group->replaced) || has_more_slices_than(group, kept_slices);
        if (group->partition->is_listed && group->files.count == 0)
            remove_group(group);
        else if (group->is_watched)
            inventory->watched.items[kept++] = group;
    }
    inventory->watched.count = kept;
}

hl_time hl_inventory_oldest_replacement(const hl_inventory *inventory)
{
    hl_time oldest = {0};
    for (size_t i = 0; i < inventory->watched.count; i++) {
        const hl_stored_group *group = inventory->watched.items[i];
        if (hl_time_is_set(&group->replaced) && (group->files.count || !group->partition->is_listed) &&
            (!hl_time_is_set(&oldest) || hl_time_compare(&group->replaced, &oldest) < 0))
            oldest = group->replaced;
    }
    return oldest;
}

void hl_inventory_free(hl_inventory *inventory)
{
    for (size_t i = 0; i < inventory->partitions.count; i++) {
        hl_stored_partition *partition = inventory->partitions.items[i];
        for (size_t j = 0; j < partition->groups.count; j++)
            free_group(partition->groups.items[j]);
        hl_vec_free(&partition->groups);
        free(partition->path);
        free(partition);
    }
    hl_vec_free(&inventory->partitions);
    hl_vec_free(&inventory->unlisted);
    hl_vec_free(&inventory->watched);
    hl_vec_free(&inventory->noted);
    hl_intern_free(&inventory->paths);
    *inventory = (hl_inventory){0};
}
