#ifndef HL_READ_FILE_SOURCES_H
#define HL_READ_FILE_SOURCES_H

/* The sources that a table's files hold. The caller owns each. */

#include "columns/path.h"
#include "columns/predicate.h"
#include "format/log.h"
#include "format/parquet.h"
#include "read/source.h"

typedef struct hl_log_file {
    char *path;
    uint64_t size;
} hl_log_file;

/* A log file that is open only while one of its blocks is being read, so that a slice with thousands of logs needs no
 * more descriptors than one with a few. The blocks of a slice share one. */
typedef struct hl_open_log {
    hl_storage *storage;
    const hl_log_file *file; /* Of `input`; borrowed. */
    hl_input *input;
} hl_open_log;

/* Makes `input` that of `file`, which it borrows. */
HL_MUST_USE hl_status hl_open_log_switch(hl_open_log *log, const hl_log_file *file, hl_error *err);

/* Takes `input`, even on failure. */
HL_MUST_USE hl_status hl_parquet_source_open(hl_input *input, hl_record_source **out, hl_error *err);

/* Borrowed. */
const hl_parquet_reader *hl_parquet_source_reader(const hl_record_source *source);

/* From now on, leaves out row groups that cannot meet the predicates, which it borrows, or that belong to another of
 * `part_count` parts. */
void hl_parquet_source_narrow(hl_record_source *source, const hl_predicate *predicates, size_t count, size_t part,
                              size_t part_count);

/* An Avro, HFile or Parquet block of `file`. Borrows all its arguments. */
HL_MUST_USE hl_status hl_block_source_open(hl_open_log *log, const hl_log_file *file, const hl_log_block *block,
                                           hl_record_source **out, hl_error *err);

/* A delete block. `ordering` are the table's ordering fields; an entry with values of their class is of `valued_kind`.
 */
HL_MUST_USE hl_status hl_delete_source_open(hl_input *file, const hl_log_block *block, const hl_field_paths *ordering,
                                            hl_record_kind valued_kind, hl_record_source **out, hl_error *err);

#endif
