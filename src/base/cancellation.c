#include "base/cancellation.h"

#include <stdatomic.h>
#include <stdbool.h>

#include "base/memory.h"

struct hl_cancellation {
    atomic_size_t users;
    atomic_bool is_requested;
};

hl_cancellation *hl_cancellation_new(void)
{
    return hl_cancellation_share(hl_new(hl_cancellation));
}

hl_cancellation *hl_cancellation_share(hl_cancellation *cancellation)
{
    cancellation->users++;
    return cancellation;
}

void hl_cancellation_release(hl_cancellation *cancellation)
{
    if (cancellation && --cancellation->users == 0)
        free(cancellation);
}

void hl_cancellation_request(hl_cancellation *cancellation)
{
    cancellation->is_requested = true;
}

hl_status hl_cancellation_check(const hl_cancellation *cancellation, hl_error *err)
{
    return cancellation && cancellation->is_requested ? hl_fail(err, HL_CANCELLED, "cancelled") : HL_OK;
}
