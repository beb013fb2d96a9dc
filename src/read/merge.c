#include "read/merge.h"

#include "read/combine.h"

struct hl_merge {
    hl_merge_request request;
    hl_slice_sources sources;
    hl_settlement settlement;
    hl_combiner *combiner; /* Its rows come last. */

    hl_record_source *current;
    bool has_begun;
    size_t next_change;
    size_t next_position; /* Of that source's first record among the changes. */
};

static hl_status in_group(const hl_merge_request *request, hl_status status, hl_error *err)
{
    const hl_file_slice *slice = request->slice;
    if (status != HL_OK && !strstr(err->message, slice->file_id))
        hl_error_add_context(err, "file group %s in %s/%s", slice->file_id, request->table->storage->location,
                             slice->partition);
    return status;
}

hl_status hl_merge_open(const hl_merge_request *request, hl_merge **out, hl_error *err)
{
    hl_merge *merge = hl_new(hl_merge);
    merge->request = *request;
    *out = NULL;
    hl_status status = hl_slice_sources_open(&merge->request, &merge->sources, err);
    if (status == HL_OK)
        status = hl_settle(&merge->request, &merge->sources, &merge->settlement, err);
    if (status != HL_OK) {
        hl_merge_free(merge);
        return in_group(request, status, err);
    }
    /* A combined row can match by a value that its base row lacks. */
    if (merge->settlement.chain_count)
        merge->combiner = hl_combiner_new(&merge->request, &merge->sources, &merge->settlement);
    else if (merge->sources.base)
        hl_parquet_source_narrow(merge->sources.base, request->predicates, request->predicate_count, request->part,
                                 request->part_count);
    *out = merge;
    return HL_OK;
}

size_t hl_merge_rows(const hl_merge *merge)
{
    return merge->settlement.rows;
}

hl_merge_counts hl_merge_count_changes(const hl_merge *merge)
{
    return merge->settlement.counts;
}

const uint8_t *hl_merge_incoming_marks(const hl_merge *merge)
{
    return merge->settlement.changes.marks + merge->sources.change_count - merge->request.incoming->count;
}

/* Leaves `current` NULL if no source with survivors is left. */
static hl_status start_next_source(hl_merge *merge, hl_error *err)
{
    const uint8_t *marks = merge->settlement.base.marks;
    merge->current = merge->has_begun ? NULL : merge->sources.base;
    merge->has_begun = true;
    while (!merge->current && merge->next_change < merge->sources.changes.count) {
        hl_record_source *source = merge->sources.changes.items[merge->next_change++];
        marks = merge->settlement.changes.marks + merge->next_position;
        merge->next_position += source->count;
        if (hl_marks_keep_any(marks, source->count))
            merge->current = source;
    }
    return merge->current ? merge->current->start(merge->current, merge->request.wanted, marks, err) : HL_OK;
}

static hl_status next_rows(hl_merge *merge, hl_batch *out, hl_error *err)
{
    hl_column_free(out);
    for (;;) {
        hl_status status = merge->current ? merge->current->next(merge->current, out, err) : HL_OK;
        if (status != HL_OK || out->length)
            return status;
        status = start_next_source(merge, err);
        if (status != HL_OK)
            return status;
        if (!merge->current)
            return merge->combiner ? hl_combiner_next(merge->combiner, out, err) : HL_OK;
    }
}

hl_status hl_merge_next(hl_merge *merge, hl_batch *out, hl_error *err)
{
    return in_group(&merge->request, next_rows(merge, out, err), err);
}

void hl_merge_free(hl_merge *merge)
{
    if (!merge)
        return;
    hl_combiner_free(merge->combiner);
    hl_settlement_free(&merge->settlement);
    hl_slice_sources_free(&merge->sources);
    free(merge);
}

hl_status hl_merge_visit_deletes(const hl_merge_request *request,
                                 void (*visit)(void *context, const hl_key_run *deletes), void *context, hl_error *err)
{
    hl_file_slice logs = *request->slice;
    logs.base = (hl_data_file){0};
    hl_merge_request of_logs = *request;
    of_logs.slice = &logs;
    hl_slice_sources sources;
    hl_status status = hl_slice_sources_open(&of_logs, &sources, err);
    for (size_t i = 0; status == HL_OK && i < sources.changes.count; i++) {
        hl_record_source *source = sources.changes.items[i];
        hl_key_run run = {0};
        if (!source->start)
            status = source->keys(source, 0, &run, err);
        visit(context, &run);
    }
    hl_slice_sources_free(&sources);
    return in_group(request, status, err);
}

static void note_forced_deletes(void *context, const hl_key_run *deletes)
{
    bool *has_any = context;
    for (size_t i = 0; i < deletes->count; i++)
        *has_any |= deletes->kinds[i] != HL_RECORD_DELETE;
}

hl_status hl_merge_find_forced_deletes(const hl_merge_request *request, bool *out, hl_error *err)
{
    *out = false;
    return hl_merge_visit_deletes(request, note_forced_deletes, out, err);
}
