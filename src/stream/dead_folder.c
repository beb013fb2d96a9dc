#include "stream/dead_folder.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/key_hash.h"
#include "base/log.h"
#include "base/random.h"
#include "table/archive.h"
#include "table/commit.h"

#define BATCH_KEY "hoodlet.dead-letters"
/* A file is gathered in memory, and on some stores is read back to be moved. */
#define FILE_BYTES (4 * HL_MIB)

/* A hidden file is named .OWNER-BATCH-PART.pending, and a published one INSTANT-BATCH-PART.jsonl. */
enum {
    ID_LENGTH = 8
};

typedef struct id {
    char text[ID_LENGTH + 1];
} id;

typedef struct pending_file {
    id owner; /* A hash of the table's location. */
    id batch;
    unsigned part;
} pending_file;

struct hl_dead_folder {
    hl_storage *storage;
    pending_file next; /* The parts before it are written. */
    hl_buf lines;
    bool is_sealed;
    bool is_recovered;
};

static char *hidden_name(const pending_file *file)
{
    return hl_format(".%s-%s-%06u.pending", file->owner.text, file->batch.text, file->part);
}

static bool parse_hidden_name(const char *name, pending_file *out)
{
    char part[10];
    int end = 0;
    if (sscanf(name, ".%8[0-9a-f]-%8[0-9a-f]-%9[0-9].pending%n", out->owner.text, out->batch.text, part, &end) != 3)
        return false;
    out->part = (unsigned)strtoul(part, NULL, 10);
    return end && !name[end];
}

static void begin_batch(hl_dead_folder *folder)
{
    char uuid[HL_UUID_LENGTH + 1];
    hl_uuid_new(uuid);
    memcpy(folder->next.batch.text, uuid, ID_LENGTH);
    folder->next.part = 0;
    folder->is_sealed = false;
}

hl_status hl_dead_folder_open(const hl_options *options, const char *table_location, hl_dead_folder **out,
                              hl_error *err)
{
    *out = NULL;
    const char *location = hl_options_get(options, "dead-letters");
    if (!location)
        return HL_OK;
    if (!*location)
        return hl_fail(err, HL_BAD_OPTION, "--dead-letters needs a folder");
    hl_storage *storage;
    hl_status status = hl_storage_open(location, options, &storage, err);
    if (status != HL_OK) {
        hl_error_add_context(err, "--dead-letters");
        return status;
    }
    const char *rest =
        hl_text_starts_with(storage->location, table_location) ? storage->location + strlen(table_location) : NULL;
    if (rest && (!*rest || *rest == '/')) {
        hl_storage_free(storage);
        return hl_fail(err, HL_BAD_OPTION, "--dead-letters must be a folder outside the table %s", table_location);
    }
    *out = hl_new(hl_dead_folder);
    (*out)->storage = storage;
    snprintf((*out)->next.owner.text, sizeof(id), "%08" PRIx32,
             (uint32_t)hl_key_hash_of(hl_view_of(table_location)).low);
    begin_batch(*out);
    return HL_OK;
}

static hl_status write_part(hl_dead_folder *folder, hl_error *err)
{
    char *name = hidden_name(&folder->next);
    folder->next.part++;
    hl_output *output = NULL;
    hl_status status = folder->storage->ops->begin(folder->storage, name, &output, err);
    if (status == HL_OK && folder->lines.size)
        status = output->write(output, hl_buf_view(&folder->lines), err);
    if (status == HL_OK)
        status = output->finish(output, err);
    if (status != HL_OK)
        hl_error_add_context(err, "dead letters");
    hl_output_close(output);
    hl_buf_free(&folder->lines);
    free(name);
    return status;
}

/* Publishes the file as part of the commit at `instant`, or removes it if that is NULL. */
static hl_status settle_file(hl_storage *storage, const pending_file *file, const hl_time *instant, hl_error *err)
{
    char *hidden = hidden_name(file);
    char *shown = instant ? hl_format("%s-%s-%06u.jsonl", instant->text, file->batch.text, file->part) : NULL;
    hl_status status =
        shown ? hl_storage_move(storage, hidden, shown, err) : storage->ops->remove(storage, hidden, err);
    free(shown);
    free(hidden);
    return status;
}

static hl_status settle_batch(hl_dead_folder *folder, const hl_time *instant, hl_error *err)
{
    hl_status status = HL_OK;
    pending_file file = folder->next;
    for (file.part = 0; status == HL_OK && file.part < folder->next.part; file.part++)
        status = settle_file(folder->storage, &file, instant, err);
    if (status == HL_OK && folder->next.part)
        begin_batch(folder);
    return status;
}

typedef struct search {
    id batch;
    hl_time instant; /* Of the commit that names it, once that is found. */
} search;

static hl_status look_at_commit(void *context, const hl_instant *instant, const json_t *content, hl_error *err)
{
    (void)err;
    search *self = context;
    const char *batch = hl_commit_extra(content, BATCH_KEY);
    if (batch && strcmp(batch, self->batch.text) == 0)
        self->instant = instant->time;
    return HL_OK;
}

static hl_status find_commit(const hl_writer *writer, search *self, hl_error *err)
{
    hl_table *table = hl_writer_table(writer);
    const hl_timeline *timeline = hl_writer_timeline(writer);
    hl_status status = HL_OK;
    for (size_t i = timeline->count; status == HL_OK && !hl_time_is_set(&self->instant) && i-- > 0;) {
        json_t *commit = NULL;
        if (hl_instant_is_completed_write(&timeline->items[i]))
            status = hl_instant_read(table, &timeline->items[i], HL_STATE_COMPLETED, &commit, err);
        if (status == HL_OK && commit)
            status = look_at_commit(self, &timeline->items[i], commit, err);
        json_decref(commit);
    }
    /* Other runs may have written to the table for a long time since. */
    if (status == HL_OK && !hl_time_is_set(&self->instant))
        status = hl_archive_visit(table, &(hl_archive_visitor){look_at_commit, self, .wants_content = true}, err);
    return status;
}

/* Only the holder of the table's lock knows that no other run is about to commit these files. */
static hl_status recover(hl_dead_folder *folder, const hl_writer *writer, hl_error *err)
{
    if (folder->is_recovered || !hl_writer_table(writer))
        return HL_OK;
    folder->is_recovered = true;
    hl_entries entries = {0};
    search found = {0};
    hl_status status = folder->storage->ops->list(folder->storage, "", &entries, err);
    for (size_t i = 0; status == HL_OK && i < entries.count; i++) {
        pending_file file;
        if (!parse_hidden_name(entries.items[i].name, &file))
            continue;
        if (strcmp(file.batch.text, found.batch.text) != 0) {
            found = (search){.batch = file.batch};
            status = find_commit(writer, &found, err);
        }
        /* Whatever the owner, since the table may have been moved. */
        if (status == HL_OK && hl_time_is_set(&found.instant))
            status = settle_file(folder->storage, &file, &found.instant, err);
        else if (status == HL_OK && strcmp(file.owner.text, folder->next.owner.text) == 0)
            status = settle_file(folder->storage, &file, NULL, err);
    }
    hl_entries_free(&entries);
    return status;
}

hl_status hl_dead_folder_start(hl_dead_folder *folder, const hl_writer *writer, hl_error *err)
{
    hl_status status = recover(folder, writer, err);
    /* An empty trial file, or a wrong folder would show only at the first bad message, perhaps weeks later. */
    if (status == HL_OK)
        status = write_part(folder, err);
    return status == HL_OK ? settle_batch(folder, NULL, err) : status;
}

hl_status hl_dead_folder_add(hl_dead_folder *folder, const hl_dead_letter *letter, hl_error *err)
{
    hl_dead_letter_print(letter, &folder->lines);
    return folder->lines.size >= FILE_BYTES ? write_part(folder, err) : HL_OK;
}

hl_status hl_dead_folder_seal(hl_dead_folder *folder, hl_properties *extra, hl_error *err)
{
    hl_status status = folder->lines.size ? write_part(folder, err) : HL_OK;
    folder->is_sealed = status == HL_OK && folder->next.part;
    if (folder->is_sealed)
        hl_properties_set(extra, BATCH_KEY, folder->next.batch.text);
    return status;
}

bool hl_dead_folder_awaits_commit(const hl_dead_folder *folder)
{
    return folder->is_sealed || !folder->is_recovered;
}

hl_status hl_dead_folder_publish(hl_dead_folder *folder, const hl_writer *writer, const hl_time *instant, hl_error *err)
{
    hl_status status = settle_batch(folder, instant, err);
    if (status == HL_OK)
        return recover(folder, writer, err);
    hl_error_add_context(err, "commit %s is made, and the next run will show its dead letters", instant->text);
    return status;
}

void hl_dead_folder_free(hl_dead_folder *folder)
{
    if (!folder)
        return;
    hl_error failure;
    if (!folder->is_sealed && settle_batch(folder, NULL, &failure) != HL_OK)
        hl_log(HL_LOG_DEBUG, "%s; left for the next run", failure.message);
    hl_buf_free(&folder->lines);
    hl_storage_free(folder->storage);
    free(folder);
}
