#ifndef HL_SERVICES_HIVE_DEFINITION_H
#define HL_SERVICES_HIVE_DEFINITION_H

/* What the catalog should hold for a table: what Java's sync stores. */

#include "services/hive/metastore.h"
#include "services/hive/partition_keys.h"
#include "table/schema.h"

#define HL_HIVE_SPARK_SCHEMA "spark.sql.sources.schema"

enum {
    HL_HIVE_MAX_TABLES = 3
};

typedef struct hl_hive_definition {
    char *database;
    hl_hive_keys keys;
    hl_thrift tables[HL_HIVE_MAX_TABLES]; /* The metastore's Table structs; several for merge-on-read. */
    size_t table_count;
} hl_hive_definition;

/* `schema` is without meta columns. The caller frees *out, on failure too. */
HL_MUST_USE hl_status hl_hive_define(const hl_table *table, const hl_field *schema, const hl_options *options,
                                     hl_hive_definition *out, hl_error *err);
void hl_hive_definition_free(hl_hive_definition *definition);

/* Borrowed from a Table. */
static inline const hl_thrift *hl_hive_storage_of(const hl_thrift *table)
{
    return hl_thrift_get(table, HL_HMS_TABLE_STORAGE, HL_THRIFT_STRUCT);
}

static inline const char *hl_hive_root_of(const hl_thrift *table)
{
    return hl_thrift_text(hl_hive_storage_of(table), HL_HMS_STORAGE_LOCATION);
}

#endif
