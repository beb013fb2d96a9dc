#include "disk.h"

#include "base/text.h"
#include "oracle.h"
#include "storage/local.h"
#include "world.h"

sim_disk disk;

static sim_files copy_files(const sim_files *files)
{
    sim_files copies = {0};
    for (size_t i = 0; i < files->count; i++) {
        const sim_file *file = &files->items[i];
        sim_file copy = {hl_text_copy(file->path),       {0}, file->modified_ms, file->is_dir, file->is_synced,
                         hl_text_copy(file->sync_folder)};
        hl_buf_append_view(&copy.content, hl_buf_view(&file->content));
        hl_vec_push(&copies, copy);
    }
    return copies;
}

sim_disk sim_disk_copy(const sim_disk *original)
{
    return (sim_disk){copy_files(&original->files), copy_files(&original->removed)};
}

static void free_file(sim_file *file)
{
    free(file->path);
    free(file->sync_folder);
    hl_buf_free(&file->content);
}

static void free_files(sim_files *files)
{
    for (size_t i = 0; i < files->count; i++)
        free_file(&files->items[i]);
    hl_vec_free(files);
}

void sim_disk_free(sim_disk *self)
{
    free_files(&self->files);
    free_files(&self->removed);
}

static size_t count_below(const char *path)
{
    size_t low = 0;
    for (size_t high = disk.files.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (strcmp(disk.files.items[middle].path, path) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

sim_file *sim_disk_find(const char *path)
{
    size_t at = count_below(path);
    return at < disk.files.count && strcmp(disk.files.items[at].path, path) == 0 ? &disk.files.items[at] : NULL;
}

static sim_file take_out(sim_files *files, size_t at)
{
    sim_file file = files->items[at];
    memmove(files->items + at, files->items + at + 1, (--files->count - at) * sizeof file);
    return file;
}

static void insert(sim_file file)
{
    size_t at = count_below(file.path);
    hl_vec_reserve(&disk.files, disk.files.count + 1);
    memmove(disk.files.items + at + 1, disk.files.items + at, (disk.files.count++ - at) * sizeof file);
    disk.files.items[at] = file;
}

static char *folder_of(const char *path)
{
    return hl_text_of_view(hl_view_at(path, (size_t)(strrchr(path, '/') - path)));
}

void sim_disk_put(const char *path, hl_view content, bool is_dir)
{
    char *folder = folder_of(path);
    if (*folder && !sim_disk_find(folder)) {
        sim_disk_put(folder, (hl_view){0}, true);
        sim_disk_sync(folder);
    }
    free(folder);
    if (!sim_disk_find(path))
        insert((sim_file){hl_text_copy(path), .is_dir = is_dir});
    sim_file *file = sim_disk_find(path);
    file->content.size = 0;
    hl_buf_append_view(&file->content, content);
    file->modified_ms = sim_wall_ms();
    sim_oracle_see_file(path, content);
}

void sim_disk_sync(const char *path)
{
    sim_file *file = sim_disk_find(path);
    if (file)
        file->is_synced = true;
    char *folder = folder_of(path);
    for (size_t i = disk.removed.count; i-- > 0;) {
        if (strcmp(disk.removed.items[i].sync_folder, folder) == 0) {
            sim_file gone = take_out(&disk.removed, i);
            free_file(&gone);
        }
    }
    free(folder);
}

void sim_disk_remove(const char *path, bool is_interrupted)
{
    char *prefix = hl_format("%s/", path);
    char *past_prefix = hl_format("%s0", path);
    size_t first = count_below(path);
    for (size_t i = count_below(past_prefix); i-- > first;) {
        const sim_file *file = &disk.files.items[i];
        bool is_named = strcmp(file->path, path) == 0 || hl_text_starts_with(file->path, prefix);
        if (!is_named || (is_interrupted && (file->is_dir || sim_one_in(2))))
            continue;
        sim_file gone = take_out(&disk.files, i);
        gone.sync_folder = folder_of(is_interrupted ? gone.path : path);
        hl_vec_push(&disk.removed, gone);
        sim_oracle_see_removal(gone.path);
    }
    free(past_prefix);
    free(prefix);
}

void sim_disk_list(const char *dir, hl_entries *out)
{
    char *prefix = hl_format("%s/", dir);
    for (size_t i = count_below(prefix); i < disk.files.count; i++) {
        const sim_file *file = &disk.files.items[i];
        if (!hl_text_starts_with(file->path, prefix))
            break;
        const char *name = file->path + strlen(prefix);
        if (!strchr(name, '/'))
            hl_vec_push(out, (hl_entry){hl_text_copy(name), file->content.size, file->modified_ms, file->is_dir});
    }
    free(prefix);
}

static bool has_folder(const sim_file *file)
{
    char *folder = folder_of(file->path);
    bool has = sim_disk_find(folder) != NULL;
    free(folder);
    return has;
}

void sim_disk_cut_power(void)
{
    /* Backwards, a folder comes before what it held. */
    while (disk.removed.count) {
        sim_file file = take_out(&disk.removed, disk.removed.count - 1);
        free(file.sync_folder);
        file.sync_folder = NULL;
        if (!sim_one_in(4) && has_folder(&file) && !sim_disk_find(file.path))
            insert(file);
        else
            free_file(&file);
    }
    for (size_t i = disk.files.count; i-- > 0;) {
        sim_file *file = &disk.files.items[i];
        size_t fate = file->is_synced || file->is_dir ? 0 : 1 + sim_below(3);
        size_t kept = sim_below(file->content.size + 1);
        file->is_synced = true;
        if (fate == 1) {
            file->content.size = kept;
        } else if (fate == 2 && kept) {
            memset(file->content.data, 0, kept);
        } else if (fate == 3) {
            sim_file lost = take_out(&disk.files, i);
            free_file(&lost);
        }
    }
}

void sim_disk_export(const char *folder)
{
    hl_storage *real;
    hl_error err;
    HL_ASSERT(hl_local_storage_open(folder, NULL, &real, &err) == HL_OK);
    for (const sim_file *file = disk.files.items; file != disk.files.items + disk.files.count; file++)
        if (!file->is_dir)
            HL_ASSERT(real->ops->replace(real, file->path + 1, hl_buf_view(&file->content), &err) == HL_OK);
    hl_storage_free(real);
}
