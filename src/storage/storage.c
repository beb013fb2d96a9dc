#include "storage/storage.h"

#include <inttypes.h>

#include "base/text.h"
#include "storage/local.h"

/* Spark jobs of older releases had to end the path in one star for each level of folders. */
static char *without_globs(const char *location)
{
    char *root = hl_text_copy(location);
    for (size_t size = strlen(root); size > 1 && (root[size - 1] == '/' || hl_text_ends_with(root, "/*")); size--)
        root[size - 1] = '\0';
    return root;
}

hl_status hl_storage_open(const char *location, const hl_options *options, hl_storage **out, hl_error *err)
{
    (void)options;
    *out = NULL;
    if (!*location)
        return hl_fail(err, HL_BAD_OPTION, "the table's path is empty");
    char *root = without_globs(location);
    const char *scheme_end = strstr(root, "://");
    hl_status status;
    if (hl_text_starts_with(root, "file:/"))
        status =
            hl_local_storage_open(root + strlen(hl_text_starts_with(root, "file:///") ? "file://" : "file:"), out, err);
    else if (scheme_end)
        status = hl_fail(err, HL_UNSUPPORTED, "tables on %.*s:// are not supported; give a path on the local disk",
                         (int)(scheme_end - root), root);
    else
        status = hl_local_storage_open(root, out, err);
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

bool hl_path_is_inside(const char *path)
{
    return *path != '/' && strcmp(path, "..") != 0 && !hl_text_starts_with(path, "../") && !strstr(path, "/../") &&
           !hl_text_ends_with(path, "/..");
}

void hl_entries_free(hl_entries *entries)
{
    for (size_t i = 0; i < entries->count; i++)
        free(entries->items[i].name);
    hl_vec_free(entries);
}
