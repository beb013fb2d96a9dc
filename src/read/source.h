#ifndef HL_READ_SOURCE_H
#define HL_READ_SOURCE_H

/* A run of records that a merge can go over more than once: a base file, a log block, or a writer's rows. */

#include "base/key_hash.h"
#include "columns/column.h"

typedef enum hl_record_kind {
    HL_RECORD_ROW,
    HL_RECORD_REPLACEMENT,   /* A row that the writer has settled: all that came before it is void. */
    HL_RECORD_DELETE,        /* Obeys ordering. */
    HL_RECORD_WEAK_DELETE,   /* Can lose to an earlier log record, and to nothing else. */
    HL_RECORD_FORCED_DELETE, /* Has no ordering value. */
} hl_record_kind;

static inline bool hl_record_is_delete(hl_record_kind kind)
{
    return kind >= HL_RECORD_DELETE;
}

/* What settling needs of consecutive records. Borrowed until the source's next call. */
typedef struct hl_key_run {
    size_t count; /* 0 at the end. */
    const hl_key_hash *hashes;
    const hl_column *ordering; /* See ordering.h. */
    const uint8_t *kinds;      /* Of hl_record_kind. */
} hl_key_run;

/* Settling leaves one byte of these for each record. */
enum {
    HL_MARK_KEEP = 1,    /* Its row is wanted. */
    HL_MARK_DELETES = 2, /* It is a delete, and the last word on its key. */
    HL_MARK_WON = 4,     /* It won against what came before it. */
    HL_MARK_VOIDS = 8,   /* Nothing that came before it may show through. */
};

/* Used by one thread at a time. */
typedef struct hl_record_source {
    size_t count;
    bool is_unkeyed;         /* Plain inserts: every row is kept, and replaces nothing. */
    const hl_field *partial; /* If set, the only columns that its records speak of. */
    /* Starts over, for the rows whose mark has HL_MARK_KEEP, or all if `marks` is NULL. Borrows both until the next
     * start. NULL in a source of deletes alone. */
    hl_status (*start)(struct hl_record_source *self, const hl_field *wanted, const uint8_t *marks, hl_error *err);
    /* Replaces *out, freeing what it held; no rows at the end. */
    hl_status (*next)(struct hl_record_source *self, hl_batch *out, hl_error *err);
    /* The keys from record `first` on, where the last run ended or at 0. NULL if they must be taken from the rows. */
    hl_status (*keys)(struct hl_record_source *self, size_t first, hl_key_run *out, hl_error *err);
    void (*destroy)(struct hl_record_source *self);
} hl_record_source;

typedef HL_VEC(uint32_t) hl_row_numbers;

/* Replaces the content of `out` by the positions, among `count` marks, of those with `wanted` set. */
static inline void hl_marks_select(const uint8_t *marks, size_t count, uint8_t wanted, hl_row_numbers *out)
{
    hl_vec_reserve(out, count + 1);
    out->count = 0;
    for (size_t i = 0; i < count; i++) {
        out->items[out->count] = (uint32_t)i;
        out->count += (marks[i] & wanted) != 0;
    }
}

static inline bool hl_marks_keep_any(const uint8_t *marks, size_t count)
{
    uint8_t all = 0;
    for (size_t i = 0; i < count; i++)
        all |= marks[i];
    return all & HL_MARK_KEEP;
}

#endif
