#ifndef HL_STREAM_SPLIT_PLAN_H
#define HL_STREAM_SPLIT_PLAN_H

/* What a driver and its parts tell each other. */

#include "base/random.h"
#include "hoodlet/split.h"
#include "write/staged.h"
#include "write/state.h"

typedef struct hl_split_plan {
    char id[HL_UUID_LENGTH + 1]; /* Instants may repeat: a compaction's does when it is taken up again. */
    hl_time time;
    hl_split_input input;
    size_t parts;
    bool has_messages;
} hl_split_plan;

/* Adds what a part needs to write as `writer` would. The caller owns *out. */
HL_MUST_USE hl_status hl_split_plan_print(const hl_split_plan *plan, const hl_writer *writer, char **out,
                                          hl_error *err);

/* A zeroed one is safe to close. It must not be moved. */
typedef struct hl_split_part {
    hl_split_plan plan;
    hl_runtime runtime;
    hl_storage *storage;
    hl_writer *writer;
} hl_split_part;

/* Close `out` on failure too. */
HL_MUST_USE hl_status hl_split_part_open(const char *plan, hl_split_part *out, hl_error *err);
void hl_split_part_close(hl_split_part *part);

/* The caller owns the result. */
char *hl_receipt_print(const hl_split_part *part, const hl_stage *stage, size_t records, size_t nulled);

/* The sum of one step's receipts. A zeroed one is empty. */
typedef struct hl_receipts {
    json_t *by_part; /* Owns the strings below. */
    hl_staged_files files;
    HL_VEC(const char *) partitions; /* Those that rows named, with or without a file. */
    size_t records;
    size_t nulled;
    size_t applied;
    size_t stale;
    size_t dropped_deletes;
} hl_receipts;

/* Passes over a second one of the same part. */
HL_MUST_USE hl_status hl_receipts_add(hl_receipts *receipts, const hl_split_plan *plan, const char *text,
                                      hl_error *err);
void hl_receipts_free(hl_receipts *receipts);

#endif
