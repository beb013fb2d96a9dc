#include "format/log.h"
#include "format/parquet.h"
#include "inspect/inspect.h"
#include "table/file_name.h"
#include "table/member.h"

static const hl_result_column columns[] = {
    {"file", HL_TYPE_STRING},  {"offset", HL_TYPE_LONG},     {"bytes", HL_TYPE_LONG},
    {"type", HL_TYPE_STRING},  {"instant", HL_TYPE_STRING},  {"committed", HL_TYPE_BOOLEAN},
    {"records", HL_TYPE_LONG}, {"partial", HL_TYPE_BOOLEAN}, {"replaces", HL_TYPE_STRING},
};

static const char *const type_names[] = {
    [HL_BLOCK_COMMAND] = "rollback", [HL_BLOCK_DELETE] = "delete", [HL_BLOCK_CORRUPT] = "corrupt",
    [HL_BLOCK_AVRO] = "avro",        [HL_BLOCK_HFILE] = "hfile",   [HL_BLOCK_PARQUET] = "parquet",
    [HL_BLOCK_CDC] = "cdc",
};

static hl_status add_record_count(hl_input *file, const hl_log_block *block, hl_result *out, hl_error *err)
{
    hl_status status = HL_OK;
    size_t count = 0;
    if (block->type == HL_BLOCK_DELETE) {
        hl_deletes deletes = {0};
        status = hl_log_read_deletes(file, block, &deletes, err);
        count = deletes.entries.count;
        hl_deletes_free(&deletes);
    } else if (block->type == HL_BLOCK_PARQUET) {
        hl_input *content = hl_input_of_range(file, block->content_offset, block->content_size);
        hl_parquet_reader *reader = NULL;
        status = hl_parquet_reader_open(content, &reader, err);
        count = status == HL_OK ? hl_parquet_reader_rows(reader) : 0;
        hl_parquet_reader_free(reader);
        hl_input_close(content);
    } else if (block->type == HL_BLOCK_AVRO || block->type == HL_BLOCK_HFILE) {
        hl_log_records *records = NULL;
        status = hl_log_records_open(file, block, &records, err);
        count = status == HL_OK ? hl_log_records_total(records) : 0;
        hl_log_records_free(records);
    } else {
        hl_result_add_null(out);
        return HL_OK;
    }
    hl_result_add_long(out, (int64_t)count);
    return status;
}

static hl_status add_block(const hl_subject *subject, const char *path, hl_input *file, const hl_log_block *block,
                           hl_result *out, hl_error *err)
{
    const char *instant = block->headers[HL_HEADER_INSTANT];
    const char *partial = block->headers[HL_HEADER_IS_PARTIAL];
    hl_time time;
    hl_result_add_text(out, path);
    hl_result_add_long(out, (int64_t)block->offset);
    hl_result_add_long(out, (int64_t)block->size);
    hl_result_add_text(out, type_names[block->type]);
    hl_result_add_text(out, instant);
    if (block->type != HL_BLOCK_COMMAND && instant && hl_time_parse(hl_view_of(instant), &time))
        hl_result_add_boolean(out, hl_timeline_is_committed(subject->timeline, &time));
    else
        hl_result_add_null(out);
    hl_status status = add_record_count(file, block, out, err);
    hl_result_add_boolean(out, partial && strcmp(partial, "true") == 0);
    hl_result_add_text(
        out, block->headers[block->type == HL_BLOCK_COMMAND ? HL_HEADER_TARGET_INSTANT : HL_HEADER_COMPACTED_INSTANTS]);
    return status;
}

static hl_status add_file(const hl_subject *subject, const char *path, hl_result *out, hl_error *err)
{
    hl_storage *storage = subject->table->storage;
    hl_input *file = NULL;
    hl_log_blocks blocks = {0};
    hl_status status = storage->ops->open(storage, path, &file, err);
    if (status == HL_OK)
        status = hl_log_list_blocks(file, &blocks, err);
    for (size_t i = 0; status == HL_OK && i < blocks.count; i++)
        status = add_block(subject, path, file, &blocks.items[i], out, err);
    hl_log_blocks_free(&blocks);
    hl_input_close(file);
    return status;
}

/* By listing alone, so that a log which is uncommitted, superseded or damaged can be looked into as well. */
static hl_status find_by_name(const hl_subject *subject, hl_names *out, hl_error *err)
{
    hl_storage *storage = subject->table->storage;
    hl_names partitions = {0};
    hl_status status = hl_table_list_partitions(subject->table, &partitions, err);
    for (size_t i = 0; status == HL_OK && i < partitions.count; i++) {
        char *path = hl_path_join(partitions.items[i], hl_name_in_path(subject->name));
        hl_input *file = NULL;
        if (hl_text_ends_with(subject->name, path) || !strchr(subject->name, '/'))
            status = storage->ops->open(storage, path, &file, err);
        if (file)
            hl_names_add(out, path);
        status = status == HL_NOT_FOUND ? HL_OK : status;
        hl_input_close(file);
        free(path);
    }
    hl_names_free(&partitions);
    if (status == HL_OK && out->count == 0)
        return hl_fail(err, HL_NOT_FOUND, "%s has no log file %s", storage->location, subject->name);
    return status;
}

static hl_status find_by_file_id(const hl_subject *subject, hl_names *out, hl_error *err)
{
    hl_file_slices slices = {0};
    bool is_found = false;
    hl_status status = hl_subject_list_slices(subject, &slices, err);
    for (size_t i = 0; i < slices.count; i++) {
        const hl_file_slice *slice = &slices.items[i];
        if (strcmp(slice->file_id, subject->name) != 0)
            continue;
        is_found = true;
        for (size_t j = 0; j < slice->logs.count; j++)
            hl_vec_push(out, hl_path_join(slice->partition, slice->logs.items[j].name));
    }
    hl_file_slices_free(&slices);
    if (status == HL_OK && !is_found)
        return hl_fail(err, HL_NOT_FOUND, "'%s' is neither a log file nor the id of a file group in %s", subject->name,
                       subject->table->storage->location);
    return status;
}

hl_status hl_report_log(const hl_subject *subject, hl_result *out, hl_error *err)
{
    *out = hl_result_make(columns, HL_COUNT(columns));
    hl_names paths = {0};
    hl_file_name name;
    hl_status status = hl_file_name_parse(hl_name_in_path(subject->name), &name) && name.is_log
                           ? find_by_name(subject, &paths, err)
                           : find_by_file_id(subject, &paths, err);
    for (size_t i = 0; status == HL_OK && i < paths.count; i++)
        status = add_file(subject, paths.items[i], out, err);
    hl_names_free(&paths);
    return status;
}
