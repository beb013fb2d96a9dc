#ifndef HL_WRITE_WRITER_H
#define HL_WRITE_WRITER_H

/* Rows in, commits out. One thread, the coordinator, makes every call that does not say otherwise. After a failed add
 * or commit, the writer can only complete what it had sealed, and be freed; the next one rolls back what it left. */

#include "base/runtime.h"
#include "columns/column.h"
#include "table/timeline.h"

typedef struct hl_writer hl_writer;

/* If the table exists: checks the options of group `table` against it, and rolls back what a dead
 * writer left. If not, nothing is made until the first commit. Borrows `storage` and `runtime`; copies `options`. */
HL_MUST_USE hl_status hl_writer_open(hl_storage *storage, const hl_options *options, const hl_runtime *runtime,
                                     hl_writer **out, hl_error *err);

/* Any of these make a manner. */
enum {
    HL_WRITER_EXCLUSIVE = 1,  /* It undoes commits: a stream, or a second such writer, is refused. */
    HL_WRITER_KEEPS_TURN = 2, /* It is opened with a turn taken, for the caller to end. */
    HL_WRITER_RETRY = 4,      /* After hl_writer_should_retry. It begins by reserving. */
    HL_WRITER_SPLIT = 8,      /* Others write its files (staged.h); settings that forbid it are HL_BAD_OPTION. */
    HL_WRITER_PART = 16,      /* One of those. It is given its coordinator's options, and never takes a turn. */
};

HL_MUST_USE hl_status hl_writer_open_in_manner(hl_storage *storage, const hl_options *options,
                                               const hl_runtime *runtime, unsigned manner, hl_writer **out,
                                               hl_error *err);

/* For a stream of `topics`, which is refused while another reads one of them. */
HL_MUST_USE hl_status hl_writer_open_for_stream(hl_storage *storage, const hl_options *options,
                                                const hl_runtime *runtime, unsigned manner, const hl_names *topics,
                                                hl_writer **out, hl_error *err);

/* Waits until no other writer is changing the timeline, keeps them from it, and catches up; makes the table if there is
 * none. Turns nest, and a commit takes one itself. HL_CONFLICT if the pending rows or the schema are out of date. */
HL_MUST_USE hl_status hl_writer_take_turn(hl_writer *writer, hl_error *err);

/* Does nothing if a failure has ended the turn. */
void hl_writer_end_turn(hl_writer *writer);

/* Whether each commit takes its turn at its first row, so that no other writer can get in its way. */
void hl_writer_reserve(hl_writer *writer, bool reserves);

/* Whether the failure came of another writer's commit, so that a new writer can be given the same rows. If so, it logs
 * the failure and waits for whatever was in the way. No job of a service may be running. Accepts NULL. */
bool hl_writer_should_retry(hl_writer *writer, hl_status status, const hl_error *err);

/* The options given, completed by those that the table remembers. Borrowed. */
const hl_options *hl_writer_options(const hl_writer *writer);

/* Appends the table's type and version, the operation and the merge rule, in words. */
void hl_writer_describe(const hl_writer *writer, hl_buf *out);

/* NULL until the table exists. Borrowed. */
hl_table *hl_writer_table(const hl_writer *writer);

/* The active instants as this writer knows them. Borrowed. */
const hl_timeline *hl_writer_timeline(const hl_writer *writer);

/* The table's columns, without meta columns; NULL until it has a schema. Borrowed. */
const hl_field *hl_writer_schema(const hl_writer *writer);

/* Says what the input looks like, while no rows are pending. A new table gets this schema; for an existing
 * one it must fit. A key, ordering or partition field that is not there is HL_BAD_OPTION. From then on, batches are
 * given in the schema that hl_writer_schema returns, which may be wider. Borrows `schema`. */
HL_MUST_USE hl_status hl_writer_set_schema(hl_writer *writer, const hl_field *schema, hl_error *err);

/* Hears of a row that cannot be stored; `reason` names the field. HL_OK drops the row, and anything else stops. */
typedef struct hl_reject_handler {
    hl_status (*reject)(void *context, size_t row, const char *reason, hl_error *err);
    void *context;
} hl_reject_handler;

/* The keys, partitions and ordering values of one batch. Reused from batch to batch. */
typedef struct hl_row_keys hl_row_keys;

hl_row_keys *hl_row_keys_new(void);

/* Accepts NULL. */
void hl_row_keys_free(hl_row_keys *keys);

/* Fills `keys` for `rows`. Any thread may call it, once the schema is set, even during an add or a commit. */
HL_MUST_USE hl_status hl_writer_prepare(const hl_writer *writer, const hl_batch *rows, const hl_reject_handler *handler,
                                        hl_row_keys *keys, hl_error *err);

/* What a source knows of a row that the row's columns do not say. */
typedef enum hl_row_effect {
    HL_EFFECT_AS_FLAGGED, /* Nothing. */
    HL_EFFECT_DELETE,     /* As if `_hoodie_is_deleted` were set; the table need not have that column. */
    /* Deletes the key from every partition, so the row needs only its key. It obeys ordering if it has a value. */
    HL_EFFECT_DELETE_EVERYWHERE,
} hl_row_effect;

/* As hl_writer_prepare, with an hl_row_effect for each row. */
HL_MUST_USE hl_status hl_writer_prepare_changes(const hl_writer *writer, const hl_batch *rows, const uint8_t *effects,
                                                const hl_reject_handler *handler, hl_row_keys *keys, hl_error *err);

/* For rows that were read from the table, and so are found by their stored keys and partition paths. */
HL_MUST_USE hl_status hl_writer_prepare_located(const hl_writer *writer, const hl_batch *rows,
                                                const hl_column *record_keys, const hl_column *partition_paths,
                                                hl_row_keys *keys, hl_error *err);

/* Adds prepared rows to the next commit; of rows with one key and ordering value, the one added last wins. Borrows
 * both. Past its share of memory it spills, so a commit may be of any size. A row can still be rejected here, for a
 * partition that does not go with those that the table has. */
HL_MUST_USE hl_status hl_writer_add(hl_writer *writer, const hl_batch *rows, hl_row_keys *keys,
                                    const hl_reject_handler *handler, hl_error *err);

/* Whether more rows would spill. A stream with no fixed batch size commits then, which is cheaper. */
bool hl_writer_is_full(const hl_writer *writer);

typedef struct hl_commit_summary {
    hl_time instant;
    size_t applied; /* Rows that were added and not known to be stale, deletes included. */
    size_t stale;   /* Rows dropped for their ordering value, and deletes of unknown keys. */
    size_t files;
    uint64_t bytes;
    int64_t files_us; /* Spent on making the data files. */
} hl_commit_summary;

/* Publishes the pending rows, if any, together with `extra`, which may be NULL, in one commit. After
 * HL_OUTCOME_UNKNOWN, reopen and resume from whatever the table holds. */
HL_MUST_USE hl_status hl_writer_commit(hl_writer *writer, const hl_properties *extra, hl_commit_summary *out,
                                       hl_error *err);

/* The same in two steps. Sealing writes the files, which then become durable by themselves; until the commit is
 * completed, it keeps its turn, and the only other call that may change the writer is hl_writer_add. */
HL_MUST_USE hl_status hl_writer_seal(hl_writer *writer, const hl_properties *extra, hl_error *err);
HL_MUST_USE hl_status hl_writer_complete(hl_writer *writer, hl_commit_summary *out, hl_error *err);

/* Whether no file of the sealed commit is still on its way. */
bool hl_writer_can_complete_at_once(hl_writer *writer);

/* Drops uncommitted rows and releases the locks. Accepts NULL. */
void hl_writer_free(hl_writer *writer);

#endif
