#include "write/state.h"

const hl_options *hl_writer_options(const hl_writer *writer)
{
    return writer->options;
}

void hl_writer_describe(const hl_writer *writer, hl_buf *out)
{
    hl_write_settings_describe(&writer->settings, &writer->config, out);
}

hl_table *hl_writer_table(const hl_writer *writer)
{
    return writer->journal.table;
}

const hl_timeline *hl_writer_timeline(const hl_writer *writer)
{
    return &writer->journal.timeline;
}

const hl_field *hl_writer_schema(const hl_writer *writer)
{
    return writer->schema.avro_json ? &writer->schema.fields : NULL;
}

hl_status hl_writer_prepare(const hl_writer *writer, const hl_batch *rows, const hl_reject_handler *handler,
                            hl_row_keys *keys, hl_error *err)
{
    return hl_writer_prepare_changes(writer, rows, NULL, handler, keys, err);
}

hl_status hl_writer_prepare_changes(const hl_writer *writer, const hl_batch *rows, const uint8_t *effects,
                                    const hl_reject_handler *handler, hl_row_keys *keys, hl_error *err)
{
    HL_ASSERT(rows->child_count == writer->schema.fields.child_count);
    return hl_row_keys_fill(keys, &writer->keying, rows, &(hl_row_extras){.effects = effects}, handler, err);
}

hl_status hl_writer_prepare_located(const hl_writer *writer, const hl_batch *rows, const hl_column *record_keys,
                                    const hl_column *partition_paths, hl_row_keys *keys, hl_error *err)
{
    HL_ASSERT(rows->child_count == writer->schema.fields.child_count);
    const hl_row_extras extras = {.stored_keys = record_keys, .stored_paths = partition_paths};
    return hl_row_keys_fill(keys, &writer->keying, rows, &extras, NULL, err);
}

static hl_status spill(hl_writer *writer, hl_error *err)
{
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < writer->index.touched.count; i++)
        status = hl_pending_spill(&writer->index.touched.items[i]->pending, &writer->spill, err);
    writer->index.pending_bytes = 0;
    return status;
}

hl_status hl_writer_add(hl_writer *writer, const hl_batch *rows, hl_row_keys *keys, const hl_reject_handler *handler,
                        hl_error *err)
{
    if (rows->length == 0)
        return HL_OK;
    if (writer->settings.merges_by_key && writer->config.key_fields.count == 0 && keys->keys.length == 0)
        return hl_fail(err, HL_BAD_OPTION, "the table %s has no key, so its rows can be changed only through SQL",
                       writer->storage->location);
    hl_status status =
        writer->index.pending_bytes > hl_runtime_share(writer->runtime, HL_SHARE_PENDING) ? spill(writer, err) : HL_OK;
    if (status == HL_OK && hl_index_may_read_again(&writer->index, keys))
        status = hl_sealed_settle(writer, err);
    if (status == HL_OK && !writer->index.has_begun) {
        status = hl_turn_begin_batch(writer, err);
        hl_writer_refresh_files(writer);
    }
    return status == HL_OK ? hl_index_route(&writer->index, rows, keys, handler, err) : status;
}

bool hl_writer_is_full(const hl_writer *writer)
{
    /* Short of the limit, since a caller may have a few more batches in hand. */
    return writer->spill.size ||
           writer->index.pending_bytes > hl_runtime_share(writer->runtime, HL_SHARE_PENDING) / 8 * 7;
}

void hl_writer_free(hl_writer *writer)
{
    if (!writer)
        return;
    hl_sealed_abandon(&writer->sealed);
    hl_spill_free(&writer->spill);
    hl_index_free(&writer->index);
    hl_layout_reset(&writer->layout);
    hl_file_context_free(&writer->files);
    hl_keying_free(&writer->keying);
    hl_table_schema_free(&writer->schema);
    hl_position_free(&writer->position);
    hl_names_free(&writer->topics);
    hl_turn_free(writer);
    hl_journal_free(&writer->journal);
    hl_table_config_free(&writer->config);
    hl_options_free(writer->options);
    free(writer);
}
