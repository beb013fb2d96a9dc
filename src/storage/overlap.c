#include "storage/overlap.h"

#include "base/text.h"
#include "storage/foresight.h"

/* Counted for each unfinished file, so that thousands of tiny ones cannot pile up. */
#define MIN_UPLOAD_BYTES (64 * HL_KIB)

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

/* The disk then works while the next files are encoded, and one sync of its journal serves them all. */
static bool put_off_sync(hl_output *output, hl_uploads *uploads)
{
    size_t place = output->hasten ? uploads->offered++ : SIZE_MAX;
    if (place >= HL_COUNT(uploads->unsynced))
        return false;
    output->hasten(output);
    uploads->unsynced[place] = output;
    return true;
}

hl_status hl_storage_finish(hl_storage *storage, hl_output *output, hl_uploads *uploads, hl_error *err)
{
    if (!storage->remote || !uploads)
        return uploads && put_off_sync(output, uploads) ? HL_OK : finish_and_close(output, err);
    size_t held_bytes = HL_MAX(HL_MIN(output->size, HL_PART_BYTES), MIN_UPLOAD_BYTES);
    hl_errands *errands = storage->remote->errands;
    if (hl_errands_add(errands, &uploads->errands, held_bytes, finish_and_close, output))
        return HL_OK;
    return hl_errands_wait(errands, &uploads->errands, err);
}

hl_status hl_storage_await(hl_storage *storage, hl_uploads *uploads, hl_status status, hl_error *err)
{
    for (size_t i = 0; i < HL_MIN(uploads->offered, HL_COUNT(uploads->unsynced)); i++) {
        if (status == HL_OK)
            status = finish_and_close(uploads->unsynced[i], err);
        else
            hl_output_close(uploads->unsynced[i]);
    }
    uploads->offered = 0;
    if (!storage->remote)
        return status;
    if (status == HL_OK)
        return hl_errands_wait(storage->remote->errands, &uploads->errands, err);
    hl_errands_abandon(storage->remote->errands, &uploads->errands);
    return status;
}
