#include "columns/flat.h"
#include "format/avro.h"
#include "write/data_file.h"

hl_status hl_file_context_init(hl_file_context *out, hl_table *table, const hl_timeline *timeline,
                               const hl_field *schema, const hl_write_settings *settings, const hl_runtime *runtime,
                               hl_error *err)
{
    /* A service's thread works beside the pool's. */
    size_t workers = runtime->threads + 1;
    *out = (hl_file_context){
        .table = table,
        .timeline = hl_timeline_copy(timeline),
        .stored = hl_schema_with_meta(schema),
        .carried = hl_schema_make(),
        .parquet = {settings->codec, hl_runtime_share(runtime, HL_SHARE_FILES) / workers, runtime->pool,
                    hl_parquet_series_new()},
        .settings = *settings,
        .merge_bytes = hl_runtime_share(runtime, HL_SHARE_MERGE) / workers,
    };
    for (size_t i = 0; i < out->stored.child_count; i++)
        if (i < HL_CARRIED_META_COUNT || i >= HL_META_COUNT)
            hl_field_add(&out->carried, hl_field_copy(&out->stored.children[i]));
    hl_buf json = {0};
    hl_status status = hl_avro_schema_print(&out->stored, table->config.name, &json, err);
    out->stored_json = hl_buf_take_text(&json);
    return status;
}

void hl_file_context_free(hl_file_context *context)
{
    hl_vec_free(&context->timeline);
    hl_stat_columns_free(&context->noting.columns);
    hl_field_free(&context->stored);
    hl_field_free(&context->carried);
    free(context->stored_json);
    context->stored_json = NULL;
    hl_parquet_series_free(context->parquet.series);
    context->parquet.series = NULL;
}

hl_merge_request hl_file_context_request(const hl_file_context *context, const hl_file_slice *slice)
{
    return (hl_merge_request){.table = context->table,
                              .timeline = &context->timeline,
                              .slice = slice,
                              .stored = &context->stored,
                              .wanted = &context->carried,
                              .memory_bytes = context->merge_bytes};
}

static hl_column constant(const char *text)
{
    hl_column column = hl_column_of(HL_TYPE_STRING);
    hl_column_append_view(&column, hl_view_of(text));
    return column;
}

hl_batch hl_rows_to_store(const hl_batch *carried, const char *partition, const char *file_name)
{
    size_t added = HL_META_COUNT - HL_CARRIED_META_COUNT;
    hl_batch stored = {.type = HL_TYPE_STRUCT, .length = carried->length, .child_count = carried->child_count + added};
    stored.children = hl_alloc(stored.child_count, sizeof stored);
    for (size_t i = 0; i < carried->child_count; i++)
        stored.children[i < HL_CARRIED_META_COUNT ? i : i + added] = hl_column_borrow(&carried->children[i]);
    stored.children[HL_META_PARTITION_PATH] = constant(partition);
    stored.children[HL_META_FILE_NAME] = constant(file_name);
    return stored;
}
