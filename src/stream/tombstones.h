#ifndef HL_STREAM_TOMBSTONES_H
#define HL_STREAM_TOMBSTONES_H

/* `--tombstones delete`: the Kafka key of a message without a value deletes that key, in whichever partition it is and
 * whatever its ordering value. Used by one thread at a time. */

#include "decode/decode.h"
#include "read/source.h"
#include "write/writer.h"

typedef struct hl_tombstones hl_tombstones;

/* For the writer's present schema. The caller owns *out, which is NULL on failure. */
HL_MUST_USE hl_status hl_tombstones_new(const hl_writer *writer, hl_tombstones **out, hl_error *err);

/* One more for another thread. */
hl_tombstones *hl_tombstones_clone(const hl_tombstones *tombstones);

/* Accepts NULL. */
void hl_tombstones_free(hl_tombstones *tombstones);

/* In place of hl_writer_prepare. `rows`, which may be empty, gains a delete for each key, in the order of the messages;
 * `row_positions` and `key_positions` give that order, and the first is kept true. A key that is null has NULL data.
 * `row_effects` may be NULL. `handler` hears of positions. */
HL_MUST_USE hl_status hl_tombstones_prepare(hl_tombstones *tombstones, const hl_writer *writer, const hl_view *keys,
                                            const uint32_t *key_positions, size_t key_count, hl_batch *rows,
                                            hl_row_numbers *row_positions, const uint8_t *row_effects,
                                            const hl_bad_message_handler *handler, hl_row_keys *out, hl_error *err);

#endif
