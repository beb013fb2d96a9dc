#ifndef HL_DECODE_RECORDS_H
#define HL_DECODE_RECORDS_H

/* The room's door for files, whose records may already be in columns. */

#include "decode/decode.h"
#include "decode/inference.h"

enum {
    HL_MESSAGE_MARGIN = 64
};

/* Either messages, or rows. It borrows everything. */
typedef struct hl_records {
    size_t count;
    const hl_view *messages;
    const hl_batch *rows;
    const hl_field *schema; /* Of `rows`. It must outlive, unchanged, any decoder that is given it. */
    bool are_cells;         /* The rows are strings that may spell anything, and an empty one is null. */
    bool have_margins;      /* A byte after each message may be read, and HL_MESSAGE_MARGIN more on either side. */
} hl_records;

/* As hl_decode. Rows are converted by the same rules as messages. */
HL_MUST_USE hl_status hl_decode_records(hl_decoder *decoder, const hl_records *records,
                                        const hl_bad_message_handler *handler, hl_batch *rows, uint32_t *origins,
                                        hl_decode_result *out, hl_error *err);

/* Shows the records to `inference`. Those that cannot be parsed go to `handler`. */
HL_MUST_USE hl_status hl_inference_add_records(hl_inference *inference, const hl_records *records,
                                               const hl_bad_message_handler *handler, hl_error *err);

/* `--schema`, else `table_schema`; with `--evolve`, both together. *out stays zeroed if there is neither. */
HL_MUST_USE hl_status hl_input_known_schema(const hl_options *options, const hl_input_rules *rules,
                                            const hl_field *table_schema, hl_field *out, hl_error *err);

/* Widens `schema`, which may be zeroed, by that of a typed file: adds the fields that it lacks, as nullable, and
 * promotes its numbers and decimals. */
void hl_input_schema_merge(const hl_input_rules *rules, const hl_field *other, hl_field *schema);

#endif
