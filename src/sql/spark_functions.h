#ifndef HL_SQL_SPARK_FUNCTIONS_H
#define HL_SQL_SPARK_FUNCTIONS_H

/* Functions of Spark SQL that DuckDB lacks. Each is defined when a statement first calls it, so others start no later.
 */

#include "base/text.h"
#include "sql/spark_time.h"

/* Those of one engine, which must be freed first. A zeroed one has none. */
typedef struct hl_spark_functions {
    bool are_temporary; /* Only the engine's own connection sees them, but it does whatever database it uses. */
    hl_names defined;   /* By us or by the user. */
    hl_spark_time *time;
} hl_spark_functions;

HL_MUST_USE hl_status hl_spark_functions_define(hl_spark_functions *functions, hl_engine *engine, const char *statement,
                                                hl_error *err);
void hl_spark_functions_free(hl_spark_functions *functions);

#endif
