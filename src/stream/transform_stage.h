#ifndef HL_STREAM_TRANSFORM_STAGE_H
#define HL_STREAM_TRANSFORM_STAGE_H

/* `--sql` between a decoder and a writer: these stand in for hl_writer_set_schema, hl_writer_prepare and hl_writer_add.
 * Whatever fails, the statement or a row that it gave, `reject` hears once of the decoded row, and the other rows of
 * that message are dropped too; only a folder that clashes with another partition's is found too late for that. */

#include "sql/transform.h"
#include "write/writer.h"

/* The table's schema is that of the statement's result, so find `input` as if there were no table. If it was inferred,
 * this gives the fields that pass through the statement the table's types, and adds those that the samples
 * lacked. Then it binds the statement and sets the writer's schema. Decode into `input` as this leaves it. */
HL_MUST_USE hl_status hl_transform_set_schema(hl_transform *transform, hl_writer *writer, hl_field *input,
                                              hl_error *err);

/* One chunk's rows on their way. Reused from chunk to chunk. */
typedef struct hl_transform_stage hl_transform_stage;

/* Borrows both. */
hl_transform_stage *hl_transform_stage_new(hl_transform *transform, hl_writer *writer);

/* Accepts NULL. */
void hl_transform_stage_free(hl_transform_stage *stage);

/* Any thread. Copies `input`, and borrows what it points to until the add. It may have no rows. */
HL_MUST_USE hl_status hl_transform_stage_prepare(hl_transform_stage *stage, const hl_transform_input *input,
                                                 hl_error *err);

/* Decoded rows + `extra_rows` = rows given to the writer and kept + `filtered` + rejected. */
typedef struct hl_transform_counts {
    size_t filtered;   /* Messages that gave no row. */
    size_t extra_rows; /* Rows beyond the first of each message, as from unnest. */
} hl_transform_counts;

/* On the coordinator, in the order of the chunks. It may still call `reject` and `describe`. */
HL_MUST_USE hl_status hl_transform_stage_add(hl_transform_stage *stage, hl_transform_counts *out, hl_error *err);

#endif
