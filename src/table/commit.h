#ifndef HL_TABLE_COMMIT_H
#define HL_TABLE_COMMIT_H

/* Commit metadata: the files that a commit wrote, and what it carries beside them. */

#include "table/file_view.h"

/* Hudi Streamer's keys for its position in the source. The second wins where both are there. */
#define HL_CHECKPOINT_KEY "deltastreamer.checkpoint.key"
#define HL_CHECKPOINT_KEY_V2 "streamer.checkpoint.key.v2"

/* Ours, for every topic of a stream: {"topic":{"id":"...","offsets":{"0":1500}}}. Streamer's form holds only one. */
#define HL_TOPIC_OFFSETS_KEY "hoodlet.kafka.offsets"

/* Spark's streaming sink keeps only a batch id in the table. Its key says that the offsets there have been outrun. */
#define HL_SPARK_SINK_KEY "_hudi_streaming_sink_checkpoint"

/* Ours, for the newest batch of each Spark query that hoodlet.spark has served: {"QUERY/NAME":"17"}. */
#define HL_SPARK_BATCHES_KEY "hoodlet.spark.batches"

/* One written file. It borrows everything. */
typedef struct hl_write_stat {
    const char *partition;
    const char *file_id;
    const char *name;
    uint64_t size;
    const hl_file_slice *previous; /* The group's slice before this commit; NULL for a new group. */
    size_t rows;                   /* In the file, carried-over ones included. */
    size_t inserts;
    size_t updates;
    size_t deletes;
} hl_write_stat;

/* Metadata without files, for hl_instant_write. `operation` is Java's name, such as UPSERT or COMPACT. `extra` may be
 * NULL. The caller owns the result. */
json_t *hl_commit_new(const char *operation, const hl_properties *extra);
void hl_commit_add_stat(const hl_table *table, json_t *commit, const hl_time *time, const hl_write_stat *stat);

/* For a replace commit: the file group is no longer part of the table. */
void hl_commit_add_replaced(json_t *commit, const char *partition, const char *file_id);

/* Borrowed; NULL if absent. */
const char *hl_commit_extra(const json_t *commit, const char *key);

/* As Java names it; "" if the commit does not say. Borrowed. */
const char *hl_commit_operation(const json_t *commit);

/* Whether it only moved rows between files, as compaction and clustering do. */
bool hl_commit_is_service(const json_t *commit);

/* A file that a commit wrote. It owns its strings. */
typedef struct hl_written_file {
    char *partition;
    char *name;
    uint64_t size; /* When the commit ended; 0 if it does not say. */
} hl_written_file;

typedef HL_VEC(hl_written_file) hl_written_files;

/* Appends the files that the commit wrote, and the base files that it says its logs belong to. */
void hl_commit_list_files(const json_t *commit, hl_written_files *out);
void hl_written_files_free(hl_written_files *files);

/* Adds to `out` the extra metadata of the newest completed active commit that has one of `keys`, which ends with NULL;
 * nothing if none has. */
HL_MUST_USE hl_status hl_timeline_find_extra(hl_table *table, const hl_timeline *timeline, const char *const *keys,
                                             hl_properties *out, hl_error *err);

#endif
