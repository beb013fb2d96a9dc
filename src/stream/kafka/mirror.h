#ifndef HL_STREAM_KAFKA_MIRROR_H
#define HL_STREAM_KAFKA_MIRROR_H

/* Shows the committed offsets in a consumer group, for lag monitors. They are never read back, so it holds nothing up
 * and a failure is only a warning. */

#include "stream/kafka/client.h"
#include "stream/kafka/partition.h"

typedef struct hl_mirror hl_mirror;

/* Borrows `client`; copies `group`. */
hl_mirror *hl_mirror_new(hl_kafka_client *client, const char *group);

/* Shows each partition's `saved` offset, soon. */
void hl_mirror_show(hl_mirror *mirror, const hl_kafka_partitions *partitions);

/* Call it now and then: it sends what had to wait, and tries again after a failure. */
void hl_mirror_step(hl_mirror *mirror);

/* Gives the last offsets a few seconds to arrive. Accepts NULL. */
void hl_mirror_free(hl_mirror *mirror);

#endif
