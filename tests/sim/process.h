#ifndef HL_SIM_PROCESS_H
#define HL_SIM_PROCESS_H

/* A simulated process: the threads that one public call starts, and the fault that is to meet them. */

#include "world.h"

typedef enum sim_way {
    SIM_NO_FAULT,
    SIM_ERROR,      /* The call does nothing, and fails. */
    SIM_LOST_REPLY, /* It is carried out, and fails. */
    SIM_FULL_DISK,  /* It fails half done, and so does every later call of the process that needs room. */
    SIM_CRASH,      /* The process dies with the call half done. */
    SIM_POWER_CUT,  /* All do, and what was not synced is left to chance. */
    SIM_NO_MEMORY,  /* An allocation fails. */
    SIM_WAY_COUNT,
} sim_way;

extern const char *const sim_way_names[SIM_WAY_COUNT];

typedef struct sim_fault {
    sim_way way;
    size_t at; /* From 1: which call for an error, which allocation, or else which of the calls that change storage. */
} sim_fault;

typedef struct sim_counts {
    size_t calls;
    size_t changes;
    size_t allocations;
} sim_counts;

typedef struct sim_process {
    const char *name;
    sim_fault fault;
    size_t stalls_one_in; /* Of its storage calls; 0 for none. */
    sim_counts counts;
    bool has_met_fault;
    /* It has no locks, and can reach neither storage nor Kafka. Its code still runs to its end, so the sanitizers see
     * every way out. */
    bool is_dead;
} sim_process;

/* The count that `at` refers to. */
size_t sim_counts_of_way(const sim_counts *counts, sim_way way);

#endif
