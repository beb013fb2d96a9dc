#ifndef HL_SERVICES_HIVE_METASTORE_H
#define HL_SERVICES_HIVE_METASTORE_H

/* The calls of the Hive metastore that a sync needs. When the server refuses one, that is HL_IO, with its reason, and
 * further calls may follow; after any other failure they may not. The caller frees each *out, on failure too. */

#include "base/text.h"
#include "services/hive/connection.h"

/* Field numbers of hive_metastore.thrift. */
enum {
    HL_HMS_TABLE_NAME = 1,
    HL_HMS_TABLE_DATABASE = 2,
    HL_HMS_TABLE_OWNER = 3,
    HL_HMS_TABLE_STORAGE = 7,
    HL_HMS_TABLE_PARTITION_KEYS = 8,
    HL_HMS_TABLE_PARAMETERS = 9,
    HL_HMS_TABLE_TYPE = 12,

    HL_HMS_STORAGE_COLUMNS = 1,
    HL_HMS_STORAGE_LOCATION = 2,
    HL_HMS_STORAGE_INPUT_FORMAT = 3,
    HL_HMS_STORAGE_OUTPUT_FORMAT = 4,
    HL_HMS_STORAGE_SERDE = 7,

    HL_HMS_SERDE_CLASS = 2,
    HL_HMS_SERDE_PARAMETERS = 3,

    HL_HMS_COLUMN_NAME = 1,
    HL_HMS_COLUMN_TYPE = 2,
    HL_HMS_COLUMN_COMMENT = 3,

    HL_HMS_PARTITION_VALUES = 1,
    HL_HMS_PARTITION_DATABASE = 2,
    HL_HMS_PARTITION_TABLE = 3,
    HL_HMS_PARTITION_STORAGE = 6,
};

typedef struct hl_metastore {
    hl_tcp *connection;
    int64_t timeout_ms;
    char *user;
} hl_metastore;

/* Connects to the first of the comma-separated `uris` that answers. Borrows `is_cancelled`. */
HL_MUST_USE hl_status hl_metastore_open(const char *uris, int64_t timeout_ms, const atomic_bool *is_cancelled,
                                        hl_metastore *out, hl_error *err);
void hl_metastore_close(hl_metastore *metastore);

/* HL_NOT_FOUND if it is not there. */
HL_MUST_USE hl_status hl_metastore_find_database(hl_metastore *metastore, const char *name, hl_error *err);
HL_MUST_USE hl_status hl_metastore_get_table(hl_metastore *metastore, const char *database, const char *name,
                                             hl_thrift *out, hl_error *err);

/* HL_EXISTS if the name is in use. */
HL_MUST_USE hl_status hl_metastore_create_database(hl_metastore *metastore, const char *name, hl_error *err);
HL_MUST_USE hl_status hl_metastore_create_table(hl_metastore *metastore, const hl_thrift *table, hl_error *err);

/* With `cascades`, the partitions get the table's columns too. */
HL_MUST_USE hl_status hl_metastore_alter_table(hl_metastore *metastore, const hl_thrift *table, bool cascades,
                                               hl_error *err);

/* Appends names of the form `key=value/key=value`, with both parts escaped. */
HL_MUST_USE hl_status hl_metastore_list_partitions(hl_metastore *metastore, const hl_thrift *table, hl_names *out,
                                                   hl_error *err);

/* A list of those that exist. */
HL_MUST_USE hl_status hl_metastore_get_partitions(hl_metastore *metastore, const hl_thrift *table, char *const *names,
                                                  size_t count, hl_thrift *out, hl_error *err);

/* Takes the list `partitions`. Those that exist stay as they are. */
HL_MUST_USE hl_status hl_metastore_add_partitions(hl_metastore *metastore, const hl_thrift *table, hl_thrift partitions,
                                                  hl_error *err);

/* Takes the list `values`. No file is deleted. HL_NOT_FOUND if it is not there. */
HL_MUST_USE hl_status hl_metastore_drop_partition(hl_metastore *metastore, const hl_thrift *table, hl_thrift values,
                                                  hl_error *err);

#endif
