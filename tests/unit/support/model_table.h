#ifndef HL_TESTS_MODEL_TABLE_H
#define HL_TESTS_MODEL_TABLE_H

/* A model's rows as the rows of a real table, in both directions. */

#include "base/runtime.h"
#include "columns/column.h"
#include "support/check.h"
#include "support/key_model.h"
#include "table/timeline.h"

enum {
    MODEL_PARTITIONS = 3
};

typedef enum model_ordering {
    ORDER_BY_LONG,
    ORDER_BY_SEVERAL,
    ORDER_BY_INT,
    ORDER_BY_STRING,
    ORDER_BY_DECIMAL,
    ORDERING_COUNT,
} model_ordering;

typedef HL_VEC(model_row) model_rows;

/* The key is `id`, the partition `part`, and the order is in `ts` and `tie`. The caller owns the results. */
hl_field model_schema(model_ordering ordering);
hl_batch model_batch(const hl_field *schema, model_ordering ordering, const model_row *rows, size_t count);

/* Appends the table's rows, without their order, by key and then value. `as_of` may be NULL. */
hl_status model_read(hl_storage *storage, const hl_runtime *runtime, const hl_time *as_of, model_rows *out);

/* What Java's simple index would read, once pending compactions have run. */
typedef struct model_base_files {
    model_rows rows;
    hl_time newest[MODEL_PARTITIONS]; /* Of the base files in each partition, planned ones included. */
    bool is_compacting;
} model_base_files;

model_base_files model_read_base_files(hl_storage *storage, const hl_field *schema);

#endif
