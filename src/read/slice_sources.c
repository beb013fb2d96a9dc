#include "read/slice_sources.h"

#include <inttypes.h>

#include "storage/overlap.h"
#include "table/log_damage.h"
#include "table/log_order.h"

static bool is_visible(const hl_merge_request *request, const hl_log_block *block)
{
    hl_time time;
    if (!hl_log_block_time(block, &time))
        return false;
    if (request->as_of && hl_time_compare(&time, request->as_of) > 0)
        return false;
    /* Where a log holds one commit, the file view has judged it already. */
    return request->table->dialect.has_completion_times || hl_timeline_is_committed(request->timeline, &time);
}

static hl_status list_blocks(const hl_merge_request *request, hl_slice_sources *sources, hl_ordered_blocks *out,
                             hl_error *err)
{
    const hl_file_slice *slice = request->slice;
    hl_vec_reserve(&sources->logs, slice->logs.count); /* Blocks point into it. */
    for (size_t i = 0; i < slice->logs.count; i++) {
        const hl_data_file *file = &slice->logs.items[i];
        hl_vec_push(&sources->logs, (hl_slice_log){{hl_path_join(slice->partition, file->name), file->size}});
        hl_slice_log *log = &sources->logs.items[i];
        hl_status status = hl_open_log_switch(&sources->open_log, &log->file, err);
        /* The metadata table's sizes are not a listing's, which the file view would have checked. */
        if (status == HL_OK && sources->open_log.input->size < file->size)
            status = hl_fail(err, HL_CORRUPT, "%s is damaged: it has %" PRIu64 " bytes, but had %" PRIu64,
                             sources->open_log.input->location, sources->open_log.input->size, file->size);
        if (status == HL_OK)
            status = hl_log_list_blocks(sources->open_log.input, &log->blocks, err);
        if (status == HL_CORRUPT && hl_log_is_unfinished(request->table, request->timeline, slice->partition, file))
            continue;
        if (status == HL_OK)
            status = hl_log_check_damage(request->table, request->timeline, slice->partition, &slice->logs.items[i],
                                         &log->blocks, err);
        if (status != HL_OK)
            return status;
        sources->log_bytes += sources->open_log.input->size;
        for (size_t j = 0; j < log->blocks.count; j++)
            hl_ordered_blocks_add(out, &log->file, &log->blocks.items[j], is_visible(request, &log->blocks.items[j]));
    }
    return HL_OK;
}

static hl_status add_change(hl_slice_sources *sources, hl_record_source *source, hl_error *err)
{
    hl_vec_push(&sources->changes, source);
    if (source->count > HL_MAX_SLICE_RECORDS - sources->change_count)
        return hl_fail(err, HL_UNSUPPORTED, "its logs hold more than %zu records", HL_MAX_SLICE_RECORDS);
    sources->change_count += source->count;
    return HL_OK;
}

static hl_status open_block(const hl_merge_rule *rule, const hl_ordered_block *located, hl_slice_sources *sources,
                            hl_error *err)
{
    hl_record_source *source = NULL;
    hl_status status = hl_open_log_switch(&sources->open_log, located->file, err);
    if (status == HL_OK && located->block->type == HL_BLOCK_DELETE)
        status = hl_delete_source_open(sources->open_log.input, located->block, &sources->keys.ordering_fields,
                                       rule->has_weak_deletes ? HL_RECORD_WEAK_DELETE : HL_RECORD_DELETE, &source, err);
    else if (status == HL_OK)
        status = hl_block_source_open(&sources->open_log, located->file, located->block, &source, err);
    return status == HL_OK ? add_change(sources, source, err) : status;
}

static hl_status open_base(const hl_merge_request *request, hl_slice_sources *sources, hl_error *err)
{
    hl_storage *storage = request->table->storage;
    char *path = hl_path_join(request->slice->partition, request->slice->base.name);
    hl_input *input = NULL;
    hl_status status = hl_storage_open_data(storage, path, request->slice->base.size, &input, err);
    if (status == HL_OK)
        status = hl_parquet_source_open(input, &sources->base, err);
    if (status == HL_OK && sources->base->count > HL_MAX_SLICE_RECORDS)
        status = hl_fail(err, HL_UNSUPPORTED, "%s has more than %zu rows", path, HL_MAX_SLICE_RECORDS);
    free(path);
    if (status == HL_OK)
        sources->lookup = hl_key_lookup_plan(request, hl_parquet_source_reader(sources->base));
    if (sources->lookup.misses_base) {
        sources->base->destroy(sources->base);
        sources->base = NULL;
    }
    return status;
}

void hl_slice_foresee(hl_storage *storage, const hl_file_slice *slice)
{
    for (size_t i = slice->base.name ? 0 : 1; storage->remote && i <= slice->logs.count; i++) {
        const hl_data_file *file = i ? &slice->logs.items[i - 1] : &slice->base;
        char *path = hl_path_join(slice->partition, file->name);
        hl_storage_foresee(storage, path, file->size);
        free(path);
    }
}

hl_status hl_slice_sources_open(const hl_merge_request *request, hl_slice_sources *out, hl_error *err)
{
    const hl_table_config *config = &request->table->config;
    hl_ordered_blocks blocks = {0};
    *out = (hl_slice_sources){.open_log.storage = request->table->storage, .incoming = request->incoming};

    hl_slice_foresee(request->table->storage, request->slice);
    hl_status status = request->slice->base.name ? open_base(request, out, err) : HL_OK;
    if (status == HL_OK)
        status = list_blocks(request, out, &blocks, err);
    if (status == HL_OK && blocks.count && config->merge.unsupported)
        status =
            hl_fail(err, HL_UNSUPPORTED, "merging its logs needs Java code (%s); --read-optimized reads without them",
                    config->merge.unsupported);
    if (status == HL_OK && (blocks.count || request->incoming || request->visitor))
        status = hl_key_reader_init(&out->keys, config, request->stored, err);
    for (size_t i = 0; status == HL_OK && i < blocks.count; i++)
        if (!blocks.items[i].is_dropped)
            status = open_block(&config->merge, &blocks.items[i], out, err);
    if (status == HL_OK && request->incoming)
        status = add_change(out, request->incoming, err);
    hl_vec_free(&blocks);
    return status;
}

void hl_slice_sources_free(hl_slice_sources *sources)
{
    if (sources->base)
        sources->base->destroy(sources->base);
    for (size_t i = 0; i < sources->changes.count; i++)
        if (sources->changes.items[i] != sources->incoming)
            sources->changes.items[i]->destroy(sources->changes.items[i]);
    hl_vec_free(&sources->changes);
    hl_key_reader_free(&sources->keys);
    hl_input_close(sources->open_log.input);
    for (size_t i = 0; i < sources->logs.count; i++) {
        free(sources->logs.items[i].file.path);
        hl_log_blocks_free(&sources->logs.items[i].blocks);
    }
    hl_vec_free(&sources->logs);
}
