#include "write/metadata/stored_file.h"

#include "format/parquet_summary.h"
#include "read/file_sources.h"
#include "storage/overlap.h"

static bool is_log(const hl_written_file *file)
{
    return file->name[0] == '.';
}

static hl_status visit_source(hl_record_source *source, const hl_file_visitor *visitor, hl_error *err)
{
    hl_batch rows = {0};
    hl_status status = source->start(source, visitor->wanted, NULL, err);
    while (status == HL_OK && (status = source->next(source, &rows, err)) == HL_OK && rows.length)
        status = visitor->take_rows(visitor->context, &rows, err);
    hl_column_free(&rows);
    return status;
}

static hl_status visit_block(hl_open_log *log, const hl_log_block *block, const hl_file_visitor *visitor, hl_error *err)
{
    hl_status status = HL_OK;
    if (block->type == HL_BLOCK_DELETE && visitor->take_delete) {
        hl_deletes deletes = {0};
        status = hl_log_read_deletes(log->input, block, &deletes, err);
        for (size_t i = 0; status == HL_OK && i < deletes.entries.count; i++)
            status = visitor->take_delete(visitor->context, deletes.entries.items[i].key, err);
        hl_deletes_free(&deletes);
    } else if (block->type >= HL_BLOCK_AVRO && block->type <= HL_BLOCK_PARQUET && visitor->take_rows) {
        hl_record_source *source = NULL;
        status = hl_block_source_open(log, log->file, block, &source, err);
        if (status == HL_OK)
            status = visit_source(source, visitor, err);
        if (source)
            source->destroy(source);
    }
    return status;
}

static hl_status visit_log(hl_storage *storage, const hl_written_file *file, const hl_file_visitor *visitor,
                           hl_error *err)
{
    const hl_log_file located = {hl_path_join(file->partition, file->name), file->size};
    hl_open_log log = {storage};
    hl_log_blocks blocks = {0};
    hl_status status = hl_open_log_switch(&log, &located, err);
    if (status == HL_OK)
        status = hl_log_list_blocks(log.input, &blocks, err);
    for (size_t i = 0; status == HL_OK && i < blocks.count; i++) {
        const char *instant = blocks.items[i].headers[HL_HEADER_INSTANT];
        if (!visitor->instant || (instant && strcmp(instant, visitor->instant->text) == 0))
            status = visit_block(&log, &blocks.items[i], visitor, err);
    }
    hl_log_blocks_free(&blocks);
    hl_input_close(log.input);
    free(located.path);
    return status;
}

static hl_status open_base(hl_storage *storage, const hl_written_file *file, hl_record_source **out, hl_error *err)
{
    char *path = hl_path_join(file->partition, file->name);
    hl_input *input = NULL;
    hl_status status = hl_storage_open_data(storage, path, file->size, &input, err);
    free(path);
    return status == HL_OK ? hl_parquet_source_open(input, out, err) : status;
}

hl_status hl_stored_file_visit(hl_storage *storage, const hl_written_file *file, const hl_file_visitor *visitor,
                               hl_error *err)
{
    if (is_log(file))
        return visit_log(storage, file, visitor, err);
    hl_record_source *base = NULL;
    hl_status status = open_base(storage, file, &base, err);
    if (status == HL_OK)
        status = visit_source(base, visitor, err);
    if (base)
        base->destroy(base);
    return status;
}

/* The columns whose values must be read. */
typedef struct scan {
    hl_field projection;
    hl_stat_columns columns;
    HL_VEC(hl_summary *) summaries;
} scan;

static hl_status add_rows(void *context, const hl_batch *rows, hl_error *err)
{
    (void)err;
    const scan *self = context;
    for (size_t i = 0; i < self->summaries.count; i++)
        hl_summary_add_rows(self->summaries.items[i], &self->columns.paths.items[i], rows);
    return HL_OK;
}

/* An older file may hold the column in a narrower type. */
static bool take_from_footer(const hl_parquet_reader *reader, const hl_field_path *column, hl_summary *out)
{
    hl_stat_columns found = {0};
    hl_stat_columns_add(&found, hl_parquet_reader_schema(reader), column->name);
    bool is_known = found.paths.count && hl_field_same_type(found.paths.items[0].field, column->field) &&
                    hl_parquet_reader_summarize(reader, column->name, column->field, out);
    if (!is_known)
        hl_summary_free(out);
    hl_stat_columns_free(&found);
    return is_known;
}

hl_status hl_stored_file_summarize(hl_storage *storage, const hl_written_file *file, const hl_time *instant,
                                   const hl_field *stored, const hl_stat_columns *columns, hl_summary *out,
                                   hl_error *err)
{
    scan self = {.projection = hl_schema_make()};
    hl_record_source *base = NULL;
    hl_status status = is_log(file) ? HL_OK : open_base(storage, file, &base, err);
    for (size_t i = 0; status == HL_OK && i < columns->paths.count; i++) {
        if (base && take_from_footer(hl_parquet_source_reader(base), &columns->paths.items[i], &out[i]))
            continue;
        hl_schema_project(stored, columns->names.items[i], &self.projection);
        hl_vec_push(&self.summaries, &out[i]);
    }
    for (size_t i = 0; i < self.summaries.count; i++)
        hl_stat_columns_add(&self.columns, &self.projection, columns->names.items[self.summaries.items[i] - out]);

    const hl_file_visitor visitor = {&self.projection, instant, add_rows, NULL, &self};
    if (status == HL_OK && self.summaries.count)
        status = base ? visit_source(base, &visitor, err) : visit_log(storage, file, &visitor, err);
    if (base)
        base->destroy(base);
    hl_vec_free(&self.summaries);
    hl_stat_columns_free(&self.columns);
    hl_field_free(&self.projection);
    return status;
}
