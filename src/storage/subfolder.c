#include "storage/subfolder.h"

#include "base/text.h"

typedef struct subfolder {
    hl_storage storage;
    hl_storage *whole;
    char *dir;
} subfolder;

/* Defines `name`, which calls the whole's operation `op` with the longer path and then the given arguments. */
#define FORWARD(name, op, parameters, ...)                                         \
    static hl_status name parameters                                               \
    {                                                                              \
        const subfolder *self = (const subfolder *)storage;                        \
        char *longer = hl_path_join(self->dir, path);                              \
        hl_status status = self->whole->ops->op(self->whole, longer, __VA_ARGS__); \
        free(longer);                                                              \
        return status;                                                             \
    }

FORWARD(open_file, open, (hl_storage * storage, const char *path, hl_input **out, hl_error *err), out, err)
FORWARD(create_file, create, (hl_storage * storage, const char *path, hl_view bytes, hl_error *err), bytes, err)
FORWARD(replace_file, replace, (hl_storage * storage, const char *path, hl_view bytes, hl_error *err), bytes, err)
FORWARD(begin_file, begin, (hl_storage * storage, const char *path, hl_output **out, hl_error *err), out, err)
FORWARD(make_folder, make_folder, (hl_storage * storage, const char *path, hl_error *err), err)
FORWARD(list_folder, list, (hl_storage * storage, const char *path, hl_entries *out, hl_error *err), out, err)
FORWARD(remove_file, remove, (hl_storage * storage, const char *path, hl_error *err), err)
FORWARD(remove_tree, remove_tree, (hl_storage * storage, const char *path, hl_error *err), err)
FORWARD(take_lock, lock, (hl_storage * storage, const char *path, hl_lock **out, hl_error *err), out, err)

static void destroy(hl_storage *storage)
{
    subfolder *self = (subfolder *)storage;
    free(self->storage.location);
    free(self->dir);
    free(self);
}

static const hl_storage_ops ops = {.open = open_file,
                                   .create = create_file,
                                   .replace = replace_file,
                                   .begin = begin_file,
                                   .make_folder = make_folder,
                                   .list = list_folder,
                                   .remove = remove_file,
                                   .remove_tree = remove_tree,
                                   .lock = take_lock,
                                   .destroy = destroy};

hl_storage *hl_storage_under(hl_storage *whole, const char *dir)
{
    subfolder *self = hl_new(subfolder);
    *self = (subfolder){{&ops, hl_path_join(whole->location, dir), whole->remote}, whole, hl_text_copy(dir)};
    return &self->storage;
}
