#ifndef HL_STREAM_FEED_H
#define HL_STREAM_FEED_H

/* Turns messages into rows of a writer's next commit: decoded and keyed on all threads, then added in order. */

#include "stream/source.h"
#include "write/writer.h"

typedef struct hl_feed hl_feed;

/* Borrows all three. */
hl_feed *hl_feed_new(const hl_source *source, hl_writer *writer, const hl_runtime *runtime);

/* Whether messages can be added. If not, the schema must first be settled, or settled again. */
bool hl_feed_has_schema(const hl_feed *feed);

/* Gives the writer the schema that the options, the table and these lent messages call for. No rows may be pending.
 * Does nothing while it would have to infer from no values at all. */
HL_MUST_USE hl_status hl_feed_settle_schema(hl_feed *feed, hl_messages samples, hl_error *err);

typedef struct hl_feed_result {
    size_t consumed; /* The rest need another schema. */
    size_t tombstones;
    size_t nulled; /* Values that `--lenient` replaced. */
} hl_feed_result;

/* `messages` are those that the source has lent. A bad one is HL_BAD_INPUT, with its place. */
HL_MUST_USE hl_status hl_feed_add(hl_feed *feed, hl_messages messages, hl_feed_result *out, hl_error *err);

/* Accepts NULL. */
void hl_feed_free(hl_feed *feed);

#endif
