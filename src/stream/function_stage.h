#ifndef HL_STREAM_FUNCTION_STAGE_H
#define HL_STREAM_FUNCTION_STAGE_H

/* A program's hl_batch_function between a pipeline and its writer: a commit's rows wait here, and what the function
 * makes of them is stored. Only the coordinator calls it. */

#include "write/writer.h"

typedef struct hl_function_stage hl_function_stage;

/* Borrows both. The writer's options must have a batch function. */
hl_function_stage *hl_function_stage_new(hl_writer *writer, const hl_runtime *runtime);

/* Accepts NULL. */
void hl_function_stage_free(hl_function_stage *stage);

/* Copies the schema of the rows to come, while none are waiting. */
void hl_function_stage_set_schema(hl_function_stage *stage, const hl_field *schema);

/* Copies the rows. */
void hl_function_stage_add(hl_function_stage *stage, const hl_batch *rows);
bool hl_function_stage_is_full(const hl_function_stage *stage);

typedef struct hl_function_counts {
    size_t rows_in;
    size_t rows_out;
    size_t nulled;
} hl_function_counts;

/* Calls the function, if any rows are waiting, and adds its rows to the writer's next commit. */
HL_MUST_USE hl_status hl_function_stage_flush(hl_function_stage *stage, hl_function_counts *out, hl_error *err);

#endif
