#include "table/nearby.h"

#include "table/config_file.h"
#include "table/file_name.h"

/* This only improves a message, so it gives up early, and takes any failure for "no table". */
enum {
    MAX_LEVELS_UP = 6,
    MAX_CHILDREN = 64,
};

static bool has_table(hl_storage *storage, const char *dir)
{
    hl_error ignored;
    hl_input *file = NULL;
    char *path = hl_path_join(dir, HL_PROPERTIES_PATH);
    bool is_there = storage->ops->open(storage, path, &file, &ignored) == HL_OK;
    hl_input_close(file);
    free(path);
    return is_there;
}

static bool go_up(char *location)
{
    char *slash = strrchr(location, '/');
    if (!slash || slash == location)
        return false;
    *slash = '\0';
    return true;
}

static char *find_above_on_disk(const hl_storage *storage)
{
    hl_options *options = hl_options_new();
    char *location = hl_text_copy(storage->location);
    bool is_found = false;
    for (int level = 0; !is_found && level < MAX_LEVELS_UP && go_up(location); level++) {
        hl_error ignored;
        hl_storage *above = NULL;
        is_found = hl_storage_open(location, options, &above, &ignored) == HL_OK && has_table(above, "");
        hl_storage_free(above);
    }
    hl_options_free(options);
    if (is_found)
        return location;
    free(location);
    return NULL;
}

/* A remote storage reaches nothing above its root, but a partition's marker says how deep it lies. */
static char *find_above_by_marker(hl_storage *storage)
{
    hl_error ignored;
    hl_buf text = {0};
    hl_properties marker = {0};
    char *location = NULL;
    int64_t depth = 0;
    if (hl_storage_read(storage, HL_PARTITION_MARKER, &text, &ignored) == HL_OK &&
        hl_properties_parse(hl_buf_view(&text), &marker, &ignored) == HL_OK) {
        const char *value = hl_properties_get(&marker, "partitionDepth");
        if (value && hl_parse_int64(hl_view_of(value), &depth) && depth > 0)
            location = hl_text_copy(storage->location);
    }
    while (location && depth > 0 && go_up(location))
        depth--;
    hl_properties_free(&marker);
    hl_buf_free(&text);
    return location;
}

static char *find_below(hl_storage *storage)
{
    hl_error ignored;
    hl_entries entries = {0};
    char *location = NULL;
    if (storage->ops->list(storage, "", &entries, &ignored) == HL_OK)
        for (size_t i = 0, tried = 0; !location && i < entries.count && tried < MAX_CHILDREN; i++) {
            tried += entries.items[i].is_dir;
            if (entries.items[i].is_dir && has_table(storage, entries.items[i].name))
                location = hl_path_join(storage->location, entries.items[i].name);
        }
    hl_entries_free(&entries);
    return location;
}

char *hl_table_find_nearby(hl_storage *storage)
{
    char *above = *storage->location == '/' ? find_above_on_disk(storage) : find_above_by_marker(storage);
    return above ? above : find_below(storage);
}
