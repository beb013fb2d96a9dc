#include <inttypes.h>

#include "format/avro.h"
#include "format/log.h"
#include "table/archive_forms.h"
#include "table/instant_name.h"
#include "table/member.h"

static const json_t *content_of(const json_t *entry)
{
    static const char *const members[] = {
        "hoodieReplaceCommitMetadata", "hoodieCommitMetadata",    "hoodieCleanMetadata",
        "hoodieRollbackMetadata",      "hoodieSavePointMetadata", "hoodieIndexCommitMetadata",
    };
    for (size_t i = 0; i < HL_COUNT(members); i++)
        if (json_is_object(json_object_get(entry, members[i])))
            return json_object_get(entry, members[i]);
    return NULL;
}

/* There is an entry for each state, except in the oldest tables, which archived completed instants alone. */
static hl_status visit_entry(const json_t *entry, const hl_archive_visitor *visitor, hl_error *err)
{
    const char *state = hl_member_text(entry, "actionState");
    hl_instant instant = {
        .time = hl_member_time(entry, "commitTime"),
        .state = HL_STATE_COMPLETED,
        .completed = hl_member_time(entry, "stateTransitionTime"),
    };
    if ((*state && strcmp(state, "COMPLETED") != 0) || !hl_time_is_set(&instant.time) ||
        hl_time_compare(&instant.time, &visitor->since) < 0 ||
        !hl_action_parse(hl_view_of(hl_member_text(entry, "actionType")), &instant.action))
        return HL_OK;
    return visitor->visit(visitor->context, &instant, visitor->wants_content ? content_of(entry) : NULL, err);
}

static hl_status visit_block(hl_input *file, const hl_log_block *block, const hl_archive_visitor *visitor,
                             hl_error *err)
{
    const char *schema = block->headers[HL_HEADER_SCHEMA];
    if (!schema)
        return hl_fail(err, HL_CORRUPT, "%s: the block at byte %" PRIu64 " has no schema", file->location,
                       block->offset);
    hl_log_records *records = NULL;
    hl_record_run run = {0};
    hl_status status = hl_log_records_open(file, block, &records, err);
    while (status == HL_OK && (status = hl_log_records_next(records, &run, err)) == HL_OK && run.count > 0)
        for (size_t i = 0; status == HL_OK && i < run.count; i++) {
            json_t *entry = NULL;
            status = hl_avro_value_decode(hl_view_of(schema), run.records[i], &entry, err);
            if (status == HL_OK)
                status = visit_entry(entry, visitor, err);
            else
                hl_error_add_context(err, "%s", file->location);
            json_decref(entry);
        }
    hl_log_records_free(records);
    return status;
}

/* A torn block is passed over: its instants stayed active, and were archived again. */
static hl_status visit_file(hl_table *table, const char *name, const hl_archive_visitor *visitor, hl_error *err)
{
    char *path = hl_path_join(table->dialect.archive_dir, name);
    hl_input *file = NULL;
    hl_log_blocks blocks = {0};
    hl_status status = table->storage->ops->open(table->storage, path, &file, err);
    if (status == HL_OK)
        status = hl_log_list_blocks(file, &blocks, err);
    for (size_t i = 0; status == HL_OK && i < blocks.count; i++)
        if (blocks.items[i].type == HL_BLOCK_AVRO)
            status = visit_block(file, &blocks.items[i], visitor, err);
    hl_log_blocks_free(&blocks);
    hl_input_close(file);
    free(path);
    return status;
}

hl_status hl_archive_visit_logs(hl_table *table, const hl_archive_visitor *visitor, hl_error *err)
{
    hl_entries entries = {0};
    hl_status status = table->storage->ops->list(table->storage, table->dialect.archive_dir, &entries, err);
    for (size_t i = 0; status == HL_OK && i < entries.count; i++)
        if (hl_text_starts_with(entries.items[i].name, HL_ARCHIVE_LOG_PREFIX))
            status = visit_file(table, entries.items[i].name, visitor, err);
    hl_entries_free(&entries);
    return status;
}
