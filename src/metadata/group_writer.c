#include "metadata/group_writer.h"

#include "format/log.h"
#include "table/cut_times.h"
#include "table/file_name.h"

#define LOG_BLOCK_BYTES (8 * HL_MIB)

static bool is_log(const hl_group_file *file)
{
    return file->name[0] == '.';
}

void hl_group_files_add(hl_group_files *files, hl_file_slice *slice, bool as_log)
{
    if (!files->files.count)
        files->uploads = hl_uploads_begin(files->editor->table->storage);
    const hl_time *time = &files->instant.time;
    unsigned task = (unsigned)files->files.count;
    char *name = as_log ? hl_file_slice_next_log_name(files->editor->table, slice, time, task)
                        : hl_format("%s_%u-0-0_%s.hfile", slice->file_id, task, time->text);
    const hl_file_slice *previous = slice->base.name || slice->logs.count ? slice : NULL;
    hl_vec_push(&files->files, (hl_group_file){slice, name, {slice->partition, slice->file_id, name, 0, previous}});
}

json_t *hl_group_files_describe(const hl_group_files *files, const char *operation)
{
    hl_properties extra = {0};
    hl_properties_set(&extra, "schema", files->editor->commit_schema);
    json_t *commit = hl_commit_new(operation, &extra);
    for (size_t i = 0; i < files->files.count; i++)
        hl_commit_add_stat(files->editor->table, commit, &files->instant.time, &files->files.items[i].stat);
    hl_properties_free(&extra);
    return commit;
}

static void adopt(hl_group_file *file)
{
    hl_file_name parts;
    HL_ASSERT(hl_file_name_parse(file->name, &parts));
    const hl_data_file written = {file->name, file->stat.size, parts.time, file->stat.size};
    if (parts.is_log) {
        hl_vec_push(&file->slice->logs, written);
    } else {
        const hl_file_slice next = {hl_text_copy(file->slice->partition), hl_text_copy(file->slice->file_id),
                                    parts.time, written};
        hl_file_slice_free(file->slice);
        *file->slice = next;
    }
    file->name = NULL;
}

hl_status hl_group_files_end(hl_group_files *files, const char *operation, hl_status status, hl_error *err)
{
    status = hl_uploads_await(&files->uploads, status, err);
    if (status == HL_OK) {
        if (files->files.count && !is_log(files->files.items))
            hl_outlast_start_second(files->editor->table, files->editor->clock, &files->instant);
        json_t *commit = hl_group_files_describe(files, operation);
        status = hl_metadata_advance(files->editor, &files->instant, HL_STATE_COMPLETED, commit, err);
        json_decref(commit);
    }
    for (size_t i = 0; i < files->files.count; i++) {
        if (status == HL_OK)
            adopt(&files->files.items[i]);
        free(files->files.items[i].name);
    }
    hl_vec_free(&files->files);
    return status;
}

hl_status hl_group_writer_open(hl_group_writer *writer, hl_group_files *files, size_t number, size_t count,
                               hl_error *err)
{
    hl_storage *storage = files->editor->table->storage;
    hl_group_file *file = &files->files.items[number];
    *writer = (hl_group_writer){files, file, .removed_keys = hl_column_of(HL_TYPE_STRING)};
    char *path = hl_path_join(file->slice->partition, file->name);
    hl_status status = storage->ops->begin(storage, path, &writer->output, err);
    free(path);
    /* Every compaction writes all of an index again, and gzip would take most of that time. */
    const hl_hfile_settings settings = {files->editor->record_schema, .is_base_file = true, .expected_count = count};
    if (status == HL_OK && !is_log(file))
        writer->hfile = hl_hfile_writer_new(writer->output, &settings);
    return status;
}

static hl_status write_block(hl_group_writer *writer, hl_buf *block, hl_error *err)
{
    hl_status status = writer->output->write(writer->output, hl_buf_view(block), err);
    hl_buf_free(block);
    return status;
}

static hl_status flush_records(hl_group_writer *writer, hl_error *err)
{
    hl_status status = hl_hfile_writer_finish(writer->hfile, err);
    hl_hfile_writer_free(writer->hfile);
    writer->hfile = NULL;
    if (status != HL_OK || !is_log(writer->file))
        return status;
    hl_buf block = {0};
    hl_log_append_hfile(writer->files->instant.time.text, writer->files->editor->record_schema,
                        hl_buf_view(&writer->content), &block);
    hl_output_close(writer->content_output);
    writer->content_output = NULL;
    writer->content.size = 0;
    return write_block(writer, &block, err);
}

static hl_status flush_removals(hl_group_writer *writer, hl_error *err)
{
    const hl_metadata_editor *editor = writer->files->editor;
    const hl_delete_batch deletes = {writer->file->slice->partition, &writer->removed_keys,
                                     .as_kryo = editor->table->dialect.has_kryo_deletes};
    hl_buf block = {0};
    hl_log_append_deletes(writer->files->instant.time.text, editor->record_schema, &deletes, &block);
    hl_column_truncate(&writer->removed_keys, 0);
    return write_block(writer, &block, err);
}

hl_status hl_group_writer_put(hl_group_writer *writer, hl_view key, hl_view record, hl_error *err)
{
    if (!writer->hfile) {
        writer->content_output = hl_output_to_buf(&writer->content);
        writer->hfile =
            hl_hfile_writer_new(writer->content_output, &(hl_hfile_settings){writer->files->editor->record_schema});
    }
    writer->file->stat.rows++;
    hl_status status = hl_hfile_writer_add(writer->hfile, key, record, err);
    return status == HL_OK && writer->content.size >= LOG_BLOCK_BYTES ? flush_records(writer, err) : status;
}

hl_status hl_group_writer_remove(hl_group_writer *writer, hl_view key, hl_error *err)
{
    HL_ASSERT(is_log(writer->file));
    hl_column_append_view(&writer->removed_keys, key);
    writer->file->stat.deletes++;
    return writer->removed_keys.values.size >= HL_BATCH_BYTES ? flush_removals(writer, err) : HL_OK;
}

hl_status hl_group_writer_finish(hl_group_writer *writer, hl_error *err)
{
    hl_status status = writer->hfile ? flush_records(writer, err) : HL_OK;
    if (status == HL_OK && writer->removed_keys.length)
        status = flush_removals(writer, err);
    if (status != HL_OK)
        return status;
    hl_output *output = writer->output;
    writer->output = NULL;
    writer->file->stat.size = output->size;
    return hl_output_finish_among(output, &writer->files->uploads, err);
}

void hl_group_writer_free(hl_group_writer *writer)
{
    hl_hfile_writer_free(writer->hfile);
    hl_output_close(writer->content_output);
    hl_output_close(writer->output);
    hl_buf_free(&writer->content);
    hl_column_free(&writer->removed_keys);
    *writer = (hl_group_writer){0};
}
