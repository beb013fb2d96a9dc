#include "write/replaced.h"

#include <fnmatch.h>

#include "base/log.h"

static hl_status add_replaced(hl_writer *writer, hl_file_view *view, const char *partition, json_t *metadata,
                              hl_error *err)
{
    hl_file_slices slices = {0};
    hl_status status = hl_file_view_latest(view, partition, &slices, err);
    for (size_t i = 0; status == HL_OK && i < slices.count; i++) {
        if (slices.items[i].is_compacting)
            status = hl_turn_yield_to(writer, HL_CLAIM_COMPACTION, &slices.items[i].base_instant, err);
        if (status != HL_OK)
            break;
        if (slices.items[i].is_compacting)
            status = hl_fail(err, HL_CONFLICT,
                             "partition '%s' of %s has a pending compaction; run it first, with hoodlet compact",
                             partition, writer->storage->location);
        else if (slices.items[i].is_clustering)
            status = hl_give_way_to_change(writer, &slices.items[i], err);
        hl_commit_add_replaced(metadata, partition, slices.items[i].file_id);
    }
    hl_file_slices_free(&slices);
    return status;
}

/* A path without a star stands for itself, whatever else it holds. */
static bool matches(const char *pattern, const char *path)
{
    return strchr(pattern, '*') ? fnmatch(pattern, path, FNM_NOESCAPE) == 0 : strcmp(pattern, path) == 0;
}

static hl_status find_listed(const hl_file_view *view, const char *list, hl_names *out, hl_error *err)
{
    hl_names patterns = {0};
    hl_names stored = {0};
    hl_names_split(list, ',', &patterns);
    hl_status status = hl_file_view_partitions(view, &stored, err);
    for (size_t i = 0; status == HL_OK && i < patterns.count; i++) {
        bool is_found = false;
        for (size_t j = 0; j < stored.count; j++) {
            bool is_match = matches(patterns.items[i], stored.items[j]);
            if (is_match && !hl_names_contain(out, stored.items[j]))
                hl_names_add(out, stored.items[j]);
            is_found |= is_match;
        }
        if (!is_found)
            hl_log(HL_LOG_WARNING, "the table has no partition '%s'", patterns.items[i]);
    }
    hl_names_free(&stored);
    hl_names_free(&patterns);
    return status;
}

static hl_status find_partitions(const hl_writer *writer, const hl_file_view *view, hl_names *out, hl_error *err)
{
    if (writer->settings.operation == HL_OP_INSERT_OVERWRITE_TABLE)
        return hl_file_view_partitions(view, out, err);
    if (writer->settings.partitions_to_delete)
        return find_listed(view, writer->settings.partitions_to_delete, out, err);
    for (size_t i = 0; i < writer->index.partitions.count; i++)
        hl_names_add(out, writer->index.partitions.items[i]->path);
    return HL_OK;
}

hl_status hl_replaced_add_to_commit(hl_writer *writer, json_t *metadata, hl_error *err)
{
    hl_file_view *view = NULL;
    hl_names partitions = {0};
    hl_status status = hl_file_view_open(writer->journal.table, &writer->journal.timeline, NULL, &view, err);
    if (status == HL_OK)
        status = find_partitions(writer, view, &partitions, err);
    for (size_t i = 0; status == HL_OK && i < partitions.count; i++)
        status = add_replaced(writer, view, partitions.items[i], metadata, err);
    hl_names_free(&partitions);
    hl_file_view_free(view);
    return status;
}
