#include "packed_storage.h"

#include "base/text.h"
#include "targets.h"

typedef struct packed_storage {
    hl_storage storage;
    hl_names paths;
    HL_VEC(hl_view) contents;
} packed_storage;

static hl_status open_file(hl_storage *storage, const char *path, hl_input **out, hl_error *err)
{
    const packed_storage *self = (packed_storage *)storage;
    *out = NULL;
    for (size_t i = 0; !*out && i < self->paths.count; i++)
        if (strcmp(self->paths.items[i], path) == 0)
            *out = hl_input_of_bytes(self->contents.items[i], path);
    return *out ? HL_OK : hl_fail(err, HL_NOT_FOUND, "there is no %s", path);
}

static hl_status list(hl_storage *storage, const char *dir, hl_entries *out, hl_error *err)
{
    (void)err;
    const packed_storage *self = (packed_storage *)storage;
    char *prefix = hl_format("%s%s", dir, *dir ? "/" : "");
    size_t first = out->count;
    hl_names seen = {0};
    for (size_t i = 0; i < self->paths.count; i++) {
        if (!hl_text_starts_with(self->paths.items[i], prefix))
            continue;
        const char *rest = self->paths.items[i] + strlen(prefix);
        char *name = hl_text_of_view(hl_view_at(rest, strcspn(rest, "/")));
        if (*name && !hl_names_contain(&seen, name))
            hl_vec_push(out, (hl_entry){hl_text_copy(name), self->contents.items[i].size, 1, rest[strlen(name)] != 0});
        hl_vec_push(&seen, name);
    }
    hl_entries_sort(out, first);
    hl_names_free(&seen);
    free(prefix);
    return HL_OK;
}

static void destroy(hl_storage *storage)
{
    packed_storage *self = (packed_storage *)storage;
    hl_names_free(&self->paths);
    hl_vec_free(&self->contents);
    free(storage->location);
    free(self);
}

hl_storage *packed_storage_open(hl_view packed)
{
    static const hl_storage_ops ops = {.open = open_file, .list = list, .destroy = destroy};
    packed_storage *self = hl_new(packed_storage);
    self->storage = (hl_storage){&ops, hl_text_copy("packed://table")};
    while (packed.size) {
        hl_view file = fuzz_take_until(&packed, "\n@@");
        hl_vec_push(&self->paths, hl_text_of_view(fuzz_take_until(&file, "\n")));
        hl_vec_push(&self->contents, file);
    }
    return &self->storage;
}
