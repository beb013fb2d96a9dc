/* The statistics of partitions. A commit widens them by its own files, so they hold every row, though they may be wider
 * than the rows that are left. */

#include "metadata/summary_stats.h"
#include "write/metadata/keeping.h"

enum {
    MOST_REMEMBERED_SUMMARIES = 16384
};

void hl_partition_totals_end_reading(hl_partition_totals *totals)
{
    for (size_t i = 0; i < totals->readers.count; i++)
        hl_metadata_reader_free(totals->readers.items[i]);
    hl_vec_free(&totals->readers);
}

void hl_partition_totals_free(hl_partition_totals *totals)
{
    hl_partition_totals_end_reading(totals);
    for (size_t i = 0; i < totals->summaries.count; i++)
        hl_summaries_free(totals->summaries.items[i], totals->column_count);
    hl_vec_free(&totals->summaries);
    hl_intern_free(&totals->partitions);
}

static void empty(hl_summary *totals, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hl_summary_free(&totals[i]);
}

/* *out is NULL if there is no such record. */
static hl_status find_stored(hl_keeper *keeper, hl_view key, const hl_metadata_record **out, hl_error *err)
{
    const hl_file_slices *slices = &keeper->editor->slices[HL_INDEX_PARTITION_STATS];
    size_t group = hl_metadata_group_of(key, slices->count);
    while (keeper->totals.readers.count <= group)
        hl_vec_push(&keeper->totals.readers, NULL);
    hl_metadata_reader **reader = &keeper->totals.readers.items[group];
    hl_status status =
        *reader ? HL_OK : hl_metadata_reader_open(keeper->editor->store, &slices->items[group], reader, err);
    *out = NULL;
    return status == HL_OK ? hl_metadata_reader_find(*reader, key, out, err) : status;
}

static hl_status read_stored(hl_keeper *keeper, const char *partition, hl_summary *out, bool *is_usable, hl_error *err)
{
    hl_buf key = {0};
    hl_status status = HL_OK;
    *is_usable = true;
    for (size_t i = 0; status == HL_OK && *is_usable && i < keeper->columns.paths.count; i++) {
        const hl_field_path *column = &keeper->columns.paths.items[i];
        const hl_metadata_record *record;
        key.size = 0;
        hl_partition_stats_key(column->name, partition, &key);
        status = find_stored(keeper, hl_buf_view(&key), &record, err);
        if (status == HL_OK && record)
            *is_usable = hl_summary_of_stats(&record->stats, column->field, keeper->announced.has_typed_stats, &out[i]);
    }
    hl_buf_free(&key);
    return status;
}

static hl_status compute(hl_keeper *keeper, const char *partition, hl_summary *out, hl_error *err)
{
    hl_written_files files = {0};
    empty(out, keeper->columns.paths.count);
    hl_status status = hl_keeper_list_files(keeper, partition, &(hl_intern){0}, &files, err);
    if (status == HL_OK && files.count)
        status = hl_keeper_summarize(keeper, files.items, files.count, NULL, out, NULL, err);
    hl_written_files_free(&files);
    return status;
}

hl_status hl_keeper_find_totals(hl_keeper *keeper, const char *partition, bool starts_empty, hl_summary **out,
                                hl_error *err)
{
    hl_partition_totals *known = &keeper->totals;
    if (known->summaries.count * known->column_count > MOST_REMEMBERED_SUMMARIES)
        hl_partition_totals_free(known);
    known->column_count = keeper->columns.paths.count;
    size_t number = hl_intern_add(&known->partitions, hl_view_of(partition));
    bool is_known = number < known->summaries.count;
    if (!is_known)
        hl_vec_push(&known->summaries, hl_summaries_new(&keeper->columns));
    *out = known->summaries.items[number];
    if (starts_empty)
        empty(*out, known->column_count);
    if (starts_empty || is_known)
        return HL_OK;
    hl_status status = read_stored(keeper, partition, *out, &is_known, err);
    return status == HL_OK && !is_known ? compute(keeper, partition, *out, err) : status;
}

/* They replace the stored ones, as Java's do: it fails to merge bounds whose classes differ. */
hl_status hl_keeper_put_totals(hl_keeper *keeper, const char *partition, const hl_summary *totals, hl_spool *spool,
                               hl_error *err)
{
    hl_buf key = {0};
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < keeper->columns.paths.count; i++) {
        const hl_field_path *column = &keeper->columns.paths.items[i];
        key.size = 0;
        hl_partition_stats_key(column->name, partition, &key);
        if (!totals) {
            status = hl_spool_remove(spool, HL_INDEX_PARTITION_STATS, hl_buf_view(&key), err);
            continue;
        }
        hl_stats_scratch scratch;
        hl_metadata_record record = {hl_buf_view(&key), HL_METADATA_PARTITION_STATS};
        record.stats = hl_stats_of_summary(&totals[i], column, keeper->announced.has_typed_stats, &scratch);
        record.stats.file_name = hl_view_of(partition);
        record.stats.is_tight = true;
        status = hl_spool_put(spool, HL_INDEX_PARTITION_STATS, &record, err);
    }
    hl_buf_free(&key);
    return status;
}
