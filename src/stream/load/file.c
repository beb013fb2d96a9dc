#include "stream/load/file.h"

#include <errno.h>
#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "storage/local.h"

static bool format_named(const char *name, hl_file_format *out)
{
    static const struct {
        const char *name;
        hl_file_format format;
    } formats[] = {
        {"json", HL_FILE_JSON}, {"jsonl", HL_FILE_JSON}, {"ndjson", HL_FILE_JSON},     {"csv", HL_FILE_CSV},
        {"tsv", HL_FILE_TSV},   {"tab", HL_FILE_TSV},    {"parquet", HL_FILE_PARQUET}, {"avro", HL_FILE_AVRO},
    };
    for (size_t i = 0; i < HL_COUNT(formats); i++) {
        if (strcasecmp(name, formats[i].name) == 0) {
            *out = formats[i].format;
            return true;
        }
    }
    return false;
}

/* No extension stands for these. Debezium's events are JSON. */
static hl_file_format format_of_messages(const char *name)
{
    if (strcmp(name, "delimited") == 0)
        return HL_FILE_DELIMITED;
    if (strcmp(name, "text") == 0)
        return HL_FILE_TEXT;
    return strcmp(name, "dead-letters") == 0 ? HL_FILE_DEAD_LETTERS : HL_FILE_JSON;
}

/* The last extension that names a format counts, which passes over .gz and the like. */
static hl_file_format format_of(const char *path, const hl_options *options)
{
    hl_file_format format = HL_FILE_JSON;
    const char *given = hl_options_get(options, "format");
    if (given && format_named(given, &format))
        return format;
    if (given)
        return format_of_messages(given);
    const char *name = strrchr(path, '/');
    hl_names extensions = {0};
    hl_names_split(strchr(name ? name : path, '.'), '.', &extensions);
    for (size_t i = 0; i < extensions.count; i++)
        format_named(extensions.items[i], &format);
    hl_names_free(&extensions);
    return format;
}

hl_status hl_load_file_init(const char *path, const hl_options *options, hl_load_file *out, hl_error *err)
{
    *out = (hl_load_file){.name = "standard input", .format = format_of(path, options), .is_pipe = true};
    if (strcmp(path, "-") == 0)
        return HL_OK;
    out->name = out->path = path;
    struct stat info;
    if (stat(path, &info) != 0)
        return strstr(path, "://")
                   ? hl_fail(err, HL_UNSUPPORTED, "%s is not a local file; download it, or pipe it in", path)
                   : hl_fail_errno(err, "cannot read %s", path);
    if (S_ISDIR(info.st_mode))
        return hl_fail(err, HL_BAD_INPUT, "%s is a folder; name the files in it", path);
    out->is_pipe = !S_ISREG(info.st_mode);
    out->size = out->is_pipe ? 0 : (uint64_t)info.st_size;
    return HL_OK;
}

void hl_load_file_free(hl_load_file *file)
{
    hl_spill_free(&file->copy);
    hl_field_free(&file->schema);
}

hl_status hl_load_file_open(const hl_load_file *file, int *fd, hl_error *err)
{
    if (file->copy.is_open)
        *fd = lseek(file->copy.fd, 0, SEEK_SET) == 0 ? fcntl(file->copy.fd, F_DUPFD_CLOEXEC, 0) : -1;
    else if (file->path)
        *fd = open(file->path, O_RDONLY | O_CLOEXEC);
    else
        *fd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    return *fd < 0 ? hl_fail_errno(err, "cannot open it") : HL_OK;
}

hl_status hl_load_file_read(int fd, size_t most, hl_buf *out, hl_error *err)
{
    hl_buf_reserve(out, most);
    while (most) {
        ssize_t size = read(fd, out->data + out->size, most);
        if (size == 0)
            break;
        if (size < 0 && errno != EINTR)
            return hl_fail_errno(err, "cannot read it");
        out->size += (size_t)HL_MAX(size, 0);
        most -= (size_t)HL_MAX(size, 0);
    }
    return HL_OK;
}

hl_status hl_load_file_keep(hl_load_file *file, hl_error *err)
{
    if (!file->is_pipe || file->rows)
        return HL_OK;
    int fd;
    hl_status status = hl_load_file_open(file, &fd, err);
    if (status != HL_OK)
        return status;
    hl_buf piece = {0};
    do {
        piece.size = 0;
        status = hl_load_file_read(fd, HL_MIB, &piece, err);
        if (status == HL_OK)
            status = hl_spill_append(&file->copy, hl_buf_view(&piece), err);
    } while (status == HL_OK && piece.size == HL_MIB);
    hl_buf_free(&piece);
    close(fd);
    file->is_pipe = false;
    file->size = file->copy.size;
    return status;
}

hl_status hl_load_file_open_input(hl_load_file *file, hl_input **out, hl_error *err)
{
    int fd = -1;
    hl_storage *descriptors = NULL; /* A copy has no other name. */
    *out = NULL;
    hl_status status = hl_load_file_keep(file, err);
    if (status == HL_OK)
        status = hl_load_file_open(file, &fd, err);
    if (status != HL_OK)
        return status;
    char *number = hl_format("%d", fd);
    status = hl_local_storage_open("/proc/self/fd", NULL, &descriptors, err);
    if (status == HL_OK)
        status = descriptors->ops->open(descriptors, number, out, err);
    if (status == HL_OK) {
        free((*out)->location);
        (*out)->location = hl_text_copy(file->name);
    }
    hl_storage_free(descriptors);
    free(number);
    close(fd);
    return status;
}
