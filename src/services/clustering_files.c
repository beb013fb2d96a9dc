#include "services/clustering_files.h"

#include "columns/flat.h"

/* The inputs' rows, one slice after the other. */
typedef struct reader {
    const hl_clustering_task *task;
    size_t next_slice;
    hl_merge *merge;
    hl_batch rows;
    size_t given; /* Of `rows`. */
} reader;

static hl_status open_slice(const hl_clustering_task *task, size_t number, hl_merge **out, hl_error *err)
{
    if (task->files->is_cancelled)
        return hl_fail(err, HL_CANCELLED, "stopped");
    hl_merge_request request = hl_file_context_request(task->files, &task->inputs->items[number]);
    if (task->order->fields.count)
        request.memory_bytes /= 4; /* The sorter has the rest. */
    return hl_merge_open(&request, out, err);
}

static hl_status count_rows(const hl_clustering_task *task, size_t *out, hl_error *err)
{
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < task->inputs->count; i++) {
        hl_merge *merge = NULL;
        status = open_slice(task, i, &merge, err);
        *out += merge ? hl_merge_rows(merge) : 0;
        hl_merge_free(merge);
    }
    return status;
}

static size_t share_of(const hl_clustering_task *task, size_t rows, size_t output)
{
    return rows / task->output_count + (output < rows % task->output_count);
}

/* Leaves `rows` empty at the end. */
static hl_status read_on(reader *self, hl_error *err)
{
    const hl_file_slices *inputs = self->task->inputs;
    self->given = 0;
    for (;;) {
        hl_status status = self->merge ? hl_merge_next(self->merge, &self->rows, err) : HL_OK;
        if (status != HL_OK || self->rows.length)
            return status;
        if (self->merge)
            *self->task->bytes_done += hl_file_slice_merged_size(&inputs->items[self->next_slice - 1]);
        hl_merge_free(self->merge);
        self->merge = NULL;
        if (self->next_slice == inputs->count)
            return HL_OK;
        status = open_slice(self->task, self->next_slice++, &self->merge, err);
        if (status != HL_OK)
            return status;
    }
}

static hl_status copy_rows(reader *self, size_t limit, hl_base_writer *writer, hl_error *err)
{
    size_t count = HL_MIN(limit, self->rows.length - self->given);
    bool is_whole = count == self->rows.length;
    hl_batch rows = is_whole ? hl_column_borrow(&self->rows) : hl_column_make_like(&self->rows);
    if (!is_whole)
        hl_column_append_range(&rows, &self->rows, self->given, count);
    hl_status status = hl_base_writer_add(writer, &rows, err);
    hl_column_free(&rows);
    self->given += count;
    return status == HL_OK && self->given == self->rows.length ? read_on(self, err) : status;
}

static hl_status write_next(reader *self, size_t rows, hl_write_stat *stat, hl_error *err)
{
    hl_base_writer *writer = NULL;
    hl_status status = hl_base_writer_open(self->task->files, stat, rows, &writer, err);
    while (status == HL_OK && stat->rows < rows && self->rows.length)
        status = copy_rows(self, rows - stat->rows, writer, err);
    if (status == HL_OK)
        status = hl_base_writer_finish(writer, err);
    hl_base_writer_free(writer);
    return status;
}

static hl_status write_unsorted(const hl_clustering_task *task, hl_error *err)
{
    reader source = {.task = task};
    size_t total = 0, written = 0;
    hl_status status = count_rows(task, &total, err);
    if (status == HL_OK)
        status = read_on(&source, err);
    for (size_t i = 0; status == HL_OK && i < task->output_count && (i == 0 || i < total); i++) {
        status = write_next(&source, share_of(task, total, i), &task->outputs[i], err);
        written += task->outputs[i].rows;
    }
    /* The inputs are about to be replaced, so a row that went missing here would be lost for good. */
    if (status == HL_OK && (written != total || source.rows.length))
        status = hl_fail(err, HL_CORRUPT, "the files of partition '%s' do not hold the %zu rows that they claim",
                         task->outputs->partition, total);
    hl_column_free(&source.rows);
    hl_merge_free(source.merge);
    return status;
}

static hl_status write_sorted(const hl_clustering_task *task, hl_error *err)
{
    const hl_file_context *files = task->files;
    hl_sorter *sorter = hl_sorter_new(&task->order->fields, files->merge_bytes / 4 * 3, &files->is_cancelled);
    size_t total = 0;
    uint64_t bytes = 0;
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < task->inputs->count; i++) {
        hl_merge *merge = NULL;
        status = open_slice(task, i, &merge, err);
        if (status == HL_OK) {
            total += hl_merge_rows(merge);
            status = hl_sorter_add_merged(sorter, merge, err);
        }
        hl_merge_free(merge);
        bytes += hl_file_slice_merged_size(&task->inputs->items[i]);
        *task->bytes_done += hl_file_slice_merged_size(&task->inputs->items[i]);
    }
    for (size_t i = 0; status == HL_OK && i < task->output_count && (i == 0 || i < total); i++) {
        status = hl_write_sorted(files, sorter, share_of(task, total, i), &task->outputs[i], err);
        *task->bytes_done += bytes / task->output_count;
    }
    hl_sorter_free(sorter);
    return status;
}

hl_status hl_clustering_write_files(const hl_clustering_task *task, hl_error *err)
{
    return task->order->fields.count ? write_sorted(task, err) : write_unsorted(task, err);
}
