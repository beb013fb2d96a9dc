/* What files add to the indexes of files and of column statistics. */

#include "metadata/summary_stats.h"
#include "storage/overlap.h"
#include "write/metadata/keeping.h"
#include "write/metadata/stored_file.h"

enum {
    FILES_AT_ONCE = 32
};

hl_status hl_keeper_add_partitions(hl_spool *spool, const hl_names *partitions, hl_error *err)
{
    hl_metadata_record record = {hl_view_of(HL_ALL_PARTITIONS_KEY), HL_METADATA_PARTITION_LIST};
    for (size_t i = 0; i < partitions->count; i++)
        hl_vec_push(&record.files, (hl_listed_file){hl_view_of(hl_metadata_partition_name(partitions->items[i]))});
    hl_status status = hl_spool_put(spool, HL_INDEX_FILES, &record, err);
    hl_vec_free(&record.files);
    return status;
}

/* How many files from `first` on are of one partition. */
static size_t count_in_partition(const hl_written_files *files, size_t first)
{
    size_t end = first + 1;
    while (end < files->count && strcmp(files->items[end].partition, files->items[first].partition) == 0)
        end++;
    return end - first;
}

static hl_status put_names(const hl_written_file *files, size_t count, bool are_deleted, hl_spool *spool, hl_error *err)
{
    hl_metadata_record record = {hl_view_of(hl_metadata_partition_name(files->partition)), HL_METADATA_FILE_LIST};
    for (size_t i = 0; i < count; i++)
        hl_vec_push(&record.files, (hl_listed_file){hl_view_of(files[i].name), (int64_t)files[i].size, are_deleted});
    hl_status status = hl_spool_put(spool, HL_INDEX_FILES, &record, err);
    hl_vec_free(&record.files);
    return status;
}

/* Without `summaries` it removes the file's statistics, which Hudi 0.12 can do only by a record that says so. */
static hl_status put_stats(const hl_keeper *keeper, const hl_written_file *file, const hl_summary *summaries,
                           hl_spool *spool, hl_error *err)
{
    hl_buf key = {0};
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < keeper->columns.paths.count; i++) {
        const hl_field_path *column = &keeper->columns.paths.items[i];
        hl_stats_scratch scratch;
        key.size = 0;
        hl_column_stats_key(column->name, file->partition, file->name, &key);
        hl_metadata_record record = {hl_buf_view(&key), HL_METADATA_COLUMN_STATS};
        record.stats = hl_stats_of_summary(summaries ? &summaries[i] : &(hl_summary){0}, column,
                                           keeper->announced.has_typed_stats, &scratch);
        record.stats.file_name = hl_view_of(file->name);
        record.stats.is_deleted = !summaries;
        status = summaries || !keeper->writer->dialect.has_record_index
                     ? hl_spool_put(spool, HL_INDEX_COLUMN_STATS, &record, err)
                     : hl_spool_remove(spool, HL_INDEX_COLUMN_STATS, record.key, err);
    }
    hl_buf_free(&key);
    return status;
}

/* Files whose writers left no note. */
typedef struct reading {
    hl_keeper *keeper;
    const hl_time *instant;
    const hl_written_file *files[FILES_AT_ONCE];
    hl_summary *summaries[FILES_AT_ONCE]; /* NULL for a file that is gone. */
    size_t count;
} reading;

static hl_status read_one(void *context, size_t number, hl_error *err)
{
    reading *self = context;
    const hl_keeper *keeper = self->keeper;
    self->summaries[number] = hl_summaries_new(&keeper->columns);
    hl_status status = hl_stored_file_summarize(keeper->writer->storage, self->files[number], self->instant,
                                                &keeper->stored, &keeper->columns, self->summaries[number], err);
    if (status != HL_NOT_FOUND || self->instant)
        return status;
    /* A clean is removing it, and will say so. */
    hl_summaries_free(self->summaries[number], keeper->columns.paths.count);
    self->summaries[number] = NULL;
    return HL_OK;
}

static hl_status take_summaries(const hl_keeper *keeper, const hl_written_file *file, const hl_summary *summaries,
                                hl_summary *totals, hl_spool *spool, hl_error *err)
{
    for (size_t i = 0; totals && i < keeper->columns.paths.count; i++)
        hl_summary_add(&totals[i], &summaries[i]);
    return spool ? put_stats(keeper, file, summaries, spool, err) : HL_OK;
}

static hl_status read_all(reading *self, hl_summary *totals, hl_spool *spool, hl_error *err)
{
    const hl_writer *writer = self->keeper->writer;
    for (size_t i = 0; writer->storage->remote && i < self->count; i++) {
        char *path = hl_path_join(self->files[i]->partition, self->files[i]->name);
        hl_storage_foresee(writer->storage, path, self->files[i]->size);
        free(path);
    }
    hl_status status = hl_pool_run(writer->runtime->pool, self->count, read_one, self, err);
    for (size_t i = 0; i < self->count; i++) {
        if (status == HL_OK && self->summaries[i])
            status = take_summaries(self->keeper, self->files[i], self->summaries[i], totals, spool, err);
        hl_summaries_free(self->summaries[i], self->keeper->columns.paths.count);
    }
    *self = (reading){self->keeper, self->instant};
    return status;
}

hl_status hl_keeper_summarize(hl_keeper *keeper, const hl_written_file *files, size_t count, const hl_time *instant,
                              hl_summary *totals, hl_spool *spool, hl_error *err)
{
    reading unnoted = {keeper, instant};
    hl_status status = HL_OK;
    for (const hl_written_file *file = files; status == HL_OK && file != files + count; file++) {
        const hl_file_note *note = instant ? hl_notes_find(&keeper->notes, file->partition, file->name) : NULL;
        if (note && note->summaries && note->edition == keeper->edition)
            status = take_summaries(keeper, file, note->summaries, totals, spool, err);
        else
            unnoted.files[unnoted.count++] = file;
        if (status == HL_OK && unnoted.count == FILES_AT_ONCE)
            status = read_all(&unnoted, totals, spool, err);
    }
    return status == HL_OK && unnoted.count ? read_all(&unnoted, totals, spool, err) : status;
}

hl_status hl_keeper_add_files(hl_keeper *keeper, const hl_file_additions *additions, hl_spool *spool, hl_error *err)
{
    bool has_column_stats = hl_index_set_has(additions->indexes, HL_INDEX_COLUMN_STATS);
    hl_status status = HL_OK;
    for (size_t first = 0, count; status == HL_OK && first < additions->files->count; first += count) {
        const hl_written_file *files = &additions->files->items[first];
        hl_summary *totals = NULL;
        count = count_in_partition(additions->files, first);
        status = put_names(files, count, false, spool, err);
        if (status == HL_OK && hl_index_set_has(additions->indexes, HL_INDEX_PARTITION_STATS))
            status = hl_keeper_find_totals(keeper, files->partition, additions->are_all, &totals, err);
        if (status == HL_OK && (totals || has_column_stats))
            status = hl_keeper_summarize(keeper, files, count, additions->instant, totals,
                                         has_column_stats ? spool : NULL, err);
        if (status == HL_OK && totals)
            status = hl_keeper_put_totals(keeper, files->partition, totals, spool, err);
    }
    return status;
}

hl_status hl_keeper_remove_files(hl_keeper *keeper, const hl_written_files *files, hl_spool *spool, hl_error *err)
{
    hl_status status = HL_OK;
    for (size_t first = 0, count; status == HL_OK && first < files->count; first += count) {
        count = count_in_partition(files, first);
        status = put_names(&files->items[first], count, true, spool, err);
    }
    bool has_column_stats = hl_index_set_has(keeper->announced.kept, HL_INDEX_COLUMN_STATS);
    for (size_t i = 0; status == HL_OK && has_column_stats && i < files->count; i++)
        status = put_stats(keeper, &files->items[i], NULL, spool, err);
    return status;
}
