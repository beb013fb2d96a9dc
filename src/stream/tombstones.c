#include "stream/tombstones.h"

#include "base/options.h"

struct hl_tombstones {
    hl_decoder *decoder;
    hl_batch deletes;
    hl_row_numbers origins; /* The message of each delete. */
    hl_batch merged;
    hl_row_numbers merged_positions;
    hl_buf effects;
};

static hl_tombstones *tombstones_of(hl_decoder *decoder, hl_batch deletes)
{
    hl_tombstones *self = hl_new(hl_tombstones);
    *self = (hl_tombstones){.decoder = decoder, .deletes = deletes, .merged = hl_column_make_like(&deletes)};
    return self;
}

hl_status hl_tombstones_new(const hl_writer *writer, hl_tombstones **out, hl_error *err)
{
    const hl_options *options = hl_writer_options(writer);
    const char *key = hl_options_get(options, "key");
    const char *operation = hl_options_get(options, "op");
    *out = NULL;
    if (!key || !*key)
        return hl_fail(err, HL_BAD_OPTION, "--tombstones delete needs --key");
    if (operation && (strstr(operation, "insert") || strcmp(operation, "delete_partition") == 0))
        return hl_fail(err, HL_BAD_OPTION, "--tombstones delete does not go with --op %s, which looks no key up",
                       operation);
    hl_decoder *decoder;
    hl_status status = hl_key_decoder_new(options, hl_writer_schema(writer), &decoder, err);
    if (status == HL_OK)
        *out = tombstones_of(decoder, hl_column_make(hl_writer_schema(writer)));
    return status;
}

hl_tombstones *hl_tombstones_clone(const hl_tombstones *tombstones)
{
    return tombstones_of(hl_decoder_clone(tombstones->decoder), hl_column_make_like(&tombstones->deletes));
}

void hl_tombstones_free(hl_tombstones *tombstones)
{
    if (!tombstones)
        return;
    hl_decoder_free(tombstones->decoder);
    hl_column_free(&tombstones->deletes);
    hl_vec_free(&tombstones->origins);
    hl_column_free(&tombstones->merged);
    hl_vec_free(&tombstones->merged_positions);
    hl_buf_free(&tombstones->effects);
    free(tombstones);
}

typedef struct blame {
    const hl_bad_message_handler *handler;
    const uint32_t *positions;
} blame;

static hl_status reject_row(void *context, size_t row, const char *reason, hl_error *err)
{
    const blame *self = context;
    return self->handler->reject(self->handler->context, self->positions[row], reason, err);
}

static hl_status reject_key(void *context, size_t key, const char *reason, hl_error *err)
{
    char *whole = hl_format("a tombstone needs a Kafka key to delete by: %s", reason);
    hl_status status = reject_row(context, key, whole, err);
    free(whole);
    return status;
}

/* Moves on through `from`, up to the first row whose message comes after `limit`. */
static void take_run(hl_tombstones *self, const hl_batch *from, const uint32_t *positions, uint32_t limit,
                     const uint8_t *effects, hl_row_effect otherwise, size_t *next)
{
    size_t start = *next;
    for (; *next < from->length && positions[*next] <= limit; ++*next) {
        hl_vec_push(&self->merged_positions, positions[*next]);
        hl_buf_append_byte(&self->effects, effects ? effects[*next] : (int)otherwise);
    }
    hl_column_append_range(&self->merged, from, start, *next - start);
}

static void merge(hl_tombstones *self, const hl_batch *rows, const uint32_t *row_positions, const uint8_t *row_effects)
{
    const hl_batch *deletes = &self->deletes;
    hl_column_truncate(&self->merged, 0);
    self->merged_positions.count = self->effects.size = 0;
    for (size_t row = 0, key = 0; row < rows->length || key < deletes->length;) {
        take_run(self, rows, row_positions, key < deletes->length ? self->origins.items[key] : UINT32_MAX, row_effects,
                 HL_EFFECT_AS_FLAGGED, &row);
        take_run(self, deletes, self->origins.items, row < rows->length ? row_positions[row] : UINT32_MAX, NULL,
                 HL_EFFECT_DELETE_EVERYWHERE, &key);
    }
}

hl_status hl_tombstones_prepare(hl_tombstones *tombstones, const hl_writer *writer, const hl_view *keys,
                                const uint32_t *key_positions, size_t key_count, hl_batch *rows,
                                hl_row_numbers *row_positions, const uint8_t *row_effects,
                                const hl_bad_message_handler *handler, hl_row_keys *out, hl_error *err)
{
    hl_tombstones *self = tombstones;
    hl_decode_result decoded;
    hl_column_truncate(&self->deletes, 0);
    hl_vec_reserve(&self->origins, key_count);
    hl_status status = hl_decode(self->decoder, keys, key_count,
                                 &(hl_bad_message_handler){reject_key, &(blame){handler, key_positions}},
                                 &self->deletes, self->origins.items, &decoded, err);
    if (status != HL_OK || rows->length + self->deletes.length == 0)
        return status;
    for (size_t i = 0; i < self->deletes.length; i++)
        self->origins.items[i] = key_positions[self->origins.items[i]];
    merge(self, rows, row_positions->items, row_effects);

    hl_batch spare_rows = *rows;
    hl_row_numbers spare_positions = *row_positions;
    *rows = self->merged;
    *row_positions = self->merged_positions;
    self->merged = spare_rows;
    self->merged_positions = spare_positions;
    return hl_writer_prepare_changes(writer, rows, (const uint8_t *)self->effects.data,
                                     &(hl_reject_handler){reject_row, &(blame){handler, row_positions->items}}, out,
                                     err);
}
