#include "stream/kafka/fetcher.h"

bool hl_fetcher_receive(hl_fetcher *fetcher, int timeout_ms)
{
    return fetcher->direct ? hl_direct_fetch_receive(fetcher->direct, timeout_ms)
                           : hl_library_fetch_receive(fetcher->library, timeout_ms);
}

void hl_fetcher_set_fetching(hl_fetcher *fetcher, hl_lane *lane, bool is_fetching)
{
    if (lane->is_over || lane->is_fetching == is_fetching)
        return;
    if (fetcher->library)
        hl_library_fetch_set_fetching(fetcher->library, lane, is_fetching);
    else
        lane->is_fetching = is_fetching;
}

void hl_fetcher_free(hl_fetcher *fetcher)
{
    hl_direct_fetch_free(fetcher->direct);
    hl_library_fetch_free(fetcher->library);
    hl_lanes_free(&fetcher->lanes);
    *fetcher = (hl_fetcher){0};
}
