#ifndef HL_SIM_ACTORS_H
#define HL_SIM_ACTORS_H

/* Processes that each make one call of the public interface, and what that call may answer. */

#include "hoodlet/hoodlet.h"
#include "oracle.h"
#include "process.h"

typedef enum sim_task {
    SIM_INGEST,
    SIM_WRITE,
    SIM_UPKEEP,
    SIM_SAVEPOINT,
    SIM_DELETE_SAVEPOINT,
    SIM_ROLLBACK,
    SIM_RESTORE,
    SIM_READ,
    SIM_VERIFY,
} sim_task;

enum {
    SIM_MOST_CHANGES = 8
};

/* Plain data, so that a copy is the same call made again. */
typedef struct sim_actor {
    sim_process process;
    sim_task task;
    const char *settings;  /* Options beside the table's, as `name=value` with semicolons between; may be NULL. */
    const char *operation; /* Of a stream or a write. */
    size_t topic;
    bool stops_early; /* After its first commit, as on a signal. */
    bool overwrites;
    sim_change changes[SIM_MOST_CHANGES];
    size_t change_count;
    hl_upkeep_service service;
    hl_time instant;           /* The one that it names, if any. */
    const sim_state *expected; /* Of a read as of that instant. */

    bool has_committed;
    hl_status status;
    hl_error err;
    int input; /* The file of a write. */
} sim_actor;

/* The options of every process, spelt as an actor's own are. */
extern hl_buf sim_table_settings;

/* How many of the newest commits stay readable. */
extern size_t sim_retained_commits;

sim_actor sim_write_of(sim_generator *generator, size_t lane, const char *operation, size_t count);

/* Runs them side by side to their ends. It fails if one does without a reason. */
void sim_run(sim_actor *actors, size_t count);

/* Runs a copy, which must succeed. */
void sim_must(sim_actor actor);

#endif
