#ifndef HL_SERVICES_HIVE_DDL_H
#define HL_SERVICES_HIVE_DDL_H

/* What a sync would store, as statements in Hive's SQL, for a metastore that we cannot call. */

#include "base/options.h"
#include "table/table.h"

/* Appends nothing while the table has no columns. */
HL_MUST_USE hl_status hl_hive_print_ddl(hl_table *table, const hl_options *options, hl_buf *out, hl_error *err);

#endif
