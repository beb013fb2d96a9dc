#include "write/graves.h"

#include "base/cursor.h"
#include "read/ordering.h"

/* A file is records back to back: the hash's high and low halves and the seconds since 1970, big-endian; then one byte
 * of size, and the ordering value. Files of one hour are joined once their commits are archived and cannot be undone;
 * the result is named after the newest, with a suffix. Another layout would need another folder. */
#define GRAVES_DIR HL_OWN_DIR "/deletes"
#define JOINED_SUFFIX ".joined"

enum {
    HOUR_MS = 3600000,
    HOUR_DIGITS = 10,
    LONGEST_RECORD = 21 + 255,
};

static hl_status remember(hl_graves *graves, hl_key_hash key, uint32_t seconds, hl_view ordering, hl_error *err)
{
    hl_key_entry *entry;
    if (seconds * INT64_C(1000) + graves->period_ms < graves->now_ms)
        return HL_OK;
    hl_status status = hl_directory_find(&graves->known, key, ordering.size, &entry, err);
    if (status == HL_OK &&
        (entry->state != HL_KEY_DELETED || entry->stamp * INT64_C(1000) + graves->period_ms < graves->now_ms ||
         !hl_ordering_is_less(ordering, hl_directory_ordering(&graves->known, entry)))) {
        entry->state = HL_KEY_DELETED;
        entry->stamp = seconds;
        hl_directory_set_ordering(&graves->known, entry, ordering);
    }
    return status;
}

static hl_status read_file(hl_graves *graves, hl_storage *storage, const char *path, hl_error *err)
{
    hl_input *input = NULL;
    hl_buf window = {0};
    hl_status status = storage->ops->open(storage, path, &input, err);
    for (uint64_t offset = 0; status == HL_OK && offset < input->size;) {
        window.size = 0;
        status = hl_input_append(input, offset, HL_MIN(input->size - offset, HL_MIB), &window, err);
        size_t unread = offset + window.size == input->size ? 0 : LONGEST_RECORD;
        hl_cursor in = hl_cursor_over(hl_buf_view(&window));
        while (status == HL_OK && in.left > unread) {
            hl_key_hash key;
            key.high = hl_cursor_be64(&in);
            key.low = hl_cursor_be64(&in);
            uint32_t seconds = hl_cursor_be32(&in);
            hl_view ordering = hl_cursor_bytes(&in, hl_cursor_byte(&in));
            status = in.failed ? hl_fail(err, HL_CORRUPT, "%s is cut short", input->location)
                               : remember(graves, key, seconds, ordering, err);
        }
        offset += window.size - in.left;
    }
    hl_buf_free(&window);
    hl_input_close(input);
    return status;
}

static hl_time time_in_name(const char *name)
{
    hl_time time = {0};
    (void)hl_time_parse(hl_view_at(name, strcspn(name, ".")), &time);
    return time;
}

static hl_status join_files(hl_storage *storage, hl_names *paths, hl_error *err)
{
    hl_buf joined = {0};
    hl_status status = HL_OK;
    if (paths->count > 1) {
        char *target = hl_format("%s" JOINED_SUFFIX, paths->items[paths->count - 1]);
        for (size_t i = 0; status == HL_OK && i < paths->count; i++)
            status = hl_storage_read(storage, paths->items[i], &joined, err);
        if (status == HL_OK)
            status = storage->ops->create(storage, target, hl_buf_view(&joined), err);
        for (size_t i = 0; status == HL_OK && i < paths->count; i++)
            status = storage->ops->remove(storage, paths->items[i], err);
        free(target);
    }
    hl_buf_free(&joined);
    hl_names_free(paths);
    return status == HL_EXISTS ? HL_OK
                               : status; /* An earlier try was interrupted; reading a grave twice is harmless. */
}

static hl_status load(hl_graves *graves, hl_journal *journal, const hl_entries *files, hl_error *err)
{
    hl_storage *storage = journal->table->storage;
    hl_names joinable = {0};
    uint64_t joinable_bytes = 0;
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < files->count; i++) {
        const hl_entry *file = &files->items[i];
        hl_time time = time_in_name(file->name);
        if (!hl_time_is_set(&time))
            continue;
        if (i > 0 && (strncmp(file->name, file[-1].name, HOUR_DIGITS) != 0 ||
                      joinable_bytes + file->size > graves->memory_bytes / 4)) {
            status = join_files(storage, &joinable, err);
            joinable_bytes = 0;
        }
        char *path = hl_path_join(GRAVES_DIR, file->name);
        /* Another engine may have rolled the commit back, knowing nothing of this file. */
        bool is_wanted = hl_timeline_is_committed(&journal->timeline, &time) &&
                         hl_time_to_ms(journal->table, &time) + graves->period_ms >= graves->now_ms;
        if (status == HL_OK)
            status = is_wanted ? read_file(graves, storage, path, err) : storage->ops->remove(storage, path, err);
        if (is_wanted && !hl_timeline_find(&journal->timeline, &time) && !hl_text_ends_with(path, JOINED_SUFFIX)) {
            hl_names_add(&joinable, path);
            joinable_bytes += file->size;
        }
        free(path);
    }
    if (status == HL_OK)
        status = join_files(storage, &joinable, err);
    hl_names_free(&joinable);
    return status;
}

bool hl_graves_are_due(const hl_graves *graves, int64_t now_ms)
{
    return graves->period_ms && (!graves->is_loaded || now_ms - graves->loaded_ms >= HOUR_MS);
}

hl_status hl_graves_refresh(hl_graves *graves, hl_journal *journal, bool may_read_again, hl_error *err)
{
    graves->now_ms = journal->clock->now_ms(journal->clock);
    if (!hl_graves_are_due(graves, graves->now_ms) || (graves->is_loaded && !may_read_again))
        return HL_OK;
    hl_directory_free(&graves->known);
    graves->known = hl_directory_make(graves->memory_bytes);
    graves->is_loaded = true;
    graves->loaded_ms = graves->now_ms;
    if (!journal->table)
        return HL_OK;
    hl_entries files = {0};
    hl_status status = journal->table->storage->ops->list(journal->table->storage, GRAVES_DIR, &files, err);
    if (status == HL_OK)
        status = load(graves, journal, &files, err);
    hl_entries_free(&files);
    return status;
}

hl_status hl_graves_outrank(hl_graves *graves, hl_key_hash key, hl_view ordering, bool *out, hl_error *err)
{
    const hl_key_entry *entry = NULL;
    hl_view buried = {0};
    hl_status status = graves->period_ms ? hl_directory_peek(&graves->known, key, &entry, &buried, err) : HL_OK;
    *out = entry && entry->stamp * INT64_C(1000) + graves->period_ms >= graves->now_ms &&
           hl_ordering_is_less(ordering, buried);
    return status;
}

hl_status hl_graves_dig(hl_graves *graves, hl_key_hash key, hl_view ordering, hl_error *err)
{
    if (!graves->period_ms)
        return HL_OK;
    uint32_t seconds = (uint32_t)((graves->now_ms + 999) / 1000);
    hl_buf_append_be64(&graves->fresh, key.high);
    hl_buf_append_be64(&graves->fresh, key.low);
    hl_buf_append_be32(&graves->fresh, seconds);
    hl_buf_append_byte(&graves->fresh, (int)ordering.size);
    hl_buf_append_view(&graves->fresh, ordering);
    hl_status status = remember(graves, key, seconds, ordering, err);
    if (status == HL_OK && graves->fresh.size > HL_MIB) {
        status = hl_spill_append(&graves->spilled, hl_buf_view(&graves->fresh), err);
        graves->fresh.size = 0;
    }
    return status;
}

static hl_status copy_spilled(const hl_spill *spilled, hl_output *output, hl_error *err)
{
    hl_buf window = {0};
    hl_status status = HL_OK;
    for (uint64_t offset = 0; status == HL_OK && offset < spilled->size; offset += HL_MIB) {
        size_t size = HL_MIN(spilled->size - offset, HL_MIB);
        status = hl_spill_read(spilled, offset, hl_buf_reserve(&window, size), size, err);
        if (status == HL_OK)
            status = output->write(output, hl_view_at(window.data, size), err);
    }
    hl_buf_free(&window);
    return status;
}

hl_status hl_graves_write(hl_graves *graves, hl_table *table, const hl_time *commit, hl_error *err)
{
    if (graves->fresh.size == 0 && graves->spilled.size == 0)
        return HL_OK;
    char *path = hl_path_join(GRAVES_DIR, commit->text);
    hl_output *output = NULL;
    hl_status status = table->storage->ops->begin(table->storage, path, &output, err);
    if (status == HL_OK)
        status = copy_spilled(&graves->spilled, output, err);
    if (status == HL_OK)
        status = output->write(output, hl_buf_view(&graves->fresh), err);
    if (status == HL_OK)
        status = output->finish(output, err);
    hl_output_close(output);
    free(path);
    graves->fresh.size = 0;
    hl_spill_free(&graves->spilled);
    return status;
}

hl_status hl_graves_retract(hl_table *table, const hl_time *commit, hl_error *err)
{
    char *path = hl_path_join(GRAVES_DIR, commit->text);
    hl_status status = table->storage->ops->remove(table->storage, path, err);
    free(path);
    return status;
}

void hl_graves_free(hl_graves *graves)
{
    hl_directory_free(&graves->known);
    hl_buf_free(&graves->fresh);
    hl_spill_free(&graves->spilled);
    graves->is_loaded = false;
}
