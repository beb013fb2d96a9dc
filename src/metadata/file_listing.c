#include "metadata/file_listing.h"

#include "table/file_name.h"

hl_status hl_file_listing_open(hl_metadata_store *store, hl_metadata_reader **out, hl_error *err)
{
    hl_file_slices slices = {0};
    *out = NULL;
    hl_status status = hl_metadata_slices(store, HL_FILES_INDEX, &slices, err);
    if (status == HL_OK && slices.count != 1)
        status = hl_fail(err, HL_UNSUPPORTED, "the index of files has %zu file groups", slices.count);
    if (status == HL_OK)
        status = hl_metadata_reader_open(store, &slices.items[0], out, err);
    hl_file_slices_free(&slices);
    return status;
}

static hl_status find_list(hl_metadata_reader *listing, const char *key, const hl_listed_files **out, hl_error *err)
{
    const hl_metadata_record *record;
    hl_status status = hl_metadata_reader_find(listing, hl_view_of(key), &record, err);
    if (status == HL_OK && !record)
        return hl_fail(err, HL_NOT_FOUND, "the index of files has no record of '%s'", key);
    *out = record ? &record->files : NULL;
    return status;
}

hl_status hl_file_listing_partitions(hl_metadata_reader *listing, hl_names *out, hl_error *err)
{
    const hl_listed_files *list = NULL;
    hl_status status = find_list(listing, HL_ALL_PARTITIONS_KEY, &list, err);
    hl_intern seen = {0}; /* Some releases list an unpartitioned table's as both "" and ".". */
    for (size_t i = 0; list && i < list->count; i++) {
        char *name = hl_text_of_view(list->items[i].name);
        char *path = hl_partition_normalize(name);
        if (!hl_path_is_inside(path))
            status = hl_fail(err, HL_CORRUPT, "the index of files names '%s', which is outside the table", name);
        if (hl_intern_add(&seen, hl_view_of(path)) == out->count)
            hl_names_add(out, path);
        free(path);
        free(name);
    }
    hl_intern_free(&seen);
    hl_names_sort(out);
    return status;
}

hl_status hl_file_listing_files(hl_metadata_reader *listing, const char *partition, hl_entries *out, hl_error *err)
{
    const hl_listed_files *list = NULL;
    hl_status status = find_list(listing, hl_metadata_partition_name(partition), &list, err);
    for (size_t i = 0; list && i < list->count; i++)
        hl_vec_push(out, (hl_entry){hl_text_of_view(list->items[i].name), (uint64_t)HL_MAX(list->items[i].size, 0)});
    return status;
}
