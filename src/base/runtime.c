#include "base/runtime.h"

#include <sched.h>

#include "base/options.h"

static size_t usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

hl_runtime hl_runtime_limits(const hl_options *options)
{
    size_t memory_bytes =
        (size_t)hl_options_number(options, "memory") - (hl_options_get(options, "sql") ? HL_DUCKDB_BYTES : 0);
    size_t threads = hl_options_get(options, "threads") ? (size_t)hl_options_number(options, "threads")
                                                        : HL_MIN(usable_cores(), memory_bytes / HL_MEMORY_PER_THREAD);
    return (hl_runtime){.threads = threads, .memory_bytes = memory_bytes, .clock = hl_system_clock()};
}

void hl_runtime_init(hl_runtime *runtime, const hl_options *options)
{
    hl_runtime_init_within(runtime, options, NULL);
}

void hl_runtime_init_within(hl_runtime *runtime, const hl_options *options, hl_pool *shared)
{
    *runtime = hl_runtime_limits(options);
    runtime->pool = shared ? hl_pool_new_part(shared, runtime->threads) : hl_pool_new(runtime->threads);
    hl_pool_obey(runtime->pool, options->cancellation);
}

size_t hl_runtime_share(const hl_runtime *runtime, hl_share share)
{
    /* In 32nds. What is left is for the program's own code and the allocator's slack. */
    static const size_t parts[] = {
        [HL_SHARE_SOURCE] = 3, [HL_SHARE_PENDING] = 6, [HL_SHARE_DIRECTORY] = 5, [HL_SHARE_FILES] = 4,
        [HL_SHARE_MERGE] = 3,  [HL_SHARE_SQL] = 14,    [HL_SHARE_TRANSFERS] = 3,
    };
    return runtime->memory_bytes / 32 * parts[share];
}

void hl_runtime_free(hl_runtime *runtime)
{
    hl_pool_free(runtime->pool);
    runtime->pool = NULL;
}
