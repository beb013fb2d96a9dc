#include "write/log_writer.h"

#include "format/log.h"

typedef struct log_writer {
    const hl_log_job *job;
    hl_write_stat *stat;
    hl_output *output;
    hl_buf block;
    hl_column deleted_keys;
    hl_batch deleted_ordering;
    hl_summary *summaries; /* Of the columns that the context wants noted. */
} log_writer;

static hl_status flush_block(log_writer *self, hl_error *err)
{
    hl_status status = self->output->write(self->output, hl_buf_view(&self->block), err);
    self->block.size = 0;
    return status;
}

static hl_status write_rows(log_writer *self, hl_error *err)
{
    const hl_log_job *job = self->job;
    const hl_field_paths *noted = &job->context->noting.columns.paths;
    hl_batch carried = {0};
    hl_status status = HL_OK;
    while (status == HL_OK && (status = hl_merge_next(job->merge, &carried, err)) == HL_OK && carried.length) {
        /* In a log, the file name column holds the bare file id. */
        hl_batch rows = hl_rows_to_store(&carried, self->stat->partition, self->stat->file_id);
        hl_log_append_rows(job->commit->text, job->context->stored_json, &job->context->stored, &rows, &self->block);
        for (size_t i = 0; i < noted->count; i++)
            hl_summary_add_rows(&self->summaries[i], &noted->items[i], &rows);
        hl_column_free(&rows);
        self->stat->rows += carried.length;
        status = flush_block(self, err);
    }
    hl_column_free(&carried);
    return status;
}

static hl_status flush_deletes(log_writer *self, hl_error *err)
{
    const hl_log_job *job = self->job;
    if (self->deleted_keys.length == 0)
        return HL_OK;
    const hl_delete_batch deletes = {
        .partition = self->stat->partition,
        .keys = &self->deleted_keys,
        .ordering = job->orders_deletes ? &self->deleted_ordering : NULL,
        .ordering_schema = &job->keying->ordering_schema,
        .as_kryo = job->context->table->dialect.has_kryo_deletes,
    };
    hl_log_append_deletes(job->commit->text, job->context->stored_json, &deletes, &self->block);
    self->stat->deletes += self->deleted_keys.length;
    hl_column_truncate(&self->deleted_keys, 0);
    hl_column_truncate(&self->deleted_ordering, 0);
    return flush_block(self, err);
}

static void collect_deletes(log_writer *self, const hl_batch *chunk, const hl_row_numbers *rows)
{
    const hl_keying *keying = self->job->keying;
    hl_column_append_rows(&self->deleted_keys, hl_pending_keys(chunk, keying), rows->items, rows->count);
    if (!self->job->orders_deletes)
        return;
    for (size_t i = 0; i < keying->ordering.count; i++) {
        const hl_column *values = hl_field_path_column(&keying->ordering.items[i], &chunk->children[HL_PENDING_DATA]);
        hl_column_append_rows(&self->deleted_ordering.children[i], values, rows->items, rows->count);
    }
    self->deleted_ordering.length += rows->count;
}

static hl_status write_deletes(log_writer *self, hl_error *err)
{
    const hl_pending *pending = self->job->pending;
    const uint8_t *marks = hl_merge_incoming_marks(self->job->merge);
    hl_row_numbers rows = {0};
    hl_buf scratch = {0};
    hl_batch chunk = {0};
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < pending->chunks.count; marks += pending->chunks.items[i++].rows) {
        hl_marks_select(marks, pending->chunks.items[i].rows, HL_MARK_DELETES, &rows);
        if (rows.count == 0)
            continue;
        status = hl_pending_load(pending, i, self->job->spill, &scratch, &chunk, err);
        if (status == HL_OK)
            collect_deletes(self, &chunk, &rows);
        if (status == HL_OK && hl_column_bytes(&self->deleted_keys) >= HL_BATCH_BYTES)
            status = flush_deletes(self, err);
    }
    hl_column_free(&chunk);
    hl_buf_free(&scratch);
    hl_vec_free(&rows);
    return status == HL_OK ? flush_deletes(self, err) : status;
}

hl_status hl_write_log(const hl_log_job *job, hl_write_stat *stat, hl_error *err)
{
    hl_storage *storage = job->context->table->storage;
    const hl_note_request *noting = &job->context->noting;
    log_writer self = {.job = job,
                       .stat = stat,
                       .deleted_keys = hl_column_of(HL_TYPE_STRING),
                       .deleted_ordering = hl_column_make(&job->keying->ordering_schema),
                       .summaries = hl_summaries_new(&noting->columns)};
    char *path = hl_path_join(job->context->staging ? job->context->staging : stat->partition, stat->name);
    hl_status status = storage->ops->begin(storage, path, &self.output, err);
    if (status == HL_OK)
        status = write_rows(&self, err);
    if (status == HL_OK)
        status = write_deletes(&self, err);
    if (status == HL_OK) {
        stat->size = self.output->size;
        status = hl_output_finish_among(self.output, job->context->uploads, err);
    } else {
        hl_output_close(self.output);
    }
    if (status == HL_OK && noting->columns.paths.count)
        hl_notes_add(noting, stat, self.summaries);
    else
        hl_summaries_free(self.summaries, noting->columns.paths.count);
    hl_buf_free(&self.block);
    hl_column_free(&self.deleted_keys);
    hl_column_free(&self.deleted_ordering);
    free(path);
    return status;
}
