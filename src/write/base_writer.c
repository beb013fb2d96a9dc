#include "format/bloom.h"
#include "format/parquet_summary.h"
#include "write/data_file.h"
#include "write/page_cache.h"

struct hl_base_writer {
    const hl_file_context *context;
    hl_write_stat *stat;
    hl_output *output;
    hl_parquet_writer *parquet;
    hl_bloom *bloom;
};

static hl_status in_file(const hl_base_writer *writer, hl_status status, hl_error *err)
{
    if (status != HL_OK && !strstr(err->message, writer->stat->name))
        hl_error_add_context(err, "writing %s", writer->stat->name);
    return status;
}

hl_status hl_base_writer_open(const hl_file_context *context, hl_write_stat *stat, size_t row_limit,
                              hl_base_writer **out, hl_error *err)
{
    hl_storage *storage = context->table->storage;
    hl_base_writer *writer = hl_new(hl_base_writer);
    *writer = (hl_base_writer){.context = context, .stat = stat};
    if (context->settings.bloom_false_positive_rate > 0)
        writer->bloom = hl_bloom_new(row_limit, context->settings.bloom_false_positive_rate);
    stat->rows = 0;

    char *path = hl_path_join(context->staging ? context->staging : stat->partition, stat->name);
    hl_status status = storage->ops->begin(storage, path, &writer->output, err);
    free(path);
    hl_parquet_settings settings = context->parquet;
    settings.expected_rows = row_limit;
    if (status == HL_OK)
        status = in_file(
            writer, hl_parquet_writer_open(writer->output, &context->stored, &settings, &writer->parquet, err), err);
    *out = status == HL_OK ? writer : NULL;
    if (status != HL_OK)
        hl_base_writer_free(writer);
    return status;
}

hl_status hl_base_writer_add(hl_base_writer *writer, const hl_batch *carried, hl_error *err)
{
    const hl_column *keys = &carried->children[HL_META_RECORD_KEY];
    if (writer->context->is_cancelled)
        return hl_fail(err, HL_CANCELLED, "stopped while writing %s", writer->stat->name);
    if (keys->null_count)
        return in_file(writer, hl_fail(err, HL_CORRUPT, "a stored row has no record key"), err);
    if (writer->bloom)
        hl_bloom_add(writer->bloom, keys);
    hl_batch rows = hl_rows_to_store(carried, writer->stat->partition, writer->stat->name);
    hl_status status = hl_parquet_writer_add(writer->parquet, &rows, err);
    hl_column_free(&rows);
    writer->stat->rows += carried->length;
    return in_file(writer, status, err);
}

static void leave_note(const hl_base_writer *writer)
{
    const hl_note_request *request = &writer->context->noting;
    const hl_field_paths *columns = &request->columns.paths;
    hl_summary *summaries = hl_summaries_new(&request->columns);
    for (size_t i = 0; summaries && i < columns->count; i++)
        if (!hl_parquet_writer_summarize(writer->parquet, columns->items[i].name, columns->items[i].field,
                                         &summaries[i])) {
            hl_summaries_free(summaries, columns->count);
            summaries = NULL;
        }
    hl_notes_add(request, writer->stat, summaries);
}

hl_status hl_base_writer_finish(hl_base_writer *writer, hl_error *err)
{
    hl_properties footer = {0};
    if (writer->bloom)
        hl_bloom_to_footer(writer->bloom, &footer);
    hl_status status = hl_parquet_writer_finish(writer->parquet, &footer, err);
    writer->stat->size = writer->output->size;
    writer->output->is_write_only = hl_is_write_only(&writer->context->settings, writer->stat->size);
    if (status == HL_OK && writer->context->noting.notes)
        leave_note(writer);
    if (status == HL_OK) {
        status = hl_output_finish_among(writer->output, writer->context->uploads, err);
        writer->output = NULL;
    }
    hl_properties_free(&footer);
    return in_file(writer, status, err);
}

void hl_base_writer_free(hl_base_writer *writer)
{
    if (!writer)
        return;
    hl_parquet_writer_free(writer->parquet);
    hl_output_close(writer->output);
    hl_bloom_free(writer->bloom);
    free(writer);
}

hl_status hl_write_merged(const hl_file_context *context, hl_merge *merge, hl_write_stat *stat, hl_error *err)
{
    return hl_write_numbered(context, merge, NULL, stat, err);
}

hl_status hl_write_numbered(const hl_file_context *context, hl_merge *merge, const char *seqno_prefix,
                            hl_write_stat *stat, hl_error *err)
{
    hl_merge_counts counts = hl_merge_count_changes(merge);
    stat->inserts = counts.inserts;
    stat->updates = counts.updates;
    stat->deletes = counts.deletes;

    hl_base_writer *writer = NULL;
    hl_batch rows = {0};
    hl_status status = hl_base_writer_open(context, stat, hl_merge_rows(merge), &writer, err);
    if (status == HL_OK && seqno_prefix)
        hl_parquet_writer_number_rows(writer->parquet, HL_META_COMMIT_SEQNO, seqno_prefix);
    while (status == HL_OK && (status = hl_merge_next(merge, &rows, err)) == HL_OK && rows.length)
        status = hl_base_writer_add(writer, &rows, err);
    /* The old file is about to be superseded, so a row that went missing here would be lost for good. */
    if (status == HL_OK && stat->rows != hl_merge_rows(merge))
        status = hl_fail(err, HL_CORRUPT, "merging into %s gave %zu rows where %zu were due", stat->name, stat->rows,
                         hl_merge_rows(merge));
    if (status == HL_OK)
        status = hl_base_writer_finish(writer, err);
    hl_column_free(&rows);
    hl_base_writer_free(writer);
    return status;
}
