#ifndef HL_BASE_RUNTIME_H
#define HL_BASE_RUNTIME_H

/* What one run may use: threads, memory and the clock. */

#include "base/clock.h"
#include "base/pool.h"
#include "hoodlet/options.h"

/* Every thread needs room for a row group and a merge of its own. */
#define HL_MEMORY_PER_THREAD ((size_t)32 << 20)

/* What DuckDB's code takes once a transform has loaded it. */
#define HL_DUCKDB_BYTES ((size_t)32 << 20)

typedef struct hl_runtime {
    hl_pool *pool;
    size_t threads;
    size_t memory_bytes;
    hl_clock *clock;
} hl_runtime;

/* The parts of `--memory`. Each is a total over all threads. */
typedef enum hl_share {
    HL_SHARE_SOURCE,    /* Messages that are fetched or being decoded. */
    HL_SHARE_PENDING,   /* Rows waiting for their commit. */
    HL_SHARE_DIRECTORY, /* The key directory. */
    HL_SHARE_FILES,     /* Row groups being read or written. */
    HL_SHARE_MERGE,     /* Keys of the logs being merged. */
    HL_SHARE_SQL,       /* DuckDB, in a query; it replaces the first three, which a query does not need. */
    HL_SHARE_TRANSFERS, /* Bytes on their way to or from remote storage. */
} hl_share;

/* From the options `threads` and `memory`. */
void hl_runtime_init(hl_runtime *runtime, const hl_options *options);

/* The same, but with threads of `shared`, which it borrows, unless that is NULL. */
void hl_runtime_init_within(hl_runtime *runtime, const hl_options *options, hl_pool *shared);

/* The same without a pool, for working out shares. It needs no freeing. */
hl_runtime hl_runtime_limits(const hl_options *options);
size_t hl_runtime_share(const hl_runtime *runtime, hl_share share);
void hl_runtime_free(hl_runtime *runtime);

#endif
