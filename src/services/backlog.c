#include "services/backlog.h"

#include "table/file_view.h"
#include "table/member.h"

#define BACKLOG_PATH HL_OWN_DIR "/to_clean.json"

char *hl_backlog_print(const hl_inventory *inventory, const hl_time *first)
{
    json_t *partitions = json_object();
    for (size_t i = 0; i < inventory->unlisted.count; i++)
        json_object_set_nocheck(partitions, inventory->unlisted.items[i]->path, json_true());
    for (size_t i = 0; i < inventory->watched.count; i++)
        json_object_set_nocheck(partitions, inventory->watched.items[i]->partition->path, json_true());
    json_t *note = json_pack("{s:s,s:o}", "first_active", first->text, "partitions", partitions);
    char *text = json_dumps(note, JSON_COMPACT);
    json_decref(note);
    return text ? text : hl_text_copy(""); /* A path that is not UTF-8: the next run lists the table. */
}

hl_status hl_backlog_write(hl_table *table, const char *note, hl_error *err)
{
    return table->storage->ops->replace(table->storage, BACKLOG_PATH, hl_view_of(note), err);
}

static hl_status list_all_if_archived(hl_table *table, hl_names *out, hl_error *err)
{
    hl_entries archive = {0};
    hl_status status = table->storage->ops->list(table->storage, table->dialect.archive_dir, &archive, err);
    if (status == HL_OK && archive.count)
        status = hl_table_list_partitions(table, out, err);
    hl_entries_free(&archive);
    return status;
}

hl_status hl_backlog_read(hl_table *table, const hl_timeline *timeline, hl_names *out, hl_error *err)
{
    hl_buf text = {0};
    hl_status status = hl_storage_read(table->storage, BACKLOG_PATH, &text, err);
    json_t *note = status == HL_OK ? json_loads(hl_buf_text(&text), 0, NULL) : NULL;
    const hl_instant *first = hl_timeline_first_write(timeline);
    const hl_time noted_first = hl_member_time(note, "first_active");
    if (first && hl_time_compare(&first->time, &noted_first) <= 0) {
        json_t *partitions = json_object_get(note, "partitions");
        for (void *at = json_object_iter(partitions); at; at = json_object_iter_next(partitions, at))
            hl_names_add(out, json_object_iter_key(at));
    } else if (status == HL_OK || status == HL_NOT_FOUND) {
        status = list_all_if_archived(table, out, err);
    }
    json_decref(note);
    hl_buf_free(&text);
    return status;
}
