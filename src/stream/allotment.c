#include "stream/allotment.h"

#include "base/runtime.h"

/* The program's code, which a lone pipeline pays for out of what its shares leave. */
#define PROCESS_BYTES (48 * HL_MIB)
/* The threads and buffers of a pipeline's Kafka clients. */
#define CLIENT_BYTES (2 * HL_MIB)
#define LEAST_BYTES (4 * HL_MIB)
/* DuckDB gets an eighth, and can do little with less. */
#define LEAST_BYTES_WITH_SQL (64 * HL_MIB)

static bool has_sql(const hl_options *options)
{
    return hl_options_get(options, "sql") != NULL;
}

static size_t least_bytes(const hl_options *options)
{
    if (hl_options_get(options, "memory"))
        return hl_runtime_limits(options).memory_bytes;
    return has_sql(options) ? LEAST_BYTES_WITH_SQL : LEAST_BYTES;
}

static void set_number(hl_options *options, const char *name, size_t number)
{
    char *text = hl_format("%zu", number);
    hl_properties_set(&options->values, name, text);
    hl_properties_set(&options->spellings, name, name);
    free(text);
}

static void give(hl_options *options, size_t bytes, size_t pool_threads)
{
    set_number(options, "memory", bytes + (has_sql(options) ? HL_DUCKDB_BYTES : 0));
    size_t threads = hl_options_get(options, "threads") ? (size_t)hl_options_number(options, "threads")
                                                        : HL_MAX(bytes / HL_MEMORY_PER_THREAD, 1);
    set_number(options, "threads", HL_MIN(threads, pool_threads));
}

hl_status hl_allot(const hl_options *whole, hl_options *const *pipelines, size_t count, hl_error *err)
{
    size_t needed = PROCESS_BYTES;
    size_t sharers = 0;
    bool loads_duckdb = false;
    for (size_t i = 0; i < count; i++) {
        needed += CLIENT_BYTES + least_bytes(pipelines[i]);
        sharers += !hl_options_get(pipelines[i], "memory");
        loads_duckdb |= has_sql(pipelines[i]);
    }
    needed += loads_duckdb ? HL_DUCKDB_BYTES : 0;
    size_t total = (size_t)hl_options_number(whole, "memory");
    if (needed > total)
        return hl_fail(err, HL_BAD_OPTION, "these %zu pipelines need --memory %zuMiB or more%s, and it is %zuMiB",
                       count, (needed + HL_MIB - 1) / HL_MIB,
                       sharers < count ? ", with the memory that they set aside" : "", total / HL_MIB);
    size_t threads = hl_runtime_limits(whole).threads;
    for (size_t i = 0; i < count; i++) {
        size_t extra = hl_options_get(pipelines[i], "memory") ? 0 : (total - needed) / HL_MAX(sharers, 1);
        give(pipelines[i], least_bytes(pipelines[i]) + extra, threads);
    }
    return HL_OK;
}
