#include "table/retention.h"

#include "table/archive.h"
#include "table/clean_plan.h"
#include "table/file_name.h"
#include "table/member.h"

/* Cleaning by commits or by hours records the earliest commit that it keeps. Cleaning by file versions records none,
 * and the boundary is then the last commit that superseded a removed file. */
typedef struct retention {
    hl_time earliest;
    json_t *removed; /* For cleans without a boundary: by file id, the time of the newest removed file. */
} retention;

static void raise_to(retention *self, hl_time time)
{
    if (hl_time_compare(&time, &self->earliest) > 0)
        self->earliest = time;
}

static void note_removed(retention *self, const json_t *files)
{
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        const char *path = json_is_string(file) ? json_string_value(file) : hl_member_text(file, "filePath");
        hl_file_name name;
        if (!hl_file_name_parse(hl_name_in_path(path), &name))
            continue;
        char *file_id = hl_text_of_view(name.file_id);
        if (strcmp(name.time.text, hl_member_text(self->removed, file_id)) > 0)
            json_object_set_new(self->removed, file_id, json_string(name.time.text));
        free(file_id);
    }
}

/* `clean` is a plan of either version, or a finished clean's metadata. */
static void note_clean(retention *self, const json_t *clean)
{
    static const char *const maps[] = {"partitionMetadata", "filesToBeDeletedPerPartition",
                                       "filePathsToBeDeletedPerPartition"};
    const hl_time boundary = hl_clean_recorded_boundary(clean);
    raise_to(self, boundary);
    for (size_t i = 0; !hl_time_is_set(&boundary) && i < HL_COUNT(maps); i++) {
        const char *partition;
        json_t *entry;
        json_object_foreach(json_object_get(clean, maps[i]), partition, entry)
            note_removed(self, json_is_array(entry) ? entry : json_object_get(entry, "deletePathPatterns"));
    }
}

static void note_superseded(retention *self, const char *file_id, const hl_time *time)
{
    const char *removed = hl_member_text(self->removed, file_id);
    if (*removed && strcmp(time->text, removed) > 0) {
        raise_to(self, *time);
        json_object_del(self->removed, file_id);
    }
}

static void note_commit(retention *self, const hl_time *time, const json_t *commit)
{
    const char *partition;
    json_t *list;
    json_object_foreach(json_object_get(commit, "partitionToWriteStats"), partition,
                        list) for (size_t i = 0; i < json_array_size(list);
                                   i++) if (*hl_name_in_path(hl_member_text(json_array_get(list, i), "path")) != '.')
        note_superseded(self, hl_member_text(json_array_get(list, i), "fileId"), time);
    json_object_foreach(json_object_get(commit, "partitionToReplaceFileIds"), partition,
                        list) for (size_t i = 0; i < json_array_size(list);
                                   i++) if (json_is_string(json_array_get(list, i)))
        note_superseded(self, json_string_value(json_array_get(list, i)), time);
}

static hl_status note_archived(void *context, const hl_instant *instant, const json_t *content, hl_error *err)
{
    (void)err;
    if (instant->action != HL_ACTION_CLEAN)
        return HL_OK;
    hl_time boundary = hl_member_time(content, "earliestCommitToRetain");
    if (hl_time_is_set(&boundary) || hl_member_count(content, "totalFilesDeleted") > 0)
        raise_to(context, hl_time_is_set(&boundary) ? boundary : instant->time);
    return HL_OK;
}

static hl_status read_cleans(hl_table *table, const hl_timeline *timeline, retention *self, hl_error *err)
{
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < timeline->count; i++) {
        const hl_instant *instant = &timeline->items[i];
        if (instant->action != HL_ACTION_CLEAN)
            continue;
        json_t *clean = NULL;
        status = hl_instant_read(
            table, instant, instant->state == HL_STATE_COMPLETED ? instant->state : HL_STATE_REQUESTED, &clean, err);
        note_clean(self, clean);
        json_decref(clean);
        if (status == HL_NOT_FOUND) /* Archived since the listing, so a later clean has outdone it. */
            status = HL_OK;
    }
    return status;
}

static hl_status read_superseding_commits(hl_table *table, const hl_timeline *timeline, retention *self, hl_error *err)
{
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && json_object_size(self->removed) > 0 && i < timeline->count; i++) {
        if (!hl_instant_is_completed_write(&timeline->items[i]))
            continue;
        json_t *commit = NULL;
        status = hl_instant_read(table, &timeline->items[i], HL_STATE_COMPLETED, &commit, err);
        note_commit(self, &timeline->items[i].time, commit);
        json_decref(commit);
    }
    return status;
}

/* Whether the table as of `time` is the table that a savepoint keeps. */
static bool is_saved(const hl_timeline *timeline, const hl_time *time)
{
    const hl_instant *last = NULL;
    for (size_t i = 0; i < timeline->count && hl_time_compare(&timeline->items[i].time, time) <= 0; i++)
        if (hl_instant_is_completed_write(&timeline->items[i]))
            last = &timeline->items[i];
    if (!last || !hl_timeline_is_savepointed(timeline, &last->time))
        return false;
    /* Commits just after it may have been archived, and so be missing from the timeline. */
    return hl_time_compare(&last->time, time) == 0 || last >= hl_timeline_first_write(timeline);
}

static hl_status find_boundary(hl_table *table, const hl_timeline *timeline, const hl_instant *first, retention *self,
                               hl_error *err)
{
    self->removed = json_object();
    hl_status status = read_cleans(table, timeline, self, err);
    if (status == HL_OK)
        status = read_superseding_commits(table, timeline, self, err);
    if (json_object_size(self->removed) > 0) /* What superseded these has been archived. */
        raise_to(self, first->time);
    json_decref(self->removed);
    return status;
}

hl_status hl_timeline_earliest_retained(hl_table *table, const hl_timeline *timeline, hl_time *out, hl_error *err)
{
    const hl_instant *first = hl_timeline_first_write(timeline);
    retention self = {0};
    hl_status status = first ? find_boundary(table, timeline, first, &self, err) : HL_OK;
    *out = self.earliest;
    return status;
}

hl_status hl_timeline_check_retained(hl_table *table, const hl_timeline *timeline, const hl_time *time, hl_error *err)
{
    const hl_instant *first = hl_timeline_first_write(timeline);
    if (!first || is_saved(timeline, time))
        return HL_OK;
    retention self = {0};
    hl_status status = find_boundary(table, timeline, first, &self, err);
    if (status == HL_OK && hl_time_compare(time, &first->time) < 0 && hl_time_compare(&self.earliest, &first->time) < 0)
        status = hl_archive_visit(table, &(hl_archive_visitor){note_archived, &self, .wants_content = true}, err);
    if (status == HL_OK && hl_time_compare(time, &self.earliest) < 0)
        status = hl_fail(err, HL_NOT_FOUND,
                         "%s cannot be read as of %s: files of that time have been cleaned; the earliest instant that "
                         "can still be read is %s",
                         table->storage->location, time->text, self.earliest.text);
    return status;
}
