#include "table/file_name.h"
#include "table/file_view.h"

static hl_data_file copy_file(hl_data_file file)
{
    file.name = hl_text_copy(file.name);
    return file;
}

hl_file_slice hl_file_slice_copy(const hl_file_slice *slice)
{
    hl_file_slice copy = {
        .partition = hl_text_copy(slice->partition),
        .file_id = hl_text_copy(slice->file_id),
        .base_instant = slice->base_instant,
        .base = copy_file(slice->base),
        .is_compacting = slice->is_compacting,
        .is_clustering = slice->is_clustering,
    };
    for (size_t i = 0; i < slice->logs.count; i++)
        hl_vec_push(&copy.logs, copy_file(slice->logs.items[i]));
    return copy;
}

void hl_file_slice_free(hl_file_slice *slice)
{
    free(slice->partition);
    free(slice->file_id);
    free(slice->base.name);
    for (size_t i = 0; i < slice->logs.count; i++)
        free(slice->logs.items[i].name);
    hl_vec_free(&slice->logs);
    *slice = (hl_file_slice){0};
}

void hl_file_slices_free(hl_file_slices *slices)
{
    for (size_t i = 0; i < slices->count; i++)
        hl_file_slice_free(&slices->items[i]);
    hl_vec_free(slices);
}

/* Avro takes about three times the room of Parquet. */
uint64_t hl_file_slice_merged_size(const hl_file_slice *slice)
{
    return slice->base.size + hl_file_slice_log_bytes(slice) / 3;
}

uint64_t hl_file_slice_log_bytes(const hl_file_slice *slice)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < slice->logs.count; i++)
        bytes += slice->logs.items[i].size;
    return bytes;
}

char *hl_file_slice_next_log_name(const hl_table *table, const hl_file_slice *slice, const hl_time *commit,
                                  unsigned task)
{
    bool is_named_for_slice = !table->dialect.has_completion_times && hl_time_is_set(&slice->base_instant);
    const hl_time *time = is_named_for_slice ? &slice->base_instant : commit;
    int version = 0;
    for (size_t i = 0; i < slice->logs.count; i++) {
        hl_file_name log;
        if (hl_file_name_parse(slice->logs.items[i].name, &log) && hl_time_compare(&log.time, time) == 0)
            version = HL_MAX(version, log.log_version);
    }
    return hl_log_file_name(slice->file_id, time, version + 1, task);
}
