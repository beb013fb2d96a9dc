#ifndef HL_COLUMNS_PREDICATE_H
#define HL_COLUMNS_PREDICATE_H

/* Conditions that let a scan skip partitions and row groups. They are hints: a scan may still return rows that fail
 * them, so whoever gives them also filters. */

#include "columns/scalar.h"

typedef enum hl_comparison {
    HL_EQUAL, /* To any one of the values. */
    HL_LESS,
    HL_LESS_OR_EQUAL,
    HL_GREATER,
    HL_GREATER_OR_EQUAL,
    HL_IS_NULL,
    HL_IS_NOT_NULL,
} hl_comparison;

/* Borrows everything. */
typedef struct hl_predicate {
    const char *column; /* A top-level column that is not nested. */
    hl_comparison comparison;
    const hl_scalar *values; /* Not null, and of the column's type. */
    size_t value_count;
} hl_predicate;

/* What is known of a column in some rows. A null `min` or `max` means that it is not known. As in SQL, NaN is
 * above every number, so `max` is not known where a NaN may have been left out of it. */
typedef struct hl_value_range {
    hl_scalar min;
    hl_scalar max;
    bool may_have_nulls;
    bool may_have_values;
} hl_value_range;

/* False only if no such row can meet the predicate. Bounds of a type that cannot be compared give true. */
bool hl_predicate_may_match(const hl_predicate *predicate, const hl_value_range *range);

/* False only if no row of `column`, made for `field`, equals a value of the predicate, which is an HL_EQUAL. */
bool hl_predicate_may_equal_any(const hl_predicate *predicate, const hl_column *column, const hl_field *field);

#endif
