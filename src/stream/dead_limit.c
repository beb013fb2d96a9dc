#include "stream/dead_limit.h"

#include <inttypes.h>

enum {
    FEWEST_AT_A_COMMIT = 100,
    FEWEST_WITHIN_A_BATCH = 10000,
    WINDOW_MESSAGES = 1000,
};

hl_status hl_dead_limit_check(hl_dead_limit *limit, bool is_batch_over, hl_error *err)
{
    uint64_t fewest = is_batch_over ? FEWEST_AT_A_COMMIT : FEWEST_WITHIN_A_BATCH;
    if (limit->dead >= fewest && (double)limit->dead > limit->max_share * (double)limit->messages)
        return hl_fail(err, HL_BAD_INPUT,
                       "%" PRIu64 " of the last %" PRIu64 " messages are bad, which is more than --max-dead-share %g; "
                       "is the schema or the format wrong? One of them: %s",
                       limit->dead, limit->messages, limit->max_share, limit->latest.message);
    if (is_batch_over && limit->messages >= WINDOW_MESSAGES)
        limit->messages = limit->dead = 0;
    return HL_OK;
}
