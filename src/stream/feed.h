#ifndef HL_STREAM_FEED_H
#define HL_STREAM_FEED_H

/* Sends a source's messages through a pipeline, a round at a time: prepared on all threads, and delivered in order. */

#include "stream/pipeline.h"
#include "stream/source.h"

typedef struct hl_feed hl_feed;

/* Borrows all three. */
hl_feed *hl_feed_new(hl_source *source, hl_pipeline *pipeline, const hl_runtime *runtime);

/* If not, the schema must be settled, or settled again, before the next value can become a row. */
bool hl_feed_has_schema(const hl_feed *feed);

/* Gives the pipeline the schema that the options, the table and these lent messages call for. No rows may be pending.
 * Does nothing while it would have to infer from no values at all, or from none but dead letters. */
HL_MUST_USE hl_status hl_feed_settle_schema(hl_feed *feed, hl_messages samples, hl_error *err);

/* Adds the first `*consumed` of the messages that the source has lent. Without dead letters, a bad one is
 * HL_BAD_INPUT, with its place. */
HL_MUST_USE hl_status hl_feed_add(hl_feed *feed, hl_messages messages, size_t *consumed, hl_error *err);

/* Accepts NULL. */
void hl_feed_free(hl_feed *feed);

#endif
