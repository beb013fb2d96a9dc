#include "write/streams.h"

#include <inttypes.h>

#include "base/key_hash.h"

static hl_status lock_beside(hl_storage *storage, const char *list_path, hl_lock **out, hl_error *err)
{
    char *path = hl_format("%.*s.lock", (int)(strlen(list_path) - strlen(HL_TOPICS_SUFFIX)), list_path);
    hl_status status = storage->ops->lock(storage, path, out, err);
    free(path);
    return status;
}

static hl_status find_overlap(hl_storage *storage, const char *list_path, const hl_names *topics, bool *out,
                              hl_error *err)
{
    hl_buf text = {0};
    hl_names theirs = {0};
    hl_status status = hl_storage_read(storage, list_path, &text, err);
    hl_names_split(hl_buf_text(&text), ',', &theirs);
    *out = false;
    for (size_t i = 0; i < theirs.count; i++)
        *out |= hl_names_contain(topics, theirs.items[i]);
    hl_names_free(&theirs);
    hl_buf_free(&text);
    return status == HL_NOT_FOUND ? HL_OK : status;
}

/* While we hold its lock, the stream cannot be starting again. */
static hl_status check_ended(hl_storage *storage, const char *list_path, hl_error *err)
{
    hl_lock *lock = NULL;
    hl_status status = lock_beside(storage, list_path, &lock, err);
    if (status == HL_OK)
        status = storage->ops->remove(storage, list_path, err);
    hl_lock_release(&lock);
    return status;
}

/* Without `own_path` and `topics`, every stream is a rival. */
static hl_status check_rivals(hl_storage *storage, const char *own_path, const hl_names *topics, hl_error *err)
{
    hl_entries entries = {0};
    hl_status status = storage->ops->list(storage, HL_STREAMS_DIR, &entries, err);
    for (size_t i = 0; status == HL_OK && i < entries.count; i++) {
        char *path = hl_path_join(HL_STREAMS_DIR, entries.items[i].name);
        bool is_rival = hl_text_ends_with(path, HL_TOPICS_SUFFIX) && (!own_path || strcmp(path, own_path) != 0);
        if (is_rival && topics)
            status = find_overlap(storage, path, topics, &is_rival, err);
        if (status == HL_OK && is_rival)
            status = check_ended(storage, path, err);
        free(path);
    }
    hl_entries_free(&entries);
    return status;
}

/* Not by way of a draft, which the holder of the turn may sweep away. */
static hl_status write_list(hl_storage *storage, const char *path, const char *list, hl_error *err)
{
    hl_output *output = NULL;
    hl_status status = storage->ops->remove(storage, path, err);
    if (status == HL_OK)
        status = storage->ops->begin(storage, path, &output, err);
    if (status == HL_OK)
        status = output->write(output, hl_view_of(list), err);
    if (status == HL_OK)
        status = output->finish(output, err);
    hl_output_close(output);
    return status;
}

hl_status hl_streams_join(hl_storage *storage, const hl_names *topics, hl_lock **out, hl_error *err)
{
    char *list = hl_names_join(topics, ",");
    char *path = hl_format(HL_STREAMS_DIR "/%016" PRIx64 HL_TOPICS_SUFFIX, hl_key_hash_of(hl_view_of(list)).low);
    hl_status status = lock_beside(storage, path, out, err);
    if (status == HL_OK)
        status = write_list(storage, path, list, err);
    if (status == HL_OK)
        status = check_rivals(storage, path, topics, err);
    free(path);
    free(list);
    return status;
}

hl_status hl_streams_check_welcome(hl_storage *storage, hl_error *err)
{
    hl_entries entries = {0};
    hl_lock *lock = NULL;
    hl_status status = storage->ops->list(storage, HL_OWN_DIR, &entries, err);
    bool was_ever_taken = false;
    for (size_t i = 0; i < entries.count; i++)
        was_ever_taken |= hl_text_starts_with(entries.items[i].name, strrchr(HL_WRITER_LOCK, '/') + 1);
    if (status == HL_OK && was_ever_taken)
        status = storage->ops->lock(storage, HL_WRITER_LOCK, &lock, err);
    hl_lock_release(&lock);
    hl_entries_free(&entries);
    return status;
}

hl_status hl_streams_exclude(hl_storage *storage, hl_lock **out, hl_error *err)
{
    hl_status status = storage->ops->lock(storage, HL_WRITER_LOCK, out, err);
    return status == HL_OK ? check_rivals(storage, NULL, NULL, err) : status;
}
