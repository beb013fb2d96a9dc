#ifndef HL_TESTS_RANDOM_COLUMNS_H
#define HL_TESTS_RANDOM_COLUMNS_H

#include "base/random.h"
#include "columns/column.h"

/* From Spark DDL. The caller owns the result. */
hl_field schema_from_ddl(const char *ddl);

/* Every type, alone and nested. */
hl_field schema_of_every_type(void);

/* With nulls wherever a field allows them. Each leaf takes at most `variety` different values. */
hl_batch random_batch(const hl_field *schema, size_t rows, uint64_t variety, hl_random *random);

/* All of `got` equals the rows of `wanted` from `start` on, bit for bit. */
void assert_same_rows(const hl_column *got, const hl_column *wanted, size_t start);

#endif
