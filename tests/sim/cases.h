#ifndef HL_SIM_CASES_H
#define HL_SIM_CASES_H

/* The two ways of using the simulation. Both return how many faults were met. */

#include "model.h"
#include "process.h"

/* Empties the world, for a table with these settings beside the usual ones. */
void sim_reset(uint64_t seed, size_t retained_commits, const char *settings);

/* Drops their messages and dead letters. */
void sim_reset_topics(void);

/* Adds messages to a topic. */
void sim_produce(sim_generator *generator, size_t topic, const char *operation, size_t count);

/* A table of random settings, and rounds of processes that run side by side and meet random faults. */
size_t sim_run_history(uint64_t seed);

/* A script of every operation, in which each step meets each `stride`th fault of this way in turn. */
size_t sim_sweep(const char *settings, sim_way way, size_t stride);

#endif
