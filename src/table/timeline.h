#ifndef HL_TABLE_TIMELINE_H
#define HL_TABLE_TIMELINE_H

#include <jansson.h>

#include "base/clock.h"
#include "table/table.h"

/* An instant time. Times compare as strings, and not all are dates. A zeroed one means "none". */
typedef struct hl_time {
    char text[24];
} hl_time;

/* False unless `text` is digits that fit. */
bool hl_time_parse(hl_view text, hl_time *out);

/* As users type it: 14 or 17 digits, `2021-07-28 14:11:08.200`, the same without a fraction, or a bare date. */
HL_MUST_USE hl_status hl_time_parse_query(const char *text, hl_time *out, hl_error *err);

/* In the zone of the table's timeline. hl_time_to_ms gives 0 for a time that is no date. */
hl_time hl_time_from_ms(const hl_table *table, int64_t epoch_ms);
int64_t hl_time_to_ms(const hl_table *table, const hl_time *time);

static inline int hl_time_compare(const hl_time *a, const hl_time *b)
{
    return strcmp(a->text, b->text);
}

static inline bool hl_time_is_set(const hl_time *time)
{
    return time->text[0] != '\0';
}

/* What an instant was requested as, whatever its completed file is called. In layout 1, a clustering that has
 * completed is listed as the replace commit that its files name; its operation is CLUSTER. */
typedef enum hl_action {
    HL_ACTION_COMMIT,
    HL_ACTION_DELTACOMMIT,
    HL_ACTION_REPLACECOMMIT,
    HL_ACTION_COMPACTION,
    HL_ACTION_LOGCOMPACTION,
    HL_ACTION_CLUSTERING,
    HL_ACTION_CLEAN,
    HL_ACTION_ROLLBACK,
    HL_ACTION_RESTORE,
    HL_ACTION_SAVEPOINT,
    HL_ACTION_INDEXING,
} hl_action;

/* Whether its completed file holds commit metadata. */
static inline bool hl_action_writes_data(hl_action action)
{
    return action <= HL_ACTION_CLUSTERING;
}

typedef enum hl_state {
    HL_STATE_REQUESTED,
    HL_STATE_INFLIGHT,
    HL_STATE_COMPLETED,
} hl_state;

typedef struct hl_instant {
    hl_time time;
    hl_action action;
    hl_state state;            /* The highest that it has reached. */
    hl_time completed;         /* Where the layout stores none, the completed file's modification time. */
    bool is_completion_stored; /* Whether `completed` is part of the file's name. */
} hl_instant;

static inline bool hl_instant_is_completed_write(const hl_instant *instant)
{
    return instant->state == HL_STATE_COMPLETED && hl_action_writes_data(instant->action);
}

/* As its file in that state spells it, so a finished compaction is a `commit`. */
const char *hl_action_name(const hl_table *table, hl_action action, hl_state state);
const char *hl_state_name(hl_state state);

/* The active instants, by time. Plain data: free it with hl_vec_free. */
typedef HL_VEC(hl_instant) hl_timeline;

/* Replaces *out. */
HL_MUST_USE hl_status hl_timeline_load(hl_table *table, hl_timeline *out, hl_error *err);

/* The same without making sure that no archiver removed files during the listing: for the holder of the lock. */
HL_MUST_USE hl_status hl_timeline_list(hl_table *table, hl_timeline *out, hl_error *err);

/* Drops the oldest writes, if they have been archived since the listing. */
HL_MUST_USE hl_status hl_timeline_drop_archived(hl_table *table, hl_timeline *timeline, hl_error *err);
hl_timeline hl_timeline_copy(const hl_timeline *timeline);

/* The instant that writes data at this time, else any other of this time, else NULL. */
const hl_instant *hl_timeline_find(const hl_timeline *timeline, const hl_time *time);

/* The write with which the active timeline begins: earlier ones may be in the archive. NULL if there is none. */
const hl_instant *hl_timeline_first_write(const hl_timeline *timeline);

/* The oldest instant of this action that has not completed, or NULL. */
const hl_instant *hl_timeline_oldest_pending(const hl_timeline *timeline, hl_action action);

bool hl_timeline_is_savepointed(const hl_timeline *timeline, const hl_time *time);

/* Whether files and blocks that bear this time count: it is completed, or is older than the active timeline. */
bool hl_timeline_is_committed(const hl_timeline *timeline, const hl_time *time);

/* Adds the instant, or replaces the one of its time and action, so that a writer need not list again. */
void hl_timeline_put(hl_timeline *timeline, const hl_instant *instant);

/* The clock's time, or one millisecond past the newest time on the timeline if that is later. Warns if the timeline is
 * well ahead of the clock, and fails if it is further ahead than time zones explain. Call it under the table's lock. */
HL_MUST_USE hl_status hl_timeline_next_time(const hl_table *table, const hl_timeline *timeline, hl_clock *clock,
                                            hl_time *out, hl_error *err);

/* The content of the instant's file in `state`, as plain JSON whatever its encoding; an empty file gives an empty
 * object. The caller owns *out. Any thread. */
HL_MUST_USE hl_status hl_instant_read(hl_table *table, const hl_instant *instant, hl_state state, json_t **out,
                                      hl_error *err);

/* The same from the file's bytes, as the archive keeps them. */
HL_MUST_USE hl_status hl_instant_decode(hl_view bytes, json_t **out, hl_error *err);

/* Creates the file for `instant->state`, encoded as the action and table version need; NULL content gives an empty
 * file. Members that this version's record lacks are left out. For a completed state, `completed` must be set, and
 * `is_completion_stored` must be as the dialect says. */
HL_MUST_USE hl_status hl_instant_write(hl_table *table, const hl_instant *instant, const json_t *content,
                                       hl_error *err);

/* Removes the instant's file for `state`, if it is there. */
HL_MUST_USE hl_status hl_instant_remove(hl_table *table, const hl_instant *instant, hl_state state, hl_error *err);

#endif
