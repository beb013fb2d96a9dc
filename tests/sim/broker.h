#ifndef HL_SIM_BROKER_H
#define HL_SIM_BROKER_H

/* Kafka, as the product's source interface. The offsets are stored and found by the product's own code. */

#include "model.h"

extern const char *const sim_topic_names[SIM_TOPICS];

/* The messages of each partition of each topic. */
extern sim_changes sim_messages[SIM_STREAM_LANES];

#endif
