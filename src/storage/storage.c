#include "storage/storage.h"

#include <inttypes.h>

#include "base/text.h"
#include "storage/hdfs/hdfs.h"
#include "storage/local.h"
#include "storage/s3/s3.h"

/* Spark jobs of older releases had to end the path in one star for each level of folders. */
static char *without_globs(const char *location)
{
    char *root = hl_text_copy(location);
    for (size_t size = strlen(root);
         size > 1 && !hl_text_ends_with(root, "://") && (root[size - 1] == '/' || hl_text_ends_with(root, "/*"));
         size--)
        root[size - 1] = '\0';
    return root;
}

static hl_status open_url(const char *location, const hl_options *options, hl_storage **out, hl_error *err)
{
    static const struct {
        const char *scheme;
        hl_status (*open)(const hl_store_url *url, const hl_options *options, hl_storage **out, hl_error *err);
    } stores[] = {
        {"s3", hl_s3_storage_open},     {"s3a", hl_s3_storage_open},       {"oss", hl_s3_storage_open},
        {"hdfs", hl_hdfs_storage_open}, {"webhdfs", hl_hdfs_storage_open}, {"swebhdfs", hl_hdfs_storage_open},
    };
    hl_store_url url = {0};
    hl_status status = hl_store_url_parse(location, &url, err);
    size_t found = 0;
    while (status == HL_OK && found < HL_COUNT(stores) && strcmp(stores[found].scheme, url.scheme) != 0)
        found++;
    if (found == HL_COUNT(stores))
        status = hl_fail(err, HL_UNSUPPORTED,
                         "tables on %s:// are not supported; give a path on the local disk, or an s3://, s3a://, "
                         "oss://, hdfs://, webhdfs:// or swebhdfs:// URL",
                         url.scheme);
    else if (status == HL_OK)
        status = stores[found].open(&url, options, out, err);
    hl_store_url_free(&url);
    return status;
}

hl_status hl_storage_open(const char *location, const hl_options *options, hl_storage **out, hl_error *err)
{
    *out = NULL;
    if (!*location)
        return hl_fail(err, HL_BAD_OPTION, "the table's path is empty");
    char *root = without_globs(location);
    hl_status status;
    if (hl_text_starts_with(root, "file:/"))
        status = hl_local_storage_open(root + strlen(hl_text_starts_with(root, "file:///") ? "file://" : "file:"),
                                       options, out, err);
    else if (strstr(root, "://") || hl_text_starts_with(root, "hdfs:/"))
        status = open_url(root, options, out, err);
    else
        status = hl_local_storage_open(root, options, out, err);
    free(root);
    return status;
}

void hl_storage_free(hl_storage *storage)
{
    if (storage)
        storage->ops->destroy(storage);
}

void hl_input_close(hl_input *input)
{
    if (input)
        input->close(input);
}

void hl_output_close(hl_output *output)
{
    if (output)
        output->close(output);
}

static hl_status check_range(const hl_input *input, uint64_t offset, uint64_t size, hl_error *err)
{
    if (offset > input->size || size > input->size - offset)
        return hl_fail(err, HL_CORRUPT,
                       "%s is cut short: it has %" PRIu64 " bytes, and %" PRIu64 " are wanted from byte %" PRIu64,
                       input->location, input->size, size, offset);
    return HL_OK;
}

hl_status hl_input_read(hl_input *input, uint64_t offset, void *out, uint64_t size, hl_error *err)
{
    hl_status status = check_range(input, offset, size, err);
    return status == HL_OK && size ? input->read(input, offset, out, size, err) : status;
}

hl_status hl_input_append(hl_input *input, uint64_t offset, uint64_t size, hl_buf *out, hl_error *err)
{
    hl_status status = check_range(input, offset, size, err);
    if (status == HL_OK)
        status = hl_input_read(input, offset, hl_buf_reserve(out, size), size, err);
    if (status == HL_OK)
        out->size += size;
    return status;
}

void hl_input_expect(hl_input *input, const hl_range *ranges, size_t count)
{
    if (input->expect)
        input->expect(input, ranges, count);
}

hl_status hl_storage_read(hl_storage *storage, const char *path, hl_buf *out, hl_error *err)
{
    hl_input *input = NULL;
    hl_status status = storage->ops->open(storage, path, &input, err);
    if (status == HL_OK)
        status = hl_input_append(input, 0, input->size, out, err);
    hl_input_close(input);
    return status;
}

hl_status hl_storage_move(hl_storage *storage, const char *from, const char *to, hl_error *err)
{
    if (storage->ops->rename)
        return storage->ops->rename(storage, from, to, err);
    hl_buf bytes = {0};
    hl_status status = hl_storage_read(storage, from, &bytes, err);
    if (status == HL_OK)
        status = storage->ops->create(storage, to, hl_buf_view(&bytes), err);
    hl_buf_free(&bytes);
    return status == HL_OK || status == HL_EXISTS ? storage->ops->remove(storage, from, err) : status;
}

hl_status hl_storage_erase_tree(hl_storage *storage, const char *dir, hl_error *err)
{
    hl_status status = storage->ops->remove_tree(storage, dir, err);
    return status == HL_OK && !storage->remote ? storage->ops->remove(storage, dir, err) : status;
}

bool hl_path_is_inside(const char *path)
{
    return *path != '/' && strcmp(path, "..") != 0 && !hl_text_starts_with(path, "../") && !strstr(path, "/../") &&
           !hl_text_ends_with(path, "/..");
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const hl_entry *)a)->name, ((const hl_entry *)b)->name);
}

void hl_entries_sort(hl_entries *entries, size_t first)
{
    if (entries->count > first)
        qsort(entries->items + first, entries->count - first, sizeof *entries->items, compare_entries);
}

void hl_entries_free(hl_entries *entries)
{
    for (size_t i = 0; i < entries->count; i++)
        free(entries->items[i].name);
    hl_vec_free(entries);
}
