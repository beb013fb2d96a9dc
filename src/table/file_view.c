#include "table/file_view.h"

#include <inttypes.h>
#include <pthread.h>

#include "table/archive.h"
#include "table/file_name.h"
#include "table/ledger.h"

struct hl_file_view {
    hl_table *table;
    hl_timeline timeline;
    hl_time as_of; /* Not set for the present. */
    hl_ledger ledger;

    pthread_mutex_t archive_lock; /* Guards the next two, which few tables need. */
    hl_time archive_start;        /* Not set until some of it has been read. */
    hl_timeline archive;
};

/* A file that the listing has, or a commit promises, or both. Promised files take part in slicing like any other, so a
 * lost one is noticed exactly when it would be read. */
typedef struct candidate {
    const char *name;
    hl_file_name parts;
    bool is_listed;
    bool is_promised;
    uint64_t size;
    uint64_t promised_size;
    hl_time completed; /* Of a log in layout 2. */
} candidate;

typedef HL_VEC(candidate) candidates;

/* The files of one file group. */
typedef struct group {
    const char *partition;
    char *file_id;
    candidate *files;
    size_t count;
} group;

static hl_status open_view(hl_table *table, const hl_timeline *timeline, const hl_time *since, const hl_time *as_of,
                           hl_file_view **out, hl_error *err)
{
    hl_file_view *view = hl_new(hl_file_view);
    view->table = table;
    view->timeline = hl_timeline_copy(timeline);
    if (as_of)
        view->as_of = *as_of;
    pthread_mutex_init(&view->archive_lock, NULL);
    hl_status status = hl_ledger_load(table, timeline, since, &view->as_of, &view->ledger, err);
    if (status != HL_OK)
        hl_file_view_free(view);
    *out = status == HL_OK ? view : NULL;
    return status;
}

hl_status hl_file_view_open(hl_table *table, const hl_timeline *timeline, const hl_time *as_of, hl_file_view **out,
                            hl_error *err)
{
    return open_view(table, timeline, &(hl_time){0}, as_of, out, err);
}

hl_status hl_file_view_open_since(hl_table *table, const hl_timeline *timeline, const hl_time *since,
                                  hl_file_view **out, hl_error *err)
{
    return open_view(table, timeline, since, NULL, out, err);
}

void hl_file_view_free(hl_file_view *view)
{
    if (!view)
        return;
    hl_vec_free(&view->timeline);
    hl_vec_free(&view->archive);
    hl_ledger_free(&view->ledger);
    pthread_mutex_destroy(&view->archive_lock);
    free(view);
}

hl_status hl_file_view_partitions(const hl_file_view *view, hl_names *out, hl_error *err)
{
    hl_status status = hl_table_list_partitions(view->table, out, err);
    hl_file_view_add_written_partitions(view, out);
    return status;
}

void hl_file_view_add_written_partitions(const hl_file_view *view, hl_names *out)
{
    const hl_written_files *written = &view->ledger.written;
    size_t listed = out->count;
    for (size_t i = 0, at = 0; i < written->count; i++) {
        const char *partition = written->items[i].partition;
        if (i > 0 && strcmp(partition, written->items[i - 1].partition) == 0)
            continue;
        while (at < listed && strcmp(out->items[at], partition) < 0)
            at++;
        if (at == listed || strcmp(out->items[at], partition) != 0)
            hl_names_add(out, partition);
    }
    hl_names_sort(out);
}

static void add_candidate(const hl_file_view *view, candidate file, candidates *out)
{
    if (hl_file_name_parse(file.name, &file.parts) &&
        (!hl_time_is_set(&view->as_of) || hl_time_compare(&file.parts.time, &view->as_of) <= 0))
        hl_vec_push(out, file);
}

/* By group, and then in the order in which logs merge. */
static int compare_candidates(const void *left, const void *right)
{
    const candidate *a = left;
    const candidate *b = right;
    int order = hl_view_compare(a->parts.file_id, b->parts.file_id);
    order = order ? order : hl_time_compare(&a->completed, &b->completed);
    order = order ? order : hl_time_compare(&a->parts.time, &b->parts.time);
    order = order ? order : a->parts.log_version - b->parts.log_version;
    return order ? order : strcmp(a->name, b->name);
}

static void gather(const hl_file_view *view, const char *partition, const hl_entries *entries, candidates *out)
{
    for (const hl_entry *entry = entries->items; entry && entry != entries->items + entries->count; entry++)
        if (!entry->is_dir)
            add_candidate(view, (candidate){.name = entry->name, .is_listed = true, .size = entry->size}, out);
    const hl_written_files *written = &view->ledger.written;
    for (size_t i = hl_ledger_first_written(&view->ledger, partition);
         i < written->count && strcmp(written->items[i].partition, partition) == 0; i++)
        add_candidate(
            view,
            (candidate){.name = written->items[i].name, .is_promised = true, .promised_size = written->items[i].size},
            out);
    hl_vec_sort(out, compare_candidates);

    size_t kept = 0;
    for (size_t i = 0; i < out->count; i++) {
        candidate file = out->items[i];
        if (kept > 0 && strcmp(out->items[kept - 1].name, file.name) == 0) {
            const candidate *same = &out->items[--kept];
            file.is_listed |= same->is_listed;
            file.is_promised |= same->is_promised;
            file.size = HL_MAX(file.size, same->size);
            file.promised_size = HL_MAX(file.promised_size, same->promised_size);
        }
        out->items[kept++] = file;
    }
    out->count = kept;
}

/* Without a completion time on record, a commit is taken to have overlapped no other. */
static hl_status find_completion(hl_file_view *view, const hl_time *time, hl_time *out, hl_error *err)
{
    hl_status status = HL_OK;
    const hl_instant *instant = hl_timeline_find(&view->timeline, time);
    if (!instant) {
        pthread_mutex_lock(&view->archive_lock);
        if (!hl_time_is_set(&view->archive_start) || hl_time_compare(time, &view->archive_start) < 0) {
            status = hl_archive_load_since(view->table, time, &view->archive, err);
            view->archive_start = status == HL_OK ? *time : view->archive_start;
        }
        instant = status == HL_OK ? hl_timeline_find(&view->archive, time) : NULL;
        pthread_mutex_unlock(&view->archive_lock);
    }
    *out = instant && instant->is_completion_stored ? instant->completed : *time;
    return status;
}

/* Of two files that retries left under one time, the commit names the right one; failing that, Java takes the last. */
static const candidate *newest_base(const hl_file_view *view, const group *files)
{
    const candidate *base = NULL;
    for (const candidate *file = files->files; file != files->files + files->count; file++) {
        if (file->parts.is_log || !hl_timeline_is_committed(&view->timeline, &file->parts.time))
            continue;
        if (!base || hl_time_compare(&file->parts.time, &base->parts.time) > 0 || file->is_promised ||
            !base->is_promised)
            base = file;
    }
    return base;
}

/* Layout 1: a log is named for its slice, and the newest committed name of any kind begins the newest slice. */
static void choose_logs_by_name(const hl_file_view *view, const group *files, const hl_time *compaction, hl_time *start,
                                candidates *logs)
{
    for (const candidate *file = files->files; file != files->files + files->count; file++)
        if (hl_time_compare(&file->parts.time, start) > 0 &&
            hl_timeline_is_committed(&view->timeline, &file->parts.time))
            *start = file->parts.time;
    /* A commit that wrote a base file after the compaction was planned has merged the logs named for it. */
    if (compaction && hl_time_compare(compaction, start) < 0)
        compaction = NULL;
    for (const candidate *file = files->files; file != files->files + files->count; file++)
        if (file->parts.is_log && (hl_time_compare(&file->parts.time, start) == 0 ||
                                   (compaction && hl_time_compare(&file->parts.time, compaction) == 0)))
            hl_vec_push(logs, *file);
}

/* Layout 2: a log is named for its commit, and belongs to the base file that was begun before that completed. */
static hl_status choose_logs_by_completion(hl_file_view *view, const group *files, hl_time *start, candidates *logs,
                                           hl_error *err)
{
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < files->count; i++) {
        candidate log = files->files[i];
        if (!log.parts.is_log || !hl_timeline_is_committed(&view->timeline, &log.parts.time))
            continue;
        status = find_completion(view, &log.parts.time, &log.completed, err);
        if (!hl_time_is_set(start))
            *start = log.parts.time;
        bool is_comparable = strlen(log.completed.text) == strlen(start->text);
        if (hl_time_compare(is_comparable ? &log.completed : &log.parts.time, start) >= 0)
            hl_vec_push(logs, log);
    }
    hl_vec_sort(logs, compare_candidates);
    return status;
}

/* A log may have grown since its commit: by later appends in layout 1, or by a write that was cut off. */
static hl_status accept_file(const hl_file_view *view, const char *partition, const candidate *file, hl_data_file *out,
                             hl_error *err)
{
    const char *location = view->table->storage->location;
    const char *extension = view->table->config.is_metadata_table ? "hfile" : "parquet";
    char *path = hl_path_join(partition, file->name);
    hl_status status = HL_OK;
    if (!file->is_listed)
        status = hl_fail(err, HL_CORRUPT, "%s/%s is missing, though a completed commit wrote it", location, path);
    else if (!file->parts.is_log && !hl_view_equal(file->parts.extension, hl_view_of(extension)))
        status = hl_fail(err, HL_UNSUPPORTED, "%s/%s: %.*s base files are not supported; only Parquet is", location,
                         path, HL_VIEW_ARGS(file->parts.extension));
    else if (file->size < file->promised_size ||
             (!file->parts.is_log && file->promised_size > 0 && file->size != file->promised_size))
        status = hl_fail(err, HL_CORRUPT, "%s/%s is damaged: it has %" PRIu64 " bytes, but its commit wrote %" PRIu64,
                         location, path, file->size, file->promised_size);
    else
        *out = (hl_data_file){hl_text_copy(file->name), file->size, file->parts.time, file->promised_size};
    free(path);
    return status;
}

static hl_status add_latest_slice(hl_file_view *view, const group *files, hl_file_slices *out, hl_error *err)
{
    const hl_ledger *ledger = &view->ledger;
    const hl_time *compaction = hl_ledger_fate(ledger, files->partition, files->file_id, HL_FATE_COMPACTING);
    const candidate *base = newest_base(view, files);
    hl_time start = base ? base->parts.time : (hl_time){0};
    candidates logs = {0};
    hl_status status = HL_OK;
    if (view->table->dialect.has_completion_times)
        status = choose_logs_by_completion(view, files, &start, &logs, err);
    else
        choose_logs_by_name(view, files, compaction, &start, &logs);

    hl_file_slice slice = {
        .partition = hl_text_copy(files->partition),
        .file_id = hl_text_copy(files->file_id),
        .base_instant = compaction && hl_time_compare(compaction, &start) > 0 ? *compaction : start,
        .is_compacting = compaction || hl_ledger_fate(ledger, files->partition, files->file_id, HL_FATE_LOG_COMPACTING),
        .is_clustering = hl_ledger_fate(ledger, files->partition, files->file_id, HL_FATE_CLUSTERING) != NULL,
    };
    if (status == HL_OK && base && hl_time_compare(&base->parts.time, &start) == 0)
        status = accept_file(view, files->partition, base, &slice.base, err);
    for (size_t i = 0; status == HL_OK && i < logs.count; i++) {
        hl_vec_push(&slice.logs, (hl_data_file){0});
        status = accept_file(view, files->partition, &logs.items[i], &slice.logs.items[i], err);
    }
    if (status == HL_OK && (slice.base.name || slice.logs.count > 0))
        hl_vec_push(out, slice);
    else
        hl_file_slice_free(&slice);
    hl_vec_free(&logs);
    return status;
}

hl_status hl_file_view_latest(hl_file_view *view, const char *partition, hl_file_slices *out, hl_error *err)
{
    return hl_file_view_survey(view, partition, out, NULL, err);
}

hl_status hl_file_view_survey(hl_file_view *view, const char *partition, hl_file_slices *out, hl_names *problems,
                              hl_error *err)
{
    hl_entries entries = {0};
    hl_status status = view->table->storage->ops->list(view->table->storage, partition, &entries, err);
    if (status == HL_OK)
        status = hl_file_view_judge(view, partition, &entries, out, problems, err);
    hl_entries_free(&entries);
    return status;
}

hl_status hl_file_view_judge(hl_file_view *view, const char *partition, const hl_entries *entries, hl_file_slices *out,
                             hl_names *problems, hl_error *err)
{
    candidates all = {0};
    hl_status status = HL_OK;
    gather(view, partition, entries, &all);
    for (size_t first = 0; status == HL_OK && first < all.count;) {
        hl_view file_id = all.items[first].parts.file_id;
        group files = {partition, hl_text_of_view(file_id), &all.items[first], 1};
        while (first + files.count < all.count && hl_view_equal(files.files[files.count].parts.file_id, file_id))
            files.count++;
        if (!hl_ledger_fate(&view->ledger, partition, files.file_id, HL_FATE_REPLACED))
            status = add_latest_slice(view, &files, out, err);
        if (status == HL_CORRUPT && problems) {
            hl_names_add(problems, err->message);
            status = HL_OK;
        }
        free(files.file_id);
        first += files.count;
    }
    hl_vec_free(&all);
    return status;
}
