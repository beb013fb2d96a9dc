/* A log file; and, so that no frame has to stay right around it, the payload of a delete block in Kryo. */

#include "format/avro.h"
#include "format/kryo.h"
#include "targets.h"

static void touch_deletes(const hl_deletes *deletes)
{
    for (size_t i = 0; i < deletes->entries.count; i++) {
        const hl_delete_entry *entry = &deletes->entries.items[i];
        fuzz_touch(entry->key);
        HL_ASSERT(entry->first_value + entry->value_count <= deletes->values.count);
    }
    for (size_t i = 0; i < deletes->values.count; i++)
        if (hl_type_is_bytes(deletes->values.items[i].type))
            fuzz_touch(deletes->values.items[i].bytes);
}

static void read_records(hl_input *file, const hl_log_block *block)
{
    hl_view json = hl_view_of(block->headers[HL_HEADER_SCHEMA] ? block->headers[HL_HEADER_SCHEMA] : "");
    hl_field schema = {0};
    hl_avro_decoder *decoder = NULL;
    hl_log_records *records = NULL;
    hl_batch rows = {0};
    bool decodes = hl_avro_schema_parse(json, &schema, &fuzz_err) == HL_OK &&
                   hl_avro_decoder_new(json, &schema, &decoder, &fuzz_err) == HL_OK;
    if (hl_log_records_open(file, block, &records, &fuzz_err) == HL_OK) {
        for (hl_record_run run; hl_log_records_next(records, &run, &fuzz_err) == HL_OK && run.count;) {
            for (size_t i = 0; i < run.count; i++)
                fuzz_touch(run.records[i]);
            if (decodes && hl_avro_decode(decoder, run.records, run.count, &rows, &fuzz_err) == HL_OK)
                fuzz_print_rows(&rows, &schema, NULL);
        }
    }
    hl_column_free(&rows);
    hl_log_records_free(records);
    hl_avro_decoder_free(decoder);
    hl_field_free(&schema);
}

void fuzz_log(hl_view input)
{
    hl_input *file = hl_input_of_bytes(input, "log");
    hl_log_blocks blocks = {0};
    bool is_listed = hl_log_list_blocks(file, &blocks, &fuzz_err) == HL_OK;
    for (size_t i = 0; is_listed && i < blocks.count; i++) {
        const hl_log_block *block = &blocks.items[i];
        hl_deletes deletes = {0};
        HL_ASSERT(block->offset <= input.size && block->size <= input.size - block->offset);
        if (block->type == HL_BLOCK_AVRO || block->type == HL_BLOCK_HFILE)
            read_records(file, block);
        if (block->type == HL_BLOCK_DELETE && hl_log_read_deletes(file, block, &deletes, &fuzz_err) == HL_OK)
            touch_deletes(&deletes);
        hl_deletes_free(&deletes);
    }
    hl_log_blocks_free(&blocks);
    hl_input_close(file);
}

void fuzz_kryo(hl_view input)
{
    hl_deletes deletes = {.bytes = {(char *)fuzz_copy(input).data, input.size, HL_MAX(input.size, 1)}};
    if (hl_kryo_read_deletes(hl_buf_view(&deletes.bytes), &deletes, &fuzz_err) == HL_OK)
        touch_deletes(&deletes);
    hl_deletes_free(&deletes);
}
