#ifndef HL_DECODE_AVRO_STEP_H
#define HL_DECODE_AVRO_STEP_H

/* The inside of a plan, which avro_plan.c makes and avro_walk.c follows. */

#include "decode/avro_plan.h"

/* How to read one value. */
typedef struct hl_avro_step {
    const hl_avro_type *type;
    hl_avro_kind kind; /* The type's. */
    hl_view name;
    hl_token_kind token_kind; /* Of a plain value. */
    int16_t scale;
    bool is_default; /* It is read from `bytes`, not from the message. */
    hl_buf bytes;
    /* Of a field of the root: the column that takes its usual value as it is, and the union's byte before that value.
     */
    hl_type usual_type;                /* HL_TYPE_STRUCT if there is none. */
    int16_t usual_tag;                 /* -1 without a union. */
    HL_VEC(struct hl_avro_step) inner; /* As the type's members; in a record, defaults follow them. */
} hl_avro_step;

struct hl_avro_plan {
    hl_avro_step root;
    bool has_gaps;
};

#endif
