#ifndef HL_SERVICES_HIVE_TYPES_H
#define HL_SERVICES_HIVE_TYPES_H

/* Columns as Hive and as Spark spell them in a catalog. */

#include "columns/field.h"

/* As the metastore keeps every name. The caller owns the result. */
char *hl_hive_lower_case(const char *name);

/* Such as `struct<a:int,b:array<bigint>>`. The caller owns the result. */
char *hl_hive_type_of(const hl_field *field, bool has_timestamps);

/* JSON in ASCII, so that it may be cut anywhere. The caller owns the result. */
char *hl_hive_spark_schema(const hl_field *schema);

#endif
