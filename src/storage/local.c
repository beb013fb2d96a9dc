#include "storage/local.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/local_file.h"
#include "base/options.h"
#include "base/random.h"
#include "base/text.h"
#include "storage/aligned_file.h"
#include "storage/local_lock.h"
#include "storage/request_counts.h"

typedef struct local_storage {
    hl_storage storage;
    hl_local_locks *locks;
} local_storage;

static hl_local_locks *locks_of(const hl_storage *self)
{
    return ((const local_storage *)self)->locks;
}

static hl_status fence(const hl_storage *self, hl_error *err)
{
    return hl_local_locks_fence(locks_of(self), err);
}

/* Asking afterwards leaves no moment at which a stall would let the file outlive another writer's rollback. */
static hl_status fence_new_file(const hl_storage *self, const char *path, hl_error *err)
{
    hl_status status = fence(self, err);
    if (status != HL_OK)
        unlink(path);
    return status;
}

typedef struct full_path {
    char text[PATH_MAX];
} full_path;

static hl_status resolve(const hl_storage *self, const char *path, full_path *out, hl_error *err)
{
    if (self->counts)
        self->counts->made++;
    if (!hl_path_is_inside(path))
        return hl_fail(err, HL_CORRUPT, "the path %s leads out of the table %s", path, self->location);
    if (snprintf(out->text, sizeof out->text, "%s%s%s", self->location, *path ? "/" : "", path) >= PATH_MAX)
        return hl_fail(err, HL_IO, "a path in the table %s is too long: %s", self->location, path);
    return HL_OK;
}

static full_path parent_of(const char *path)
{
    full_path parent;
    size_t size = (size_t)(strrchr(path, '/') - path);
    (void)snprintf(parent.text, sizeof parent.text, "%.*s", (int)HL_MAX(size, 1), path);
    return parent;
}

static void close_keeping_errno(int fd)
{
    int cause = errno;
    close(fd);
    errno = cause;
}

/* A name survives a power cut only once its folder is synced. */
static bool sync_parent(const char *path)
{
    full_path parent = parent_of(path);
    int fd = open(parent.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool is_synced = fsync(fd) == 0;
    close_keeping_errno(fd);
    return is_synced;
}

static bool make_parents(const char *path)
{
    full_path parent = parent_of(path);
    int result = mkdir(parent.text, 0777);
    if (result != 0 && errno == ENOENT && make_parents(parent.text))
        result = mkdir(parent.text, 0777);
    return (result == 0 || errno == EEXIST) && sync_parent(parent.text);
}

static int open_creating(const char *path, int flags)
{
    int fd = open(path, flags | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0 && errno == ENOENT && make_parents(path))
        fd = open(path, flags | O_CREAT | O_CLOEXEC, 0666);
    return fd;
}

typedef struct local_input {
    hl_input input;
    int fd;
} local_input;

static hl_status read_input(hl_input *self, uint64_t offset, void *out, size_t size, hl_error *err)
{
    if (!hl_fd_read_at(((local_input *)self)->fd, offset, out, size))
        return hl_fail_errno(err, "cannot read %s", self->location);
    return HL_OK;
}

static void close_input(hl_input *self)
{
    close(((local_input *)self)->fd);
    free(self->location);
    free(self);
}

static hl_status local_open(hl_storage *self, const char *path, hl_input **out, hl_error *err)
{
    full_path full;
    *out = NULL;
    hl_status status = resolve(self, path, &full, err);
    if (status != HL_OK)
        return status;
    struct stat info;
    int fd = open(full.text, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &info) != 0) {
        status = hl_fail_errno(err, "cannot open %s", full.text);
        if (fd >= 0)
            close(fd);
        return status;
    }
    local_input *file = hl_new(local_input);
    *file = (local_input){{(uint64_t)info.st_size, hl_text_copy(full.text), read_input, close_input}, fd};
    *out = &file->input;
    return HL_OK;
}

static void local_uncache(hl_storage *self, const char *path)
{
    hl_input *input;
    hl_error ignored; /* It is only advice. */
    if (local_open(self, path, &input, &ignored) == HL_OK && input)
        posix_fadvise(((local_input *)input)->fd, 0, 0, POSIX_FADV_DONTNEED);
    hl_input_close(input);
}

typedef struct local_output {
    hl_output output;
    hl_aligned_file aligned;
    full_path path;
} local_output;

static hl_status write_output(hl_output *self, hl_view bytes, hl_error *err)
{
    local_output *file = (local_output *)self;
    if (!hl_aligned_file_write(&file->aligned, bytes))
        return hl_fail_errno(err, "cannot write %s", file->path.text);
    self->size += bytes.size;
    return HL_OK;
}

static hl_status finish_output(hl_output *self, hl_error *err)
{
    local_output *file = (local_output *)self;
    if (!hl_aligned_file_flush(&file->aligned))
        return hl_fail_errno(err, "cannot write %s", file->path.text);
    if (fdatasync(file->aligned.fd) != 0 || !sync_parent(file->path.text))
        return hl_fail_errno(err, "cannot sync %s", file->path.text);
    if (self->is_write_only)
        posix_fadvise(file->aligned.fd, 0, 0, POSIX_FADV_DONTNEED);
    return HL_OK;
}

/* A failure shows when it is finished. */
static void hasten_output(hl_output *self)
{
    hl_aligned_file *file = &((local_output *)self)->aligned;
    if (hl_aligned_file_flush(file))
        sync_file_range(file->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
}

static void close_output(hl_output *self)
{
    hl_aligned_file_close(&((local_output *)self)->aligned);
    free(self);
}

static hl_status local_begin(hl_storage *self, const char *path, hl_output **out, hl_error *err)
{
    full_path full;
    *out = NULL;
    hl_status status = resolve(self, path, &full, err);
    if (status != HL_OK)
        return status;
    int fd = open_creating(full.text, O_WRONLY | O_EXCL);
    if (fd < 0)
        return hl_fail_errno(err, "cannot create %s", full.text);
    status = fence_new_file(self, full.text, err);
    if (status != HL_OK) {
        close(fd);
        return status;
    }
    local_output *file = hl_new(local_output);
    *file = (local_output){{0, write_output, finish_output, close_output, hasten_output}, {fd}, full};
    *out = &file->output;
    return HL_OK;
}

static bool write_synced(const char *path, hl_view bytes)
{
    int fd = open_creating(path, O_WRONLY | O_EXCL);
    if (fd < 0)
        return false;
    bool is_written = bytes.size == 0 || (hl_fd_write(fd, bytes) && fdatasync(fd) == 0);
    close_keeping_errno(fd);
    return is_written;
}

/* Hadoop keeps a checksum beside each local file, and refuses a file that no longer matches it. */
static void remove_hadoop_checksum(const char *path)
{
    const char *name = strrchr(path, '/') + 1;
    char *checksum = hl_format("%.*s.%s.crc", (int)(name - path), path, name);
    unlink(checksum);
    free(checksum);
}

/* Drafts are kept under .hoodie/.temp, which no reader lists, so that one left by a crash is never taken for part of
 * the timeline and is easy to sweep. */
static hl_status publish_draft(const hl_storage *self, const char *path, hl_view bytes, bool may_replace, hl_error *err)
{
    char uuid[HL_UUID_LENGTH + 1];
    hl_uuid_new(uuid);
    char *draft = hl_format("%s/" HL_DRAFTS_DIR "/%ld.%s", self->location, (long)getpid(), uuid);
    int (*put_in_place)(const char *, const char *) = may_replace ? rename : link;
    hl_status status = write_synced(draft, bytes) ? fence(self, err) : hl_fail_errno(err, "cannot write %s", path);
    if (status == HL_OK && put_in_place(draft, path) != 0 &&
        !(errno == ENOENT && make_parents(path) && put_in_place(draft, path) == 0))
        status = hl_fail_errno(err, "cannot write %s", path);
    if (status == HL_NOT_FOUND && fence(self, err) != HL_OK)
        status = err->status;
    unlink(draft);
    free(draft);
    return status;
}

static hl_status put(hl_storage *self, const char *path, hl_view bytes, bool may_replace, hl_error *err)
{
    full_path full;
    hl_status status = resolve(self, path, &full, err);
    if (status != HL_OK)
        return status;
    if (may_replace)
        remove_hadoop_checksum(full.text);
    /* An empty file is whole from the start. */
    if (bytes.size || may_replace)
        status = publish_draft(self, full.text, bytes, may_replace, err);
    else if (write_synced(full.text, bytes))
        status = fence_new_file(self, full.text, err);
    else
        status = hl_fail_errno(err, "cannot write %s", full.text);
    if (status != HL_OK)
        return status;
    if (!sync_parent(full.text))
        return hl_fail(err, HL_OUTCOME_UNKNOWN, "cannot sync %s: %s", full.text, strerror(errno));
    return HL_OK;
}

static hl_status local_create(hl_storage *self, const char *path, hl_view bytes, hl_error *err)
{
    return put(self, path, bytes, false, err);
}

static hl_status local_replace(hl_storage *self, const char *path, hl_view bytes, hl_error *err)
{
    return put(self, path, bytes, true, err);
}

static hl_status local_rename(hl_storage *self, const char *from, const char *to, hl_error *err)
{
    full_path old;
    full_path new;
    hl_status status = resolve(self, from, &old, err);
    if (status == HL_OK)
        status = resolve(self, to, &new, err);
    if (status == HL_OK && !(make_parents(new.text) && rename(old.text, new.text) == 0 && sync_parent(new.text)))
        return hl_fail_errno(err, "cannot rename %s to %s", old.text, new.text);
    return status;
}

static hl_status local_place(hl_storage *self, const char *from, const char *to, uint64_t size, hl_error *err)
{
    (void)size;
    full_path placed;
    hl_status status = resolve(self, to, &placed, err);
    if (status == HL_OK)
        status = local_rename(self, from, to, err);
    return status == HL_OK ? fence_new_file(self, placed.text, err) : status;
}

static hl_status local_make_folder(hl_storage *self, const char *dir, hl_error *err)
{
    full_path child;
    char *path = hl_path_join(dir, "child");
    hl_status status = resolve(self, path, &child, err);
    free(path);
    if (status == HL_OK && !make_parents(child.text))
        return hl_fail_errno(err, "cannot make the folder %s/%s", self->location, dir);
    return status;
}

static bool read_entries(DIR *dir, hl_entries *out)
{
    int fd = dirfd(dir);
    while (fd >= 0) {
        errno = 0;
        const struct dirent *child = readdir(dir);
        if (!child)
            break;
        struct stat info;
        if (strcmp(child->d_name, ".") == 0 || strcmp(child->d_name, "..") == 0)
            continue;
        if (fstatat(fd, child->d_name, &info, 0) == 0)
            hl_vec_push(out,
                        (hl_entry){hl_text_copy(child->d_name), (uint64_t)info.st_size,
                                   info.st_mtim.tv_sec * 1000 + info.st_mtim.tv_nsec / 1000000, S_ISDIR(info.st_mode)});
        else if (errno != ENOENT) /* A cleaner may remove files while we list. */
            return false;
    }
    return errno == 0;
}

static hl_status local_list(hl_storage *self, const char *path, hl_entries *out, hl_error *err)
{
    full_path full;
    hl_status status = resolve(self, path, &full, err);
    if (status != HL_OK)
        return status;
    DIR *dir = opendir(full.text);
    if (!dir)
        return errno == ENOENT || errno == ENOTDIR ? HL_OK : hl_fail_errno(err, "cannot list %s", full.text);
    size_t first = out->count;
    if (!read_entries(dir, out))
        status = hl_fail_errno(err, "cannot list %s", full.text);
    closedir(dir);
    hl_entries_sort(out, first);
    return status;
}

static hl_status local_remove(hl_storage *self, const char *path, hl_error *err)
{
    full_path full;
    hl_status status = resolve(self, path, &full, err);
    if (status == HL_OK)
        status = fence(self, err);
    if (status != HL_OK)
        return status;
    remove_hadoop_checksum(full.text);
    /* Whoever removed it before may have died before the sync. */
    if (((unlink(full.text) != 0 && errno != ENOENT) || !sync_parent(full.text)) && errno != ENOENT)
        return hl_fail_errno(err, "cannot remove %s", full.text);
    return HL_OK;
}

static int remove_visited(const char *path, const struct stat *info, int kind, struct FTW *position)
{
    (void)info;
    (void)kind;
    (void)position;
    return remove(path) != 0 && errno != ENOENT && errno != ENOTEMPTY ? -1 : 0;
}

static hl_status local_remove_tree(hl_storage *self, const char *path, hl_error *err)
{
    full_path full;
    hl_status status = resolve(self, path, &full, err);
    if (status == HL_OK)
        status = fence(self, err);
    if (status == HL_OK && nftw(full.text, remove_visited, 16, FTW_DEPTH | FTW_PHYS) != 0 && errno != ENOENT)
        return hl_fail_errno(err, "cannot remove %s", full.text);
    return status;
}

static hl_status local_lock_path(hl_storage *self, const char *path, hl_lock **out, hl_error *err)
{
    full_path full;
    *out = NULL;
    hl_status status = resolve(self, path, &full, err);
    if (status != HL_OK)
        return status;
    do {
        int fd = open_creating(full.text, O_RDWR);
        if (fd < 0)
            return hl_fail_errno(err, "cannot open the lock %s", full.text);
        status = hl_local_lock_take(locks_of(self), full.text, fd, out, err);
    } while (status == HL_NOT_FOUND);
    return status;
}

hl_status hl_local_find_holder(hl_storage *storage, const char *path, char **out, hl_error *err)
{
    full_path full;
    *out = NULL;
    hl_status status = resolve(storage, path, &full, err);
    int fd = status == HL_OK ? open(full.text, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return status != HL_OK || errno == ENOENT ? status : hl_fail_errno(err, "cannot open the lock %s", full.text);
    struct flock found = {.l_type = F_RDLCK};
    char holder[512] = {0};
    if (fcntl(fd, F_OFD_GETLK, &found) == 0 && found.l_type != F_UNLCK)
        *out = hl_text_copy(read(fd, holder, sizeof holder - 1) > 0 ? holder : "another process");
    close(fd);
    return HL_OK;
}

static void local_destroy(hl_storage *self)
{
    hl_local_locks_free(locks_of(self));
    free(self->location);
    free(self);
}

hl_status hl_local_storage_open(const char *root, const hl_options *options, hl_storage **out, hl_error *err)
{
    static const hl_storage_ops ops = {
        .open = local_open,
        .create = local_create,
        .replace = local_replace,
        .begin = local_begin,
        .make_folder = local_make_folder,
        .list = local_list,
        .remove = local_remove,
        .remove_tree = local_remove_tree,
        .lock = local_lock_path,
        .destroy = local_destroy,
        .rename = local_rename,
        .place = local_place,
        .uncache = local_uncache,
    };
    full_path known = {{0}};
    bool exists = realpath(root, known.text) != NULL;
    if (!exists && *root != '/' && !getcwd(known.text, sizeof known.text))
        return hl_fail_errno(err, "cannot find the working folder, which %s is relative to", root);
    local_storage *self = hl_new(local_storage);
    *out = &self->storage;
    (*out)->ops = &ops;
    (*out)->location = *root == '/' && !exists ? hl_text_copy(root) : hl_path_join(known.text, exists ? "" : root);
    self->locks = hl_local_locks_new((*out)->location, options ? hl_options_number(options, "lease") : 0);
    return HL_OK;
}
