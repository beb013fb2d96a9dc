#ifndef HL_READ_SLICE_SOURCES_H
#define HL_READ_SLICE_SOURCES_H

/* Which records of a file slice count, and in what order. */

#include "read/file_sources.h"
#include "read/key_lookup.h"
#include "read/key_reader.h"
#include "read/merge.h"

/* Limit on the records of one slice, so that a damaged count cannot decide an allocation. */
#define HL_MAX_SLICE_RECORDS ((size_t)1 << 31)

typedef struct hl_slice_log {
    hl_log_file file;
    hl_log_blocks blocks;
} hl_slice_log;

/* It must not move once it is open. A zeroed one is safe to free. */
typedef struct hl_slice_sources {
    hl_record_source *base;             /* May be NULL. */
    HL_VEC(hl_record_source *) changes; /* The log blocks that count, then the writer's rows. */
    size_t change_count;                /* Records in those. */
    hl_record_source *incoming;         /* The last of `changes`, or NULL. Borrowed. */
    uint64_t log_bytes;
    hl_key_reader keys;
    hl_key_lookup lookup;

    HL_VEC(hl_slice_log) logs;
    hl_open_log open_log;
} hl_slice_sources;

/* Says that the slice will soon be opened, so that remote storage can fetch its footer and logs side by side. */
void hl_slice_foresee(hl_storage *storage, const hl_file_slice *slice);

/* Borrows what `request` borrows. Free `out` on failure too. */
HL_MUST_USE hl_status hl_slice_sources_open(const hl_merge_request *request, hl_slice_sources *out, hl_error *err);
void hl_slice_sources_free(hl_slice_sources *sources);

#endif
