/* The files that are there against those that commits, active or archived, say they wrote. */

#include <inttypes.h>

#include "base/intern.h"
#include "services/verify_checkup.h"
#include "table/archive.h"
#include "table/commit.h"
#include "table/file_name.h"

/* Files and groups are named by their partition, a slash, and their name or id. */
typedef struct audit {
    hl_checkup *checkup;
    hl_intern written;       /* By active commits, */
    hl_intern listing_times; /* and the times of those that name any file. */
    hl_intern live_groups;   /* Numbered as the checkup's slices are. */
    hl_intern replaced_groups;
    hl_intern absent_groups; /* Written by archived commits, and not live. */
    hl_intern reported_files;
    hl_names problems;
} audit;

static size_t add_path(hl_intern *set, const char *partition, hl_view name)
{
    char *path = hl_format("%s/%.*s", partition, (int)name.size, name.data);
    size_t number = hl_intern_add(set, hl_view_of(path));
    free(path);
    return number;
}

static ptrdiff_t find_path(const hl_intern *set, const char *partition, hl_view name)
{
    char *path = hl_format("%s/%.*s", partition, (int)name.size, name.data);
    ptrdiff_t number = hl_intern_find(set, hl_view_of(path));
    free(path);
    return number;
}

static char *locate(const audit *self, const char *partition, const char *name)
{
    return hl_format("%s/%s%s%s", self->checkup->table->storage->location, partition, *partition ? "/" : "", name);
}

static void note_replaced(audit *self, const json_t *commit)
{
    const char *spelt;
    json_t *file_ids;
    json_object_foreach(json_object_get(commit, "partitionToReplaceFileIds"), spelt, file_ids)
    {
        char *partition = hl_partition_normalize(spelt);
        for (size_t i = 0; i < json_array_size(file_ids); i++)
            if (json_is_string(json_array_get(file_ids, i)))
                add_path(&self->replaced_groups, partition, hl_view_of(json_string_value(json_array_get(file_ids, i))));
        free(partition);
    }
}

static hl_status read_active_commits(audit *self, hl_error *err)
{
    const hl_timeline *timeline = &self->checkup->timeline;
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < timeline->count; i++) {
        json_t *commit = NULL;
        hl_written_files files = {0};
        if (hl_instant_is_completed_write(&timeline->items[i]))
            status = hl_instant_read(self->checkup->table, &timeline->items[i], HL_STATE_COMPLETED, &commit, err);
        if (status == HL_NOT_FOUND) /* Archived just now. */
            status = HL_OK;
        note_replaced(self, commit);
        hl_commit_list_files(commit, &files);
        for (size_t j = 0; j < files.count; j++)
            add_path(&self->written, files.items[j].partition, hl_view_of(files.items[j].name));
        if (files.count)
            hl_intern_add(&self->listing_times, hl_view_of(timeline->items[i].time.text));
        hl_written_files_free(&files);
        json_decref(commit);
    }
    return status;
}

static const hl_data_file *find_in_slice(const hl_file_slice *slice, const char *name)
{
    for (size_t i = 0; i < slice->logs.count; i++)
        if (strcmp(slice->logs.items[i].name, name) == 0)
            return &slice->logs.items[i];
    return slice->base.name && strcmp(slice->base.name, name) == 0 ? &slice->base : NULL;
}

/* NULL if the group is not live. */
static const hl_file_slice *live_slice(const audit *self, const char *partition, const hl_file_name *file)
{
    ptrdiff_t number = find_path(&self->live_groups, partition, file->file_id);
    return number < 0 ? NULL : &self->checkup->slices.items[number];
}

static void add_stray(audit *self, hl_severity severity, const char *partition, const char *name, const char *reason)
{
    char *path = locate(self, partition, name);
    char *word = hl_shell_word(path);
    hl_finding *finding =
        hl_checkup_add(self->checkup, severity, "stray-file", partition, hl_format("%s %s", path, reason));
    finding->advice = hl_text_copy("Delete it, or move it out of the table.");
    if (*path == '/')
        finding->command = hl_format("rm %s", word);
    free(word);
    free(path);
}

static void check_listed_file(audit *self, const char *partition, const char *name)
{
    const hl_checkup *checkup = self->checkup;
    hl_file_name file;
    if (!hl_file_name_parse(name, &file)) {
        if (*name != '.' && *name != '_')
            add_stray(self, HL_WARNING, partition, name,
                      "is no file of Hudi's, and may trouble engines that read folders");
        return;
    }
    if (!hl_timeline_find(&checkup->timeline, &file.time) &&
        !hl_timeline_is_committed(&checkup->timeline, &file.time)) {
        add_stray(self, HL_WARNING, partition, name,
                  "belongs to no instant; once earlier commits are archived, its rows will count as committed");
        return;
    }
    bool is_named_for_its_commit = !file.is_log || checkup->table->dialect.has_completion_times;
    if (!is_named_for_its_commit || hl_intern_find(&self->listing_times, hl_view_of(file.time.text)) < 0 ||
        find_path(&self->written, partition, hl_view_of(name)) >= 0)
        return;
    const hl_file_slice *slice = live_slice(self, partition, &file);
    if (slice && find_in_slice(slice, name))
        add_stray(self, HL_DAMAGE, partition, name, "is read by queries, though its commit did not write it");
    else
        add_stray(self, HL_WARNING, partition, name, "bears the time of a commit that did not write it");
}

static void add_missing_marker(audit *self, const hl_file_slice *slice)
{
    int depth = *slice->partition != '\0';
    for (const char *at = slice->partition; *at; at++)
        depth += *at == '/';
    char *path = locate(self, slice->partition, HL_PARTITION_MARKER);
    char *word = hl_shell_word(path);
    hl_finding *finding = hl_checkup_add(self->checkup, HL_DAMAGE, "missing-file", slice->partition,
                                         hl_format("%s is missing, so Spark leaves the partition out", path));
    finding->advice =
        hl_format("Create it with the lines commitTime=%s and partitionDepth=%d.", slice->base_instant.text, depth);
    if (*path == '/')
        finding->command =
            hl_format("printf 'commitTime=%s\\npartitionDepth=%d\\n' > %s", slice->base_instant.text, depth, word);
    free(word);
    free(path);
}

static hl_status check_partition(audit *self, hl_file_view *view, const char *partition, hl_error *err)
{
    hl_checkup *checkup = self->checkup;
    hl_storage *storage = checkup->table->storage;
    size_t first_slice = checkup->slices.count, first_problem = self->problems.count;
    hl_status status = hl_file_view_survey(view, partition, &checkup->slices, &self->problems, err);
    for (size_t i = first_slice; i < checkup->slices.count; i++)
        add_path(&self->live_groups, partition, hl_view_of(checkup->slices.items[i].file_id));
    for (size_t i = first_problem; i < self->problems.count; i++)
        hl_checkup_add_lost_file(checkup, partition, strstr(self->problems.items[i], " is missing, "),
                                 self->problems.items[i]);

    hl_entries entries = {0};
    bool has_marker = false;
    if (status == HL_OK)
        status = storage->ops->list(storage, partition, &entries, err);
    for (size_t i = 0; i < entries.count; i++) {
        has_marker |= hl_text_starts_with(entries.items[i].name, HL_PARTITION_MARKER);
        if (!entries.items[i].is_dir)
            check_listed_file(self, partition, entries.items[i].name);
    }
    if (status == HL_OK && !has_marker && checkup->slices.count > first_slice)
        add_missing_marker(self, &checkup->slices.items[first_slice]);
    hl_entries_free(&entries);
    return status;
}

static void check_archived_file(audit *self, const hl_written_file *written)
{
    hl_file_name file;
    if (!hl_file_name_parse(written->name, &file))
        return;
    const hl_file_slice *slice = live_slice(self, written->partition, &file);
    if (!slice) {
        add_path(&self->absent_groups, written->partition, file.file_id);
        return;
    }
    const hl_data_file *found = find_in_slice(slice, written->name);
    bool is_lost = found
                       ? found->size < written->size || (!file.is_log && written->size && found->size != written->size)
                       : hl_time_compare(&file.time, &slice->base.time) >= 0;
    if (!is_lost || find_path(&self->reported_files, written->partition, hl_view_of(written->name)) >= 0)
        return;
    add_path(&self->reported_files, written->partition, hl_view_of(written->name));
    char *path = locate(self, written->partition, written->name);
    char *message = found ? hl_format("%s is damaged: it has %" PRIu64 " bytes, but its commit wrote %" PRIu64, path,
                                      found->size, written->size)
                          : hl_format("%s is missing, though a completed commit wrote it", path);
    hl_checkup_add_lost_file(self->checkup, written->partition, !found, message);
    free(message);
    free(path);
}

static hl_status visit_archived(void *context, const hl_instant *instant, const json_t *content, hl_error *err)
{
    (void)err;
    audit *self = context;
    if (!hl_action_writes_data(instant->action))
        return HL_OK;
    note_replaced(self, content);
    hl_written_files files = {0};
    /* The archive may have moved on since the timeline was read. */
    if (hl_timeline_is_committed(&self->checkup->timeline, &instant->time))
        hl_commit_list_files(content, &files);
    for (size_t i = 0; i < files.count; i++)
        check_archived_file(self, &files.items[i]);
    hl_written_files_free(&files);
    return HL_OK;
}

static void check_absent_group(audit *self, hl_view path)
{
    const char *slash = memrchr(path.data, '/', path.size);
    char *partition = hl_text_of_view(hl_view_at(path.data, (size_t)(slash - path.data)));
    char *file_id = hl_text_of_view(hl_view_at(slash + 1, path.size - strlen(partition) - 1));
    bool is_explained = hl_intern_find(&self->replaced_groups, path) >= 0;
    for (size_t i = 0; !is_explained && i < self->problems.count; i++)
        is_explained = strstr(self->problems.items[i], file_id);
    char *place = locate(self, partition, "");
    char *message =
        hl_format("the file group %s is missing from %s, though a completed commit wrote it", file_id, place);
    if (!is_explained)
        hl_checkup_add_lost_file(self->checkup, partition, true, message);
    free(message);
    free(place);
    free(file_id);
    free(partition);
}

/* Queries do not look at the archive, so without this a lost file of an old commit would just mean fewer rows. */
static hl_status check_archive(audit *self, hl_error *err)
{
    hl_status status = hl_archive_visit(self->checkup->table, &(hl_archive_visitor){visit_archived, self, true}, err);
    for (size_t i = 0; status == HL_OK && i < self->absent_groups.ends.count; i++)
        check_absent_group(self, hl_intern_text(&self->absent_groups, i));
    return status;
}

hl_status hl_verify_files(hl_checkup *checkup, hl_error *err)
{
    audit self = {.checkup = checkup};
    hl_file_view *view = NULL;
    hl_names partitions = {0};
    hl_status status = hl_file_view_open(checkup->table, &checkup->timeline, NULL, &view, err);
    if (status == HL_OK)
        status = read_active_commits(&self, err);
    if (status == HL_OK)
        status = hl_file_view_partitions(view, &partitions, err);
    for (size_t i = 0; status == HL_OK && i < partitions.count; i++)
        status = check_partition(&self, view, partitions.items[i], err);
    if (status == HL_OK)
        status = check_archive(&self, err);
    if (status == HL_CORRUPT || status == HL_NOT_FOUND) {
        hl_checkup_add(checkup, HL_DAMAGE, "damaged-timeline", NULL, hl_text_copy(err->message))->advice =
            hl_text_copy("Copy the file back from a backup, and verify again: the checks that need it were left out.");
        status = HL_OK;
    }
    hl_names_free(&partitions);
    hl_file_view_free(view);
    hl_intern_free(&self.written);
    hl_intern_free(&self.listing_times);
    hl_intern_free(&self.live_groups);
    hl_intern_free(&self.replaced_groups);
    hl_intern_free(&self.absent_groups);
    hl_intern_free(&self.reported_files);
    hl_names_free(&self.problems);
    return status;
}
