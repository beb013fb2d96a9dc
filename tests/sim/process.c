#include "process.h"

const char *const sim_way_names[SIM_WAY_COUNT] = {"none",  "error",     "lost-reply", "full-disk",
                                                  "crash", "power-cut", "no-memory"};

size_t sim_counts_of_way(const sim_counts *counts, sim_way way)
{
    if (way == SIM_NO_MEMORY)
        return counts->allocations;
    return way == SIM_ERROR ? counts->calls : counts->changes;
}
