#ifndef HL_TABLE_ARCHIVE_FORMS_H
#define HL_TABLE_ARCHIVE_FORMS_H

/* The two forms of the archive: log files of Avro records, and Parquet files under a manifest. Private to this room. */

#include "columns/column.h"
#include "table/archive.h"

#define HL_ARCHIVE_LOG_PREFIX ".commits_.archive."
#define HL_MANIFEST_PREFIX "manifest_"
#define HL_MANIFEST_POINTER "_version_"

/* An instant on its way to the archive. */
typedef struct hl_archive_entry {
    hl_instant instant;
    hl_buf metadata; /* The bytes of its completed file, */
    hl_buf plan;     /* and those of its requested file, if its action has a plan. */
} hl_archive_entry;

HL_MUST_USE hl_status hl_archive_visit_logs(hl_table *table, const hl_archive_visitor *visitor, hl_error *err);
HL_MUST_USE hl_status hl_archive_add_log(hl_table *table, const hl_archive_entry *entries, size_t count,
                                         uint64_t *bytes, hl_error *err);

HL_MUST_USE hl_status hl_archive_visit_history(hl_table *table, const hl_archive_visitor *visitor, hl_error *err);
HL_MUST_USE hl_status hl_archive_add_history(hl_table *table, const hl_archive_entry *entries, size_t count,
                                             uint64_t *bytes, hl_error *err);

/* The newest manifest's number, or 0 if there is none, and the files that it lists, by name. */
HL_MUST_USE hl_status hl_history_manifest_read(hl_table *table, int64_t *number, hl_entries *files, hl_error *err);

/* Of a history file, as its name says. */
typedef struct hl_history_span {
    hl_time first;
    hl_time last;
    int level;
} hl_history_span;

bool hl_history_name_parse(const char *name, hl_history_span *out);

/* Gives the columns `wanted` of a history file, a batch at a time. */
HL_MUST_USE hl_status hl_history_file_read(hl_table *table, const char *name, const hl_field *wanted,
                                           hl_status (*take)(void *context, const hl_batch *rows, hl_error *err),
                                           void *context, hl_error *err);

#endif
