#ifndef HL_TABLE_TABLE_H
#define HL_TABLE_TABLE_H

/* A Hudi table of any version. It does not change once it is open, so any thread may use it. */

#include "storage/storage.h"
#include "table/config.h"

/* Hoodlet's own files, which Java ignores. */
#define HL_OWN_DIR ".hoodie/.hoodlet"

/* Held for its whole life by whatever cannot go beside a stream. */
#define HL_WRITER_LOCK HL_OWN_DIR "/writer.lock"

/* Each stream holds a NAME.lock here, and lists its topics in NAME.topics. */
#define HL_STREAMS_DIR HL_OWN_DIR "/locks/streams"
#define HL_TOPICS_SUFFIX ".topics"

typedef struct hl_table {
    hl_storage *storage; /* Borrowed. */
    hl_table_config config;
    hl_dialect dialect;
} hl_table;

/* Borrows `storage`, which must outlive the table. HL_NOT_FOUND if there is no table, naming one just above or below
 * if there is one. HL_UNSUPPORTED, by name, for a newer version, other base file formats and bootstrapped tables. */
HL_MUST_USE hl_status hl_table_load(hl_storage *storage, hl_table **out, hl_error *err);

/* The same for a metadata table, whose storage is rooted at its own folder. */
HL_MUST_USE hl_status hl_table_load_metadata(hl_storage *storage, hl_table **out, hl_error *err);

/* Makes a table of version 5, 6, 8 or 9, spelling `config` as that version does; `config->properties` holds any further
 * keys. Of the merge rule, `ordering_fields`, `orders_base` and `fill` count; before version 8, ordering fields that
 * order nothing are not stored, since Hudi 0.x would order logs by them. HL_EXISTS if there is a table. */
HL_MUST_USE hl_status hl_table_create(hl_storage *storage, const hl_table_config *config, hl_table **out,
                                      hl_error *err);

/* Makes the metadata table of the table `data`, in the storage of its folder. */
HL_MUST_USE hl_status hl_table_create_metadata(hl_storage *storage, const hl_table_config *data, hl_error *err);

/* Fails as hl_table_create would for a rule that the version cannot express, without touching storage. */
HL_MUST_USE hl_status hl_table_check_config(const hl_table_config *config, hl_error *err);

/* Sets keys in hoodie.properties and reloads `table->config`. Only under the lock, while no other thread uses the
 * table. */
HL_MUST_USE hl_status hl_table_update(hl_table *table, const hl_properties *changes, hl_error *err);

/* HL_UNSUPPORTED, naming property and value, if writing would leave something wrong: a version that we only read,
 * change data capture, schema on read, an index with state of its own, a custom merger. */
HL_MUST_USE hl_status hl_table_check_writable(hl_table *table, hl_error *err);

/* Accepts NULL. */
void hl_table_free(hl_table *table);

#endif
