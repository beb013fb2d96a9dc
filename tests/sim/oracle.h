#ifndef HL_SIM_ORACLE_H
#define HL_SIM_ORACLE_H

/* What the table must hold. It follows only which completed files are on the disk: a stream's commit stands for the
 * messages up to its offsets, a batch writer's for its changes, and a service's for nothing. */

#include "model.h"
#include "table/timeline.h"

#define SIM_TABLE "/table"
#define SIM_LETTERS "/letters"

enum {
    SIM_MOST_COMMITS = 256,
    SIM_MOST_MESSAGES = 256, /* Of a lane. */
};

typedef struct sim_state {
    sim_rows rows;
    size_t offsets[SIM_STREAM_LANES];
} sim_state;

typedef struct sim_commit {
    hl_time time;
    size_t state; /* After it; 0 for a service's. */
    bool is_archived;
    bool is_saved;
} sim_commit;

/* Plain data, so that a copy can take it back. */
typedef struct sim_oracle {
    sim_commit commits[SIM_MOST_COMMITS]; /* By time. */
    size_t commit_count;
    size_t state_count; /* After the empty one. The last is the present. */
    size_t undone_count;
    bool is_erasing;                                      /* `--mode overwrite` has begun, and not ended. */
    uint8_t letters[SIM_STREAM_LANES][SIM_MOST_MESSAGES]; /* How many commits have passed each bad message. */
} sim_oracle;

extern sim_oracle oracle;

/* The states that the table has been in, in their order. Borrowed until the next change. */
const sim_state *sim_oracle_state(size_t index);

static inline const sim_state *sim_oracle_present(void)
{
    return sim_oracle_state(oracle.state_count);
}

/* The state as of the commit at this position. */
const sim_state *sim_oracle_as_of(size_t commit);

/* The disk calls these two. */
void sim_oracle_see_file(const char *path, hl_view content);
void sim_oracle_see_removal(const char *path);

#endif
