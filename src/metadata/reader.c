#include "metadata/reader.h"

#include "metadata/combine.h"
#include "metadata/runs.h"

/* One of the records of the current key, since its last delete. */
typedef struct version {
    const hl_metadata_run *run;
    size_t end; /* In `bytes`. */
} version;

struct hl_metadata_reader {
    hl_metadata_runs runs;
    bool is_placed;
    /* The runs that have not ended, by key and then by age, the first last. They are few, and one that has moved on
     * seldom passes many. */
    HL_VEC(hl_metadata_run *) queue;

    hl_buf key;
    hl_buf bytes;
    HL_VEC(version) versions;
    hl_listed_files files;
    hl_metadata_record record;
};

hl_status hl_metadata_reader_open(hl_metadata_store *store, const hl_file_slice *slice, hl_metadata_reader **out,
                                  hl_error *err)
{
    hl_metadata_reader *reader = hl_new(hl_metadata_reader);
    hl_status status = hl_metadata_runs_open(store, slice, &reader->runs, err);
    hl_vec_reserve(&reader->queue, reader->runs.count);
    if (status != HL_OK)
        hl_metadata_reader_free(reader);
    *out = status == HL_OK ? reader : NULL;
    return status;
}

size_t hl_metadata_reader_count(const hl_metadata_reader *reader)
{
    size_t count = 0;
    for (size_t i = 0; i < reader->runs.count; i++)
        count += reader->runs.items[i].hfile ? hl_hfile_count(reader->runs.items[i].hfile) : 0;
    return count;
}

static void enqueue(hl_metadata_reader *reader, hl_metadata_run *run)
{
    if (!run->cells.count)
        return;
    hl_metadata_run **queue = reader->queue.items;
    size_t at = reader->queue.count++;
    for (; at > 0; at--) {
        int order = hl_view_compare(queue[at - 1]->cells.keys[0], run->cells.keys[0]);
        if (order > 0 || (order == 0 && queue[at - 1] > run))
            break;
        queue[at] = queue[at - 1];
    }
    queue[at] = run;
}

/* At the start if `key` is NULL. */
static hl_status place(hl_metadata_reader *reader, const hl_view *key, hl_error *err)
{
    reader->is_placed = true;
    reader->queue.count = 0;
    for (size_t i = 0; i < reader->runs.count; i++) {
        hl_metadata_run *run = &reader->runs.items[i];
        hl_status status = key ? hl_metadata_run_seek(run, *key, err) : hl_metadata_run_start(run, err);
        if (status != HL_OK)
            return status;
        enqueue(reader, run);
    }
    return HL_OK;
}

hl_status hl_metadata_reader_seek(hl_metadata_reader *reader, hl_view key, hl_error *err)
{
    return place(reader, &key, err);
}

static hl_metadata_run *first_run(const hl_metadata_reader *reader)
{
    return reader->queue.count ? reader->queue.items[reader->queue.count - 1] : NULL;
}

/* Copies the records of `key`, since a run that moves on may leave their block. One run may hold a key twice. */
static hl_status gather(hl_metadata_reader *reader, hl_view key, hl_error *err)
{
    reader->key.size = reader->bytes.size = reader->versions.count = 0;
    hl_buf_append_view(&reader->key, key);
    key = hl_buf_view(&reader->key);
    for (hl_metadata_run *run; (run = first_run(reader));) {
        int order = hl_view_compare(run->cells.keys[0], key);
        if (order > 0)
            break;
        if (order < 0)
            return hl_fail(err, HL_CORRUPT, "%s has keys out of order after '%.*s'", run->location, HL_VIEW_ARGS(key));
        if (run->hfile) {
            hl_buf_append_view(&reader->bytes, run->cells.values[0]);
            hl_vec_push(&reader->versions, (version){run, reader->bytes.size});
        } else {
            reader->bytes.size = reader->versions.count = 0;
        }
        reader->queue.count--;
        hl_status status = hl_metadata_run_advance(run, err);
        if (status != HL_OK)
            return status;
        enqueue(reader, run);
    }
    return HL_OK;
}

size_t hl_metadata_reader_versions(const hl_metadata_reader *reader)
{
    return reader->versions.count;
}

hl_status hl_metadata_reader_version(hl_metadata_reader *reader, size_t number, const hl_metadata_record **out,
                                     hl_error *err)
{
    const version *own = &reader->versions.items[number];
    const size_t start = number ? own[-1].end : 0;
    const hl_view bytes = hl_view_at(hl_buf_text(&reader->bytes) + start, own->end - start);
    hl_status status = hl_metadata_decode(own->run->decoder, bytes, &reader->record, err);
    if (status != HL_OK)
        hl_error_add_context(err, "%s", own->run->location);
    *out = status == HL_OK ? &reader->record : NULL;
    return status;
}

static hl_status combine(hl_metadata_reader *reader, const hl_metadata_record **out, hl_error *err)
{
    hl_metadata_record *record = &reader->record;
    record->key = hl_buf_view(&reader->key);
    reader->files.count = 0;
    for (size_t i = 0; i < reader->versions.count; i++) {
        const hl_column_stats older = record->stats;
        hl_status status = hl_metadata_reader_version(reader, i, out, err);
        if (status != HL_OK)
            return status;
        for (size_t j = 0; j < record->files.count; j++)
            hl_vec_push(&reader->files, record->files.items[j]);
        if (i > 0 && (record->type == HL_METADATA_COLUMN_STATS || record->type == HL_METADATA_PARTITION_STATS))
            hl_column_stats_combine(&older, &record->stats);
    }
    hl_listed_files all = reader->files;
    reader->files = record->files;
    record->files = all;
    hl_listed_files_settle(&record->files);
    *out = reader->versions.count && !record->stats.is_deleted ? record : NULL;
    return HL_OK;
}

hl_status hl_metadata_reader_next(hl_metadata_reader *reader, const hl_metadata_record **out, hl_error *err)
{
    *out = NULL;
    hl_status status = reader->is_placed ? HL_OK : place(reader, NULL, err);
    while (status == HL_OK && !*out && first_run(reader)) {
        status = gather(reader, first_run(reader)->cells.keys[0], err);
        if (status == HL_OK)
            status = combine(reader, out, err);
    }
    return status;
}

hl_status hl_metadata_reader_find(hl_metadata_reader *reader, hl_view key, const hl_metadata_record **out,
                                  hl_error *err)
{
    *out = NULL;
    hl_status status = place(reader, &key, err);
    if (status == HL_OK)
        status = gather(reader, key, err);
    return status == HL_OK ? combine(reader, out, err) : status;
}

void hl_metadata_reader_free(hl_metadata_reader *reader)
{
    if (!reader)
        return;
    hl_metadata_runs_free(&reader->runs);
    hl_vec_free(&reader->queue);
    hl_buf_free(&reader->key);
    hl_buf_free(&reader->bytes);
    hl_vec_free(&reader->versions);
    hl_vec_free(&reader->files);
    hl_vec_free(&reader->record.files);
    free(reader);
}
