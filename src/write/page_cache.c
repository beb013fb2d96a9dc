#include "write/page_cache.h"

#include "base/text.h"

/* Less is not worth the calls. */
#define SMALLEST_UNCACHED (256 * HL_KIB)

bool hl_is_write_only(const hl_write_settings *settings, uint64_t size)
{
    bool may_be_padded = settings->operation != HL_OP_BULK_INSERT && size < settings->small_file_bytes;
    return !settings->merges_by_key && !settings->uses_record_index && !may_be_padded &&
           size >= HL_MAX(settings->clustered_below_bytes, SMALLEST_UNCACHED);
}

static void uncache(hl_storage *storage, const char *partition, const hl_data_file *file)
{
    if (!storage->ops->uncache || !file->name || file->size < SMALLEST_UNCACHED)
        return;
    char *path = hl_path_join(partition, file->name);
    storage->ops->uncache(storage, path);
    free(path);
}

void hl_uncache_slice(hl_storage *storage, const hl_file_slice *slice)
{
    uncache(storage, slice->partition, &slice->base);
    for (size_t i = 0; i < slice->logs.count; i++)
        uncache(storage, slice->partition, &slice->logs.items[i]);
}
