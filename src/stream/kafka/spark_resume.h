#ifndef HL_STREAM_KAFKA_SPARK_RESUME_H
#define HL_STREAM_KAFKA_SPARK_RESUME_H

/* Going on where a Spark Structured Streaming job stopped. Its folder has the offsets of each batch, but only the table
 * knows whether the last batch was written. */

#include "stream/checkpoint.h"
#include "stream/kafka/subscription.h"

/* Lays the job's offsets over those of `checkpoint` and sets *is_resumed, if the options name a folder and the table's
 * own offsets are not the later word. HL_BAD_OPTION if a folder is needed and not given, or does not fit the table or
 * the topics. `table` is NULL if there is none. */
HL_MUST_USE hl_status hl_spark_resume(const hl_options *options, const hl_subscription *subscription, hl_table *table,
                                      const hl_timeline *timeline, hl_checkpoint *checkpoint, bool *is_resumed,
                                      hl_error *err);

#endif
