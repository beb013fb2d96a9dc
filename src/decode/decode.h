#ifndef HL_DECODE_DECODE_H
#define HL_DECODE_DECODE_H

/* Messages into columns, in the format and by the rules that the options of group `input` name. Pass the options that
 * the writer has completed, since `--lenient` and `--op delete` need to know the key, ordering and partition fields. */

#include "columns/column.h"
#include "hoodlet/options.h"

/* A larger message is a bad one. */
#define HL_MAX_MESSAGE_BYTES (16 * HL_MIB)

/* Checks the input options, `--schema` included, so that a run can stop before it reads anything. */
HL_MUST_USE hl_status hl_input_check_options(const hl_options *options, hl_error *err);

/* Whether hl_input_schema will have to infer. */
bool hl_input_needs_samples(const hl_options *options, const hl_field *table_schema);

/* The schema for this input: `--schema` if given, else `table_schema`, which may be NULL, else what the samples hold.
 * Samples that cannot be parsed are passed over; if no field is found, it is HL_BAD_INPUT with the first one's reason.
 * With `--evolve` the samples also widen a known schema. The caller owns *out. */
HL_MUST_USE hl_status hl_input_schema(const hl_options *options, const hl_field *table_schema, const hl_view *samples,
                                      size_t count, hl_field *out, hl_error *err);

/* For `--evolve`: appends the fields of these messages that `schema` lacks, and promotes the types that are too narrow
 * for their values. */
HL_MUST_USE hl_status hl_input_schema_widen(const hl_options *options, const hl_view *messages, size_t count,
                                            hl_field *schema, hl_error *err);

/* Used by one thread at a time. */
typedef struct hl_decoder hl_decoder;

/* Copies both. The caller owns *out. */
HL_MUST_USE hl_status hl_decoder_new(const hl_options *options, const hl_field *schema, hl_decoder **out,
                                     hl_error *err);

/* The same, for the Kafka keys of tombstones in place of messages. Its rows hold the key fields and nothing else. */
HL_MUST_USE hl_status hl_key_decoder_new(const hl_options *options, const hl_field *schema, hl_decoder **out,
                                         hl_error *err);

/* One more for another thread. Between them they give each warning once; they may be freed in any order. */
hl_decoder *hl_decoder_clone(const hl_decoder *decoder);

/* Accepts NULL. */
void hl_decoder_free(hl_decoder *decoder);

/* Hears of a message that gives no row; `reason` names the field, the value and the type. HL_OK goes on to the next
 * message, and anything else stops. */
typedef struct hl_bad_message_handler {
    hl_status (*reject)(void *context, size_t message, const char *reason, hl_error *err);
    void *context;
} hl_bad_message_handler;

typedef struct hl_decode_result {
    /* Messages that became a row or were rejected. On HL_OK it is less than their count only with `--evolve`: the next
     * one needs a wider schema. Call hl_input_schema_widen on the rest, and go on from there with a new decoder. */
    size_t consumed;
    size_t nulled; /* Values that `--lenient` replaced by null. */
    /* NULL, or for each row appended 1 if its message set `_hoodie_is_deleted`, which the schema lacks, and else 0.
     * Borrowed until the next call. */
    const uint8_t *deletes;
} hl_decode_result;

/* Appends at most one row for each message to `rows`, which was made for the decoder's schema and only ever gains whole
 * rows. Messages are borrowed for the call and need no padding or terminator; keep them to about HL_BATCH_BYTES.
 * It fails without asking `handler` if a schema registry does.
 * `origins` has room for `count` entries, and gets the index of the message of each row that this call appends. */
HL_MUST_USE hl_status hl_decode(hl_decoder *decoder, const hl_view *messages, size_t count,
                                const hl_bad_message_handler *handler, hl_batch *rows, uint32_t *origins,
                                hl_decode_result *out, hl_error *err);

#endif
