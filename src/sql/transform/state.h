#ifndef HL_SQL_TRANSFORM_STATE_H
#define HL_SQL_TRANSFORM_STATE_H

#include "sql/engine_internal.h"
#include "sql/from_vector.h"
#include "sql/spark_functions.h"
#include "sql/syntax.h"
#include "sql/transform.h"

/* A connection with the statement planned on it, for one thread at a time. */
typedef struct hl_transform_lane {
    duck_connection *connection;
    duck_prepared *prepared;
} hl_transform_lane;

struct hl_transform {
    size_t memory_bytes; /* DuckDB's. */
    bool keeps_event_columns;
    hl_engine *engine;
    hl_spark_functions functions;
    json_t *tree;        /* As the user wrote it, but for look-up files. */
    hl_names made_names; /* Of columns that do not come from `source`. */

    /* Set by a bind. */
    uint64_t binding;
    hl_field input;
    hl_field output;
    /* For each column of the output, the input's column that it is a copy of, which then never passes through DuckDB;
     * or -1. */
    HL_VEC(ptrdiff_t) copied_from;
    hl_buf query; /* Gives the other columns in order, and then the origin. */
    hl_vector_layout layout;

    pthread_mutex_t mutex;
    pthread_cond_t lane_is_free;
    HL_VEC(hl_transform_lane) free_lanes; /* Under `mutex`. */
};

#endif
