#include "write/staged.h"

#include "base/key_hash.h"
#include "table/file_name.h"

#define FILE_SHAPE "[sssIIIII]"

void hl_stage_add_file(const hl_stage *stage, const hl_write_stat *stat)
{
    json_t *file = json_pack(FILE_SHAPE, stat->partition, stat->file_id, stat->name, (json_int_t)stat->size,
                             (json_int_t)stat->rows, (json_int_t)stat->inserts, (json_int_t)stat->updates,
                             (json_int_t)stat->deletes);
    HL_ASSERT(json_array_append_new(stage->files, file) == 0);
}

bool hl_staged_files_read(const json_t *files, const char *folder, hl_staged_files *out)
{
    for (size_t i = 0; i < json_array_size(files); i++) {
        hl_write_stat stat = {0};
        json_int_t size;
        json_int_t rows;
        json_int_t inserts;
        json_int_t updates;
        json_int_t deletes;
        hl_file_name parts;
        if (json_unpack(json_array_get(files, i), FILE_SHAPE, &stat.partition, &stat.file_id, &stat.name, &size, &rows,
                        &inserts, &updates, &deletes) != 0 ||
            !hl_file_name_parse(stat.name, &parts))
            return false;
        stat.size = (uint64_t)size;
        stat.rows = (size_t)rows;
        stat.inserts = (size_t)inserts;
        stat.updates = (size_t)updates;
        stat.deletes = (size_t)deletes;
        hl_vec_push(out, (hl_staged_file){folder, stat});
    }
    return json_is_array(files);
}

hl_status hl_staged_file_place(hl_table *table, const hl_staged_file *file, hl_error *err)
{
    char *from = hl_path_join(file->folder, file->stat.name);
    char *to = hl_path_join(file->stat.partition, file->stat.name);
    hl_status status = table->storage->ops->place(table->storage, from, to, file->stat.size, err);
    free(to);
    free(from);
    return status;
}

size_t hl_first_part_of(const char *partition, size_t parts)
{
    return hl_key_hash_of(hl_view_of(partition)).low % parts;
}
