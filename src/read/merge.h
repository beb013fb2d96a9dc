#ifndef HL_READ_MERGE_H
#define HL_READ_MERGE_H

/* The one merge that queries, writers and compaction share. It first settles, from keys and ordering values alone,
 * which records of a file slice survive, and then streams those, so a superseded record is never decoded. */

#include "columns/predicate.h"
#include "read/source.h"
#include "table/file_view.h"

/* What a slice says of one key, once its logs are applied. */
typedef struct hl_key_outcome {
    hl_key_hash hash;
    hl_record_kind kind; /* A row, a delete or a forced delete. */
    hl_view ordering;    /* Of a forced delete: the base row's, which a later log record would still meet. */
    bool is_in_base;
} hl_key_outcome;

/* Hears of every key of a slice; twice, if the base file holds it twice. */
typedef struct hl_key_visitor {
    hl_status (*visit)(void *context, const hl_key_outcome *outcome, hl_error *err);
    void *context;
} hl_key_visitor;

/* It borrows everything, for as long as the merge lives. */
typedef struct hl_merge_request {
    hl_table *table;
    const hl_timeline *timeline;
    const hl_time *as_of; /* Log blocks after this time are left out; may be NULL. */
    const hl_file_slice *slice;
    const hl_field *stored; /* The table's schema, with the meta columns. */
    /* Top-level columns of `stored`, in any order; with none, batches still have their length. */
    const hl_field *wanted;
    /* Hints for skipping row groups of the base file. They are applied after settling, so any column will do. One
     * that names a few keys leaves all others out. */
    const hl_predicate *predicates;
    size_t predicate_count;
    /* For a slice without logs: only the row groups of this one of `part_count` parts. 0 parts mean all. */
    size_t part;
    size_t part_count;
    size_t memory_bytes;        /* For the keys of the logs; with more keys than fit, settling takes several passes. */
    hl_record_source *incoming; /* A writer's rows, which come after the logs; may be NULL. */
    const hl_key_visitor *visitor; /* Called while settling; may be NULL. */
} hl_merge_request;

/* Used by one thread at a time. */
typedef struct hl_merge hl_merge;

/* Opens the slice's files and settles. */
HL_MUST_USE hl_status hl_merge_open(const hl_merge_request *request, hl_merge **out, hl_error *err);

/* At most this many rows will come; exactly so many if there are no predicates. */
size_t hl_merge_rows(const hl_merge *merge);

/* What the changes did to the rows of the base file; of the incoming ones alone, if there are any. */
typedef struct hl_merge_counts {
    size_t inserts;
    size_t updates;
    size_t deletes;
} hl_merge_counts;

hl_merge_counts hl_merge_count_changes(const hl_merge *merge);

/* One mark for each incoming record. Borrowed. */
const uint8_t *hl_merge_incoming_marks(const hl_merge *merge);

/* Replaces *out, freeing what it held, by the next rows, in no promised order; none at the end. The caller owns them,
 * though incoming rows come just as their source gives them. */
HL_MUST_USE hl_status hl_merge_next(hl_merge *merge, hl_batch *out, hl_error *err);

/* Accepts NULL. */
void hl_merge_free(hl_merge *merge);

/* Gives `visit` the keys of each delete block in the slice's logs, reading nothing else. */
HL_MUST_USE hl_status hl_merge_visit_deletes(const hl_merge_request *request,
                                             void (*visit)(void *context, const hl_key_run *deletes), void *context,
                                             hl_error *err);

/* Whether one of those deletes has no ordering value. */
HL_MUST_USE hl_status hl_merge_find_forced_deletes(const hl_merge_request *request, bool *out, hl_error *err);

#endif
