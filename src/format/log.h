#ifndef HL_FORMAT_LOG_H
#define HL_FORMAT_LOG_H

/* Hudi's log files: blocks back to back. Errors name the file and the byte. */

#include "columns/scalar.h"
#include "storage/storage.h"

/* The numbers of these two are Java's. */
typedef enum hl_block_type {
    HL_BLOCK_COMMAND = 0,
    HL_BLOCK_DELETE = 1,
    HL_BLOCK_CORRUPT = 2, /* Never stored: stands for bytes that are no whole block. */
    HL_BLOCK_AVRO = 3,
    HL_BLOCK_HFILE = 4,
    HL_BLOCK_PARQUET = 5,
    HL_BLOCK_CDC = 6,
} hl_block_type;

typedef enum hl_block_header {
    HL_HEADER_INSTANT = 0,
    HL_HEADER_TARGET_INSTANT = 1,
    HL_HEADER_SCHEMA = 2,
    HL_HEADER_COMMAND_TYPE = 3,
    HL_HEADER_COMPACTED_INSTANTS = 4,
    HL_HEADER_IS_PARTIAL = 7,
    HL_HEADER_COUNT = 9,
} hl_block_header;

typedef struct hl_log_block {
    hl_block_type type;
    char *headers[HL_HEADER_COUNT]; /* NULL where absent. A corrupt block has those that could still be read. */
    uint64_t offset;                /* Of the whole block in its file. */
    uint64_t size;
    uint64_t content_offset; /* In the file too. */
    uint64_t content_size;
} hl_log_block;

typedef HL_VEC(hl_log_block) hl_log_blocks;

/* Appends the blocks of a file, reading no content. Like Java, it goes on at the next magic after a corrupt one. */
HL_MUST_USE hl_status hl_log_list_blocks(hl_input *file, hl_log_blocks *out, hl_error *err);
void hl_log_blocks_free(hl_log_blocks *blocks);

/* The bare Avro records of an Avro or HFile block, read a window at a time. Used by one thread at a time. */
typedef struct hl_log_records hl_log_records;

typedef struct hl_record_run {
    const hl_view *records; /* Borrowed until the next call. */
    const hl_view *keys;    /* Of an HFile block, whose records may leave their `key` field blank; else NULL. */
    size_t count;           /* At most HL_BATCH_ROWS; 0 at the end. */
} hl_record_run;

/* Borrows `file`. */
HL_MUST_USE hl_status hl_log_records_open(hl_input *file, const hl_log_block *block, hl_log_records **out,
                                          hl_error *err);
size_t hl_log_records_total(const hl_log_records *records);
HL_MUST_USE hl_status hl_log_records_next(hl_log_records *records, hl_record_run *out, hl_error *err);

/* Accepts NULL. */
void hl_log_records_free(hl_log_records *records);

typedef struct hl_delete_entry {
    hl_view key;
    /* Where the entry's ordering values lie in `values`. None means "no ordering value", which Java stores as int 0. */
    size_t first_value;
    size_t value_count;
} hl_delete_entry;

/* A delete block. Its views borrow from `bytes`. */
typedef struct hl_deletes {
    HL_VEC(hl_delete_entry) entries;
    HL_VEC(hl_scalar) values;
    hl_buf bytes;
} hl_deletes;

/* Every encoding: Avro, and both of Kryo's. `out` is zeroed. */
HL_MUST_USE hl_status hl_log_read_deletes(hl_input *file, const hl_log_block *block, hl_deletes *out, hl_error *err);
void hl_deletes_free(hl_deletes *deletes);

/* These append one whole block to `out`. `schema_json` is hl_avro_schema_print of the rows' schema. */

/* `rows` are as for hl_avro_encode. */
void hl_log_append_rows(const char *instant, const char *schema_json, const hl_field *schema, const hl_batch *rows,
                        hl_buf *out);

/* Of `count` bare records that belong to no instant, each after its big-endian 32-bit length. */
void hl_log_append_records(const char *schema_json, hl_view records, size_t count, hl_buf *out);

/* `hfile` is a whole one, from hl_hfile_writer. */
void hl_log_append_hfile(const char *instant, const char *schema_json, hl_view hfile, hl_buf *out);

typedef struct hl_delete_batch {
    const char *partition;
    const hl_column *keys;
    /* One column for each ordering field, as long as `keys`. A row with a null has no value; if it is NULL, none has.
     */
    const hl_batch *ordering;
    const hl_field *ordering_schema;
    bool as_kryo; /* For table version 5, and then without ordering values. */
} hl_delete_batch;

/* Whether delete entries can carry values of these fields so that Java Hudi 1.x compares them with stored rows. Even
 * then, an int that is 0 reads as no value, and so deletes whatever is stored. */
bool hl_log_deletes_can_order(const hl_field *ordering_schema);

void hl_log_append_deletes(const char *instant, const char *schema_json, const hl_delete_batch *deletes, hl_buf *out);
void hl_log_append_rollback(const char *instant, const char *target_instant, hl_buf *out);

#endif
