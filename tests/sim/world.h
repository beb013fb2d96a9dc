#ifndef HL_SIM_WORLD_H
#define HL_SIM_WORLD_H

/* The simulation runs the product's own code, threads and all, through its public functions. The linker puts the parts
 * of this folder in place of storage, Kafka, the clock, UUIDs and the thread library. One thread runs at a time and one
 * generator makes every choice, so a seed stands for a whole run. */

#include "base/buf.h"
#include "base/random.h"

/* Faults that are put in on purpose, to show that the checks can fail. */
typedef enum sim_plant {
    SIM_PLANT_NONE,
    SIM_PLANT_SKIPPED_SYNC,
    SIM_PLANT_EARLY_OFFSETS,
    SIM_PLANT_EAGER_CLEANER,
} sim_plant;

typedef struct sim_world {
    hl_random random;
    int64_t now_us;  /* Never goes back. */
    int64_t skew_ms; /* Of the wall clock. */
    uint64_t digest; /* Of all that was traced, by which two runs compare. */
    sim_plant plant;
    bool is_traced;
    char title[200]; /* How to run this case again. */
} sim_world;

extern sim_world sim;

static inline size_t sim_below(size_t limit)
{
    return hl_random_below(&sim.random, limit);
}

static inline bool sim_one_in(size_t count)
{
    return sim_below(count) == 0;
}

int64_t sim_wall_ms(void);

/* Printed if SIM_TRACE is set. */
void sim_trace(const char *format, ...) HL_PRINTF(1, 2);

/* Ends the program with status 1. */
__attribute__((noreturn)) void sim_fail(const char *format, ...) HL_PRINTF(1, 2);

#endif
