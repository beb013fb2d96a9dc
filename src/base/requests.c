#include "base/requests.h"

#include "base/memory.h"

enum {
    MOST_AT_ONCE = 16,
    TASKS_PER_THREAD = 2, /* Starting a thread costs about as much as a request to a local disk. */
};

hl_status hl_requests_run(size_t count, hl_task task, void *context, hl_error *err)
{
    hl_pool *pool = hl_pool_new(HL_MIN(1 + count / TASKS_PER_THREAD, MOST_AT_ONCE));
    hl_status status = hl_pool_run(pool, count, task, context, err);
    hl_pool_free(pool);
    return status;
}
