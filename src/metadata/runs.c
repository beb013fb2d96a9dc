#include "metadata/runs.h"

#include "table/log_damage.h"
#include "table/log_order.h"

#define SMALL_FILE_BYTES (64 * HL_KIB)

static hl_status locate(hl_status status, const char *location, hl_error *err)
{
    if (status != HL_OK)
        hl_error_add_context(err, "%s", location);
    return status;
}

static hl_status open_file(hl_metadata_store *store, const char *index, const hl_data_file *file, hl_metadata_file *out,
                           hl_error *err)
{
    hl_status status = hl_metadata_open_file(store, index, file, &out->input, err);
    if (status != HL_OK || out->input->size > SMALL_FILE_BYTES)
        return status;
    hl_input *stored = out->input;
    status = hl_input_append(stored, 0, stored->size, &out->bytes, err);
    out->input = hl_input_of_bytes(hl_buf_view(&out->bytes), stored->location);
    hl_input_close(stored);
    return status;
}

static hl_status open_base(hl_metadata_store *store, hl_input *file, hl_metadata_run *out, hl_error *err)
{
    hl_buf schema = {0};
    out->location = file->location;
    hl_status status = hl_hfile_open(file, &out->hfile, err);
    if (status == HL_OK)
        status = hl_hfile_read_info(out->hfile, "schema", &schema, err);
    if (status == HL_OK)
        status = hl_metadata_find_decoder(store, hl_buf_view(&schema), &out->decoder, err);
    hl_buf_free(&schema);
    return locate(status, file->location, err);
}

static int compare_views(const void *a, const void *b)
{
    return hl_view_compare(*(const hl_view *)a, *(const hl_view *)b);
}

static hl_status open_block(hl_metadata_store *store, hl_input *file, const hl_log_block *block, hl_metadata_run *out,
                            hl_error *err)
{
    out->location = file->location;
    if (block->type == HL_BLOCK_DELETE) {
        hl_status status = hl_log_read_deletes(file, block, &out->deletes, err);
        for (size_t i = 0; i < out->deletes.entries.count; i++)
            hl_vec_push(&out->deleted_keys, out->deletes.entries.items[i].key);
        hl_vec_free(&out->deletes.entries);
        hl_vec_sort(&out->deleted_keys, compare_views);
        return status;
    }
    const char *schema = block->headers[HL_HEADER_SCHEMA];
    if (block->type != HL_BLOCK_HFILE || !schema)
        return hl_fail(err, HL_UNSUPPORTED, "%s has a block that is no HFile with a schema", file->location);
    out->content = hl_input_of_range(file, block->content_offset, block->content_size);
    hl_status status = hl_hfile_open(out->content, &out->hfile, err);
    if (status == HL_OK)
        status = hl_metadata_find_decoder(store, hl_view_of(schema), &out->decoder, err);
    return locate(status, file->location, err);
}

static hl_status list_blocks(hl_metadata_store *store, const hl_file_slice *slice, const hl_data_file *log,
                             hl_metadata_file *file, hl_ordered_blocks *out, hl_error *err)
{
    hl_status status = open_file(store, slice->partition, log, file, err);
    if (status == HL_OK)
        status = hl_log_list_blocks(file->input, &file->blocks, err);
    if (status == HL_OK)
        status = hl_log_check_damage(store->table, &store->timeline, slice->partition, log, &file->blocks, err);
    for (size_t i = 0; status == HL_OK && i < file->blocks.count; i++) {
        const hl_log_block *block = &file->blocks.items[i];
        hl_time time = log->time; /* In layout 2, a log holds one commit. */
        bool has_time = store->table->dialect.has_completion_times || hl_log_block_time(block, &time);
        if (!block->headers[HL_HEADER_INSTANT] && block->type != HL_BLOCK_CORRUPT)
            return hl_fail(err, HL_CORRUPT, "%s has a block without an instant", file->input->location);
        bool counts = has_time && hl_metadata_instant_counts(store, &time);
        hl_ordered_blocks_add(out, file->input, block, counts);
    }
    return status;
}

static hl_metadata_run *add_run(hl_metadata_runs *runs)
{
    hl_vec_push(runs, (hl_metadata_run){0});
    return &runs->items[runs->count - 1];
}

static hl_metadata_file *add_file(hl_metadata_runs *runs)
{
    hl_vec_push(&runs->files, (hl_metadata_file){0});
    return &runs->files.items[runs->files.count - 1];
}

hl_status hl_metadata_runs_open(hl_metadata_store *store, const hl_file_slice *slice, hl_metadata_runs *out,
                                hl_error *err)
{
    hl_ordered_blocks blocks = {0};
    hl_metadata_foresee(store, slice);
    hl_status status = slice->base.name ? open_file(store, slice->partition, &slice->base, add_file(out), err) : HL_OK;
    if (status == HL_OK && slice->base.name)
        status = open_base(store, out->files.items[0].input, add_run(out), err);
    for (size_t i = 0; status == HL_OK && i < slice->logs.count; i++)
        status = list_blocks(store, slice, &slice->logs.items[i], add_file(out), &blocks, err);
    for (size_t i = 0; status == HL_OK && i < blocks.count; i++)
        if (!blocks.items[i].is_dropped)
            status = open_block(store, blocks.items[i].file, blocks.items[i].block, add_run(out), err);
    hl_vec_free(&blocks);
    return status;
}

hl_status hl_metadata_run_start(hl_metadata_run *run, hl_error *err)
{
    if (run->hfile)
        return locate(hl_hfile_next(run->hfile, &run->cells, err), run->location, err);
    run->cells = (hl_hfile_cells){run->deleted_keys.items, NULL, run->deleted_keys.count};
    return HL_OK;
}

hl_status hl_metadata_run_seek(hl_metadata_run *run, hl_view key, hl_error *err)
{
    run->cells.count = 0;
    hl_status status = run->hfile ? locate(hl_hfile_seek(run->hfile, key, err), run->location, err) : HL_OK;
    if (status == HL_OK)
        status = hl_metadata_run_start(run, err);
    if (!run->hfile && run->cells.count) {
        size_t below = hl_views_count_below(run->cells.keys, run->cells.count, key);
        run->cells.keys += below;
        run->cells.count -= below;
    }
    return status;
}

hl_status hl_metadata_run_advance(hl_metadata_run *run, hl_error *err)
{
    run->cells.keys++;
    run->cells.count--;
    if (!run->hfile)
        return HL_OK;
    run->cells.values++;
    return run->cells.count ? HL_OK : hl_metadata_run_start(run, err);
}

void hl_metadata_runs_free(hl_metadata_runs *runs)
{
    for (size_t i = 0; i < runs->count; i++) {
        hl_metadata_run *run = &runs->items[i];
        hl_hfile_free(run->hfile);
        hl_input_close(run->content);
        hl_deletes_free(&run->deletes);
        hl_vec_free(&run->deleted_keys);
    }
    for (size_t i = 0; i < runs->files.count; i++) {
        hl_metadata_file *file = &runs->files.items[i];
        hl_log_blocks_free(&file->blocks);
        hl_input_close(file->input);
        hl_buf_free(&file->bytes);
    }
    hl_vec_free(&runs->files);
    hl_vec_free(runs);
}
