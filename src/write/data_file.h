#ifndef HL_WRITE_DATA_FILE_H
#define HL_WRITE_DATA_FILE_H

/* Making base files and logs. Any thread may, given a context that nobody changes meanwhile. */

#include <stdatomic.h>

#include "base/runtime.h"
#include "format/parquet.h"
#include "read/merge.h"
#include "storage/overlap.h"
#include "table/commit.h"
#include "table/schema.h"
#include "write/metadata/notes.h"
#include "write/settings.h"

/* A row takes its commit time, sequence number and key from file to file; the other meta columns are the file's. */
enum {
    HL_CARRIED_META_COUNT = HL_META_RECORD_KEY + 1
};

/* It owns its timeline and schemas, so that a service can keep one while the writer moves on. */
typedef struct hl_file_context {
    hl_table *table;
    hl_timeline timeline;
    hl_field stored;  /* With all meta columns. */
    hl_field carried; /* With the carried ones. */
    char *stored_json;
    hl_parquet_settings parquet;
    size_t merge_bytes;
    hl_write_settings settings;
    hl_note_request noting;
    const char *staging;      /* If set, the folder that files go to in place of their partitions. */
    hl_uploads *uploads;      /* If set, a finished file is durable only once these have been awaited. */
    atomic_bool is_cancelled; /* Any thread may set it, to make the work in progress fail soon. */
} hl_file_context;

/* Borrows `table` and the codec's name. Free `out` on failure too. */
HL_MUST_USE hl_status hl_file_context_init(hl_file_context *out, hl_table *table, const hl_timeline *timeline,
                                           const hl_field *schema, const hl_write_settings *settings,
                                           const hl_runtime *runtime, hl_error *err);
void hl_file_context_free(hl_file_context *context);

/* A merge of `slice` that gives the carried columns. */
hl_merge_request hl_file_context_request(const hl_file_context *context, const hl_file_slice *slice);

/* Carried rows as stored ones. The result borrows from `carried`, and is freed as usual. */
hl_batch hl_rows_to_store(const hl_batch *carried, const char *partition, const char *file_name);

typedef struct hl_base_writer hl_base_writer;

/* Creates the file that `stat` names, for at most `row_limit` rows. Borrows `context` and `stat`. */
HL_MUST_USE hl_status hl_base_writer_open(const hl_file_context *context, hl_write_stat *stat, size_t row_limit,
                                          hl_base_writer **out, hl_error *err);
HL_MUST_USE hl_status hl_base_writer_add(hl_base_writer *writer, const hl_batch *carried, hl_error *err);

/* The file is then durable, and the stat has its size and rows. */
HL_MUST_USE hl_status hl_base_writer_finish(hl_base_writer *writer, hl_error *err);

/* Accepts NULL. */
void hl_base_writer_free(hl_base_writer *writer);

/* Writes all that `merge` gives to the file that `stat` names, and fills in the stat's figures. */
HL_MUST_USE hl_status hl_write_merged(const hl_file_context *context, hl_merge *merge, hl_write_stat *stat,
                                      hl_error *err);

/* The same, but with `seqno_prefix` the rows get sequence numbers here, in place of any that they have. */
HL_MUST_USE hl_status hl_write_numbered(const hl_file_context *context, hl_merge *merge, const char *seqno_prefix,
                                        hl_write_stat *stat, hl_error *err);

#endif
