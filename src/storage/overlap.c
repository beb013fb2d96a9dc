#include "storage/overlap.h"

#include "base/text.h"
#include "storage/foresight.h"

/* Counted for each unfinished file, so that thousands of tiny ones cannot pile up. */
#define MIN_UPLOAD_BYTES (64 * HL_KIB)

enum {
    SYNCING_THREADS = 1,
    MOST_UNSYNCED_FILES = 32, /* Each has a descriptor. */
};

hl_status hl_storage_each(hl_storage *storage, size_t count, hl_task task, void *context, hl_error *err)
{
    if (storage->remote)
        return hl_pool_run(storage->remote->waiters, count, task, context, err);
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < count; i++)
        status = task(context, i, err);
    return status;
}

/* The storage may be a subfolder of the remote one. The caller owns the result. */
static char *remote_path(const hl_storage *storage, const char *path)
{
    const char *dir = storage->location + strlen(storage->remote->storage.location);
    return hl_path_join(dir + (*dir == '/'), path);
}

void hl_storage_foresee(hl_storage *storage, const char *path, uint64_t size)
{
    if (!storage->remote || !size)
        return;
    char *whole_path = remote_path(storage, path);
    hl_foresight_add(storage->remote->foresight, whole_path, size);
    free(whole_path);
}

hl_status hl_storage_open_data(hl_storage *storage, const char *path, uint64_t size, hl_input **out, hl_error *err)
{
    /* HDFS lists a file that is still open for writing as empty. */
    if (!storage->remote || !size)
        return storage->ops->open(storage, path, out, err);
    char *whole_path = remote_path(storage, path);
    hl_status status = hl_foresight_open(storage->remote->foresight, whole_path, size, out, err);
    free(whole_path);
    return status;
}

static hl_status finish_and_close(void *context, hl_error *err)
{
    hl_output *output = context;
    hl_status status = output->finish(output, err);
    output->close(output);
    return status;
}

hl_uploads hl_uploads_begin(hl_storage *storage)
{
    if (storage->remote)
        return (hl_uploads){storage->remote->errands};
    return (hl_uploads){hl_errands_new(SYNCING_THREADS, MOST_UNSYNCED_FILES * MIN_UPLOAD_BYTES), .is_local = true};
}

hl_status hl_output_finish_among(hl_output *output, hl_uploads *uploads, hl_error *err)
{
    if (!uploads)
        return finish_and_close(output, err);
    /* The disk then works on it while others are synced, and one sync of its journal serves several. */
    if (output->hasten)
        output->hasten(output);
    size_t held_bytes = HL_MAX(uploads->is_local ? 0 : HL_MIN(output->size, HL_PART_BYTES), MIN_UPLOAD_BYTES);
    if (hl_errands_add(uploads->errands, &uploads->group, held_bytes, finish_and_close, output))
        return HL_OK;
    return hl_errands_wait(uploads->errands, &uploads->group, err);
}

bool hl_uploads_have_ended(hl_uploads *uploads)
{
    return !uploads->errands || hl_errands_have_ended(uploads->errands, &uploads->group);
}

hl_status hl_uploads_await(hl_uploads *uploads, hl_status status, hl_error *err)
{
    if (status == HL_OK && uploads->errands)
        status = hl_errands_wait(uploads->errands, &uploads->group, err);
    hl_uploads_abandon(uploads);
    return status;
}

void hl_uploads_abandon(hl_uploads *uploads)
{
    if (uploads->is_local)
        hl_errands_free(uploads->errands);
    else if (uploads->errands)
        hl_errands_abandon(uploads->errands, &uploads->group);
    *uploads = (hl_uploads){0};
}
