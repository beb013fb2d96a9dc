#include "write/overwrite.h"

#include "write/journal.h"

#define PROPERTIES ".hoodie/hoodie.properties"

/* What a run leaves that got as far as the lock, and the last to go. */
static bool is_spared(const char *path)
{
    return strcmp(path, ".hoodie") == 0 || strcmp(path, HL_OWN_DIR) == 0 || hl_text_starts_with(path, HL_WRITER_LOCK) ||
           strcmp(path, HL_LOCKS_DIR) == 0 || strcmp(path, HL_JAVA_LEASE_DIR) == 0 || strcmp(path, PROPERTIES) == 0;
}

hl_status hl_overwrite_check_empty(hl_storage *storage, hl_error *err)
{
    hl_entries entries = {0};
    hl_status status = storage->ops->list(storage, "", &entries, err);
    for (size_t i = 0; status == HL_OK && i < entries.count; i++)
        if (!is_spared(entries.items[i].name))
            status =
                hl_fail(err, HL_BAD_OPTION,
                        "%s is not a Hudi table and is not empty (it holds %s), so --mode overwrite will not delete it",
                        storage->location, entries.items[i].name);
    hl_entries_free(&entries);
    return status;
}

static hl_status erase_children(hl_storage *storage, const char *dir, hl_error *err)
{
    hl_entries entries = {0};
    hl_status status = storage->ops->list(storage, dir, &entries, err);
    for (size_t i = 0; status == HL_OK && i < entries.count; i++) {
        char *path = hl_path_join(dir, entries.items[i].name);
        if (!is_spared(path))
            status = entries.items[i].is_dir ? hl_storage_erase_tree(storage, path, err)
                                             : storage->ops->remove(storage, path, err);
        free(path);
    }
    hl_entries_free(&entries);
    return status;
}

hl_status hl_overwrite_erase(hl_storage *storage, hl_error *err)
{
    /* Data goes before the timeline: a file that outlived its commit could later pass for committed. */
    static const char *const dirs[] = {"", HL_OWN_DIR, ".hoodie"};
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < HL_COUNT(dirs); i++)
        status = erase_children(storage, dirs[i], err);
    return status == HL_OK ? storage->ops->remove(storage, PROPERTIES, err) : status;
}
