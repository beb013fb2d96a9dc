#ifndef HL_SIM_MODEL_H
#define HL_SIM_MODEL_H

/* Changes, drawn by chance, and the rows that they must give, worked out with none of the product's code. */

#include "world.h"

enum {
    SIM_MOST_KEYS = 512,
    SIM_PARTITIONS = 3,
    SIM_TOPICS = 2,
    SIM_LANES_OF_TOPIC = 2, /* Kafka's partitions. */
    SIM_STREAM_LANES = SIM_TOPICS * SIM_LANES_OF_TOPIC,
    SIM_LANES = SIM_STREAM_LANES + 2, /* Within a lane, changes keep their order. The last two are batch writers'. */
};

typedef struct sim_row {
    int32_t ts; /* 0 where there is no row. */
    int32_t value;
    int32_t partition;
} sim_row;

typedef struct sim_rows {
    sim_row by_key[SIM_MOST_KEYS];
} sim_rows;

typedef struct sim_change {
    int key;
    sim_row row;
    bool deletes;
    bool is_bad; /* Not JSON, so a dead letter. */
    char json[128];
} sim_change;

typedef HL_VEC(sim_change) sim_changes;

typedef struct sim_generator {
    bool moves_keys; /* Between partitions, as a global index allows. */
    bool evolves;
    int32_t now;
    int fresh_keys;
    int32_t live_ts[SIM_MOST_KEYS]; /* Of a key's last change, or 0 after a delete. */
} sim_generator;

/* Inserts have keys that nothing else has. */
sim_change sim_draw_change(sim_generator *self, size_t lane, const char *operation);

sim_change sim_bad_message(void);

/* As one commit of this operation does. */
void sim_rows_apply(sim_rows *rows, const char *operation, const sim_change *changes, size_t count);

#endif
